//! `schema`, `completions` and `--version`: what raychart says about itself.

use clap::{Args, ValueEnum};
use clap_complete::Shell;

use super::{Console, Verdict};
use crate::catalog::Chart;
use crate::project;

/// Print a JSON Schema, for an editor to complete and explain keys
#[derive(Args)]
#[command(after_help = "\
Examples:
  raychart schema ray-cluster > ray-cluster.schema.json
  raychart schema project > raychart.schema.json

Then start the YAML file with:
  # yaml-language-server: $schema=ray-cluster.schema.json")]
pub struct Schema {
    /// A chart's values, or raychart.yaml
    #[arg(value_name = "CHART")]
    of: Described,
}

#[derive(Clone, Copy, ValueEnum)]
enum Described {
    RayCluster,
    KuberayOperator,
    Project,
}

impl Schema {
    pub(super) fn run(self, console: &mut Console) -> Verdict {
        console.out.push_str(match self.of {
            Described::RayCluster => Chart::RayCluster.schema(),
            Described::KuberayOperator => Chart::KuberayOperator.schema(),
            Described::Project => project::SCHEMA,
        });
        Verdict::Pass
    }
}

/// Print a shell's completions
#[derive(Args)]
#[command(after_help = "\
Examples:
  source <(raychart completions bash)
  raychart completions fish > ~/.config/fish/completions/raychart.fish")]
pub struct Completions {
    shell: Shell,
}

impl Completions {
    pub(super) fn run(self, mut command: clap::Command, console: &mut Console) -> Verdict {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut command, "raychart", &mut script);
        console.out.push_str(&String::from_utf8_lossy(&script));
        Verdict::Pass
    }
}

pub(super) fn version(console: &mut Console) -> Verdict {
    console.say(concat!("raychart ", env!("CARGO_PKG_VERSION")));
    for chart in Chart::ALL {
        console.say(&format!(
            "{chart} {} ({} releases)",
            chart.span_of_releases(),
            chart.releases().count()
        ));
    }
    Verdict::Pass
}
