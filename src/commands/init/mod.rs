//! `init`.

mod ids;

use clap::Args;
use serde_json::{Map, Value, json};

use super::{Console, Verdict, select};
use crate::failure::{Failure, Result};
use crate::files::{Files, write};
use crate::finding::wording::{all_of, counted};
use crate::project::{Deployer, FILE_NAME, FORMAT_VERSION, Recipe, Release, Stated, Workspace};
use crate::yaml::emit;

#[derive(Args)]
#[command(after_help = "\
Examples:
  raychart init
  raychart init --version 1.4.2 --deployed-by raychart")]
pub struct Init {
    /// The chart release to pin for plain values files [default: the newest]
    #[arg(long, value_name = "VERSION")]
    version: Option<String>,
    /// Who deploys plain values files
    #[arg(long, value_name = "WHO", default_value = "helm")]
    deployed_by: Deployer,
}

const HEADER: &str = "# raychart's project file. `raychart schema project` describes every key.\n";

impl Init {
    pub(super) fn run(self, files: &dyn Files, console: &mut Console) -> Result<Verdict> {
        let folder = files.working_folder();
        let path = folder.join(FILE_NAME);
        if path.symlink_metadata().is_ok() {
            return Err(Failure::new(format!("{FILE_NAME} is already here"))
                .help("edit it, or remove it to start again"));
        }
        let workspace = Workspace { root: folder.to_owned(), ..Workspace::without_config(files) };
        let found = workspace.within(folder, &[])?;
        let mut listed = Vec::new();
        for release in found.iter().filter(|release| !release.is_off()) {
            let Some(file) = release.file() else { continue };
            match obstacle(release) {
                Some(why) => console.say(&format!("left out {}: {why}", files.name(file))),
                None => listed.push(release),
            }
        }
        let mut entries = Map::new();
        for (id, release) in ids::of(folder, &listed).into_iter().zip(listed) {
            let name = release.file().map(|file| files.name(file)).unwrap_or_default();
            let entry = if release.declared_in.is_some() || release.nest.is_some() {
                let is_pinned = release.manifest.is_none() && release.recipe.is_none();
                let version = if is_pinned { ", which keeps its own version" } else { "" };
                let kind = match release.recipe {
                    Some(Recipe::Chart(_)) => "a chart of your own",
                    Some(Recipe::Overlay(..)) => "an overlay",
                    None => release.kind(),
                };
                console.say(&format!("{id}: {kind} from {name}{version}"));
                let has_several =
                    found.iter().filter(|other| other.file() == release.file()).count() > 1;
                let select = has_several.then(|| ("select", release.short_id()));
                [("from", &*name)].into_iter().chain(select).collect()
            } else {
                self.plain_entry(&id, &name, release, console)?
            };
            entries.insert(id, entry);
        }
        let count = counted(entries.len(), "release");
        let text = emit::document(&json!({"formatVersion": FORMAT_VERSION, "releases": entries}));
        write::all(files, &[(path, format!("{HEADER}{text}").into_bytes())])?;
        console.say(&format!("wrote {FILE_NAME} with {count}"));
        console.say("add by hand any values file that is missing: one with only common keys cannot be told from other YAML");
        console.say("correct the guesses, list layers that belong together under one release, and add each namespace's policy");
        Ok(Verdict::Pass)
    }

    fn plain_entry(
        &self,
        id: &str,
        file: &str,
        release: &Release,
        console: &mut Console,
    ) -> Result<Value> {
        let release = Release {
            version: self.version.as_ref().map(|version| Stated::by_flag("--version", version)),
            ..release.clone()
        };
        select::require_known(&release)?;
        let chart = release.pin().release();
        let guesses = [
            format!("version {}", chart.version),
            format!("name {id}"),
            "namespace default".into(),
            format!("deployed by {}", emit::flow(&json!(self.deployed_by))),
        ];
        console.say(&format!("{id}: {} from {file}; guessed {}", chart.chart, all_of(guesses)));
        Ok(
            json!({"chart": chart.chart, "version": chart.version.to_string(), "name": id, "namespace": "default", "values": [file], "deployedBy": self.deployed_by}),
        )
    }
}

/// Why listing a release would claim more than the files say.
fn obstacle(release: &Release) -> Option<&'static str> {
    if release.is_unchecked() || (release.nest.is_some() && release.inputs.len() == 1) {
        Some("its values cannot be worked out from it alone")
    } else {
        (release.recipe.is_some() && release.is_stray())
            .then_some("nothing says that it is deployed as it is")
    }
}
