//! `snapshot`.

use clap::Args;

use super::{Console, Verdict, select};
use crate::failure::{Failure, Result};
use crate::files::{Files, write};
use crate::finding::wording::counted;

use crate::project::{Purpose, Release, Workspace};
use crate::report::stale;
use crate::review::snapshot::{self, Plan, Update};
use crate::rules::{self, Settings, Subject};

#[derive(Args)]
#[command(after_help = "\
Examples:
  raychart snapshot
  raychart snapshot --check
  raychart snapshot --only prod")]
pub struct Snapshot {
    /// Write nothing; print what is stale, and fail if anything is
    #[arg(long)]
    check: bool,
    /// Only this release, and remove no file
    #[arg(long, value_name = "ID")]
    only: Option<String>,
    /// Start neither helm nor kustomize, and leave the snapshots that need them as they are
    #[arg(long)]
    no_tools: bool,
}

impl Snapshot {
    pub(super) fn run(self, files: &dyn Files, console: &mut Console) -> Result<Verdict> {
        let workspace = Workspace { purpose: Purpose::Snapshots, ..Workspace::open(files)? };
        let (mut releases, unlisted): (Vec<_>, Vec<_>) =
            workspace.within(&workspace.root, &[])?.into_iter().partition(Release::has_snapshot);
        releases = select::deployed_among(&workspace, releases);
        releases.retain(|release| !release.is_off());
        let releases =
            workspace.built(select::leading_to(releases, self.only.as_deref())?, self.no_tools);
        let (known, passed_over): (Vec<_>, Vec<_>) = select::only(releases, self.only.as_deref())?
            .into_iter()
            .partition(Release::is_reviewable);
        console
            .remark_findings(&passed_over.iter().flat_map(rules::passed_over).collect::<Vec<_>>());

        let mut errors = rules::check_all(&known, &Settings::of(workspace.config.as_ref())?);
        errors.retain(|finding| finding.is_error());
        if !errors.is_empty() {
            console.remark_findings(&errors);
            console.remark(&format!(
                "no snapshot was written or compared: {}",
                counted(errors.len(), "error")
            ));
            return Ok(Verdict::Fail);
        }
        let texts =
            known.iter().map(|release| Ok((&*release.id, snapshot::text(&Subject::of(release)?)?)));
        let is_kept = |id: &str| {
            // An id starts with a file, which may have moved since the snapshot was written.
            let is_own = |release: &Release| {
                release.short_id() == Release::without_file(id)
                    || (release.built.is_some() && id.starts_with(&format!("{}:", release.id)))
            };
            // A stored snapshot outlives the discovery that its chart is a team's own.
            let is_unlisted = |release: &Release| release.manifest.is_none() && release.id == id;
            self.only.is_some()
                || passed_over.iter().any(is_own)
                || unlisted.iter().any(is_unlisted)
        };
        let plan =
            Plan::of(files, &workspace.snapshot_folder(), texts.collect::<Result<_>>()?, &is_kept)?;
        if self.check {
            return Ok(compare(files, &plan, console));
        }
        carry_out(&workspace, &plan, console)?;
        if plan.0.is_empty() {
            console.remark(&if known.is_empty() {
                "found no Ray release".into()
            } else {
                format!("{} up to date", counted(known.len(), "snapshot"))
            });
        }
        Ok(Verdict::Pass)
    }
}

fn compare(files: &dyn Files, plan: &Plan, console: &mut Console) -> Verdict {
    console.out += &stale::text(files, &plan.0, console.out_palette);
    if !plan.0.is_empty() {
        console.remark(&format!(
            "{}; run raychart snapshot, and commit the result",
            counted(plan.0.len(), "stale snapshot")
        ));
    }
    Verdict::failing_if(!plan.0.is_empty())
}

fn carry_out(workspace: &Workspace, plan: &Plan, console: &mut Console) -> Result<()> {
    let files = workspace.files;
    plan.0.iter().try_for_each(|change| write::confine(files, &workspace.root, &change.path))?;
    let written: Vec<_> = plan
        .0
        .iter()
        .filter_map(|change| Some((change.path.clone(), change.new.clone()?.into_bytes())))
        .collect();
    write::all(files, &written)?;
    for Update { path, new, .. } in &plan.0 {
        let name = files.name(path);
        if new.is_none() {
            std::fs::remove_file(path)
                .map_err(|error| Failure::io(format_args!("remove {name}"), &error))?;
        }
        console.say(&format!("{} {name}", if new.is_some() { "wrote" } else { "removed" }));
    }
    Ok(())
}
