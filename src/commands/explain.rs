//! `explain`.

use clap::{Args, ValueEnum};

use super::{Console, Verdict};
use crate::failure::{Failure, Result};
use crate::finding::wording::nearest;
use crate::report::manual;
use crate::rules;

#[derive(Args)]
#[command(after_help = "\
Examples:
  raychart explain
  raychart explain init-inflates-pod")]
pub struct Explain {
    /// A rule's name, as in a finding's brackets
    rule: Option<String>,
    /// The format
    #[arg(long, default_value = "human")]
    format: Format,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Human,
    Markdown,
}

impl Explain {
    pub(super) fn run(self, console: &mut Console) -> Result<Verdict> {
        let rule =
            self.rule.map(|name| rules::named(&name).ok_or_else(|| unknown(&name))).transpose()?;
        console.out = match (rule, self.format) {
            (Some(rule), Format::Human) => manual::rule(rule, console.out_palette),
            (None, Format::Human) => manual::index(console.out_palette),
            (Some(rule), Format::Markdown) => manual::rule_in_markdown(rule),
            (None, Format::Markdown) => manual::in_markdown(),
        };
        Ok(Verdict::Pass)
    }
}

fn unknown(name: &str) -> Failure {
    let slip = nearest(name, rules::all().map(|rule| rule.name));
    Failure::new(format!("there is no rule {name}"))
        .help(slip.map_or("raychart explain lists them".into(), |rule| format!("write {rule}")))
}
