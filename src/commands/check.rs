//! `check`.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use clap::{Args, ValueEnum};

use super::flags::ReleaseFlags;
use super::scope::Scope;
use super::{Console, Verdict, select, show};
use crate::failure::Result;
use crate::files::{self, Comparison, Files, paths};
use crate::finding::{Finding, Severity};
use crate::project::{Overrides, Purpose, Release, Workspace};
use crate::report::{Coverage, github, gitlab, human, json, sarif};
use crate::rules::{self, Ledger, Settings};
use crate::{fix, subject};

#[derive(Args)]
#[command(after_help = "\
Examples:
  raychart check
  raychart check values.yaml -n ml --policy quota.yaml --operator operator.yaml
  raychart check values.yaml --deployed-by helm --fix
  raychart check apps --strict --format github")]
pub struct Check {
    /// Values files, other tools' files, or folders to search [default: .]
    paths: Vec<PathBuf>,
    /// The format of the findings
    #[arg(long, default_value = "human")]
    format: Format,
    /// Fail on warnings too
    #[arg(long)]
    strict: bool,
    /// Apply the fixes that keep your meaning
    #[arg(long)]
    fix: bool,
    /// For hooks: check the releases that use these files, without notes or a summary
    #[arg(long)]
    changed: bool,
    /// For CI: as --changed, for the files that differ from this Git revision
    #[arg(long, value_name = "REV", conflicts_with = "paths")]
    since: Option<String>,
    #[command(flatten)]
    flags: ReleaseFlags,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Format {
    Human,
    Json,
    Github,
    Gitlab,
    Sarif,
}

impl Check {
    pub(super) fn run(mut self, files: &dyn Files, console: &mut Console) -> Result<Verdict> {
        if let Some(base) = &self.since {
            let comparison = Comparison::open(files, base)?;
            let (files, changed) = (&comparison.after(), comparison.changed());
            let mut below = changed.to_vec();
            below.retain(|path| path.starts_with(files.working_folder()));
            (self.changed, self.paths) = (true, changed.to_vec());
            let verdict = self.check(files, &Scope::of_changed(files, &below), console);
            return comparison.verify().and(verdict);
        }
        if !self.changed {
            let is_one_release = self.flags.only.is_some()
                || (self.paths.is_empty() && !self.flags.values.layers.is_empty());
            let scopes = if is_one_release {
                Scope::all(files, &self.paths)
            } else {
                Scope::with_nested(files, &self.paths)?
            };
            return self.check(files, &scopes, console);
        }
        self.paths = self.paths.iter().map(|path| files.absolute(path)).collect();
        // pre-commit does not pass a hook the files that a commit deletes.
        self.paths.extend(files::staged_deletions(files));
        self.check(files, &Scope::of_changed(files, &self.paths), console)
    }

    fn check(&self, files: &dyn Files, scopes: &[Scope], console: &mut Console) -> Result<Verdict> {
        let (mut releases, mut findings) = (Vec::new(), Vec::new());
        for scope in scopes {
            let purpose = if self.changed { Purpose::Hook } else { Purpose::Judging };
            let workspace = Workspace { purpose, ..Workspace::nearest(files, &scope.folder)? };
            let settings = Settings::of(workspace.config.as_ref())?;
            if self.fix {
                self.apply_fixes(&workspace, scope, &settings, console)?;
            }
            let own = workspace.built(self.releases(&workspace, scope)?, self.flags.no_tools);
            let own = select::only(own, self.flags.only.as_deref())?;
            findings.extend(rules::check_together(
                &own,
                &self.ledger(&workspace, scope, &own)?,
                &settings,
            ));
            releases.extend(own);
        }
        let is_deleted = |path: &PathBuf| self.paths.contains(path) && !files.is_file(path);
        let bereft = releases.iter().filter(|release| release.inputs.iter().any(is_deleted));
        let bereft: HashSet<_> = bereft.map(|release| Some(&release.id)).collect();
        findings.retain(|finding| {
            let is_loss =
                rules::is_about_a_gap(finding) && bereft.contains(&finding.release.as_ref());
            !self.changed || finding.severity > Severity::Note || is_loss
        });
        if self.fix {
            findings.iter_mut().for_each(fix::explain_refusal);
        }
        if let ([release], false) = (&releases[..], self.changed)
            && !release.is_unchecked()
        {
            show::remark_assumptions(release, console);
        }
        self.report(files, &releases, &findings, console);
        let failing = if self.strict { Severity::Warning } else { Severity::Error };
        Ok(Verdict::failing_if(findings.iter().any(|finding| finding.severity >= failing)))
    }

    /// A named file is judged on its own. A folder and a change are judged with what is around them.
    fn ledger(&self, workspace: &Workspace, scope: &Scope, chosen: &[Release]) -> Result<Ledger> {
        let files = workspace.files;
        let mut folders = scope
            .paths
            .iter()
            .map(|typed| files.absolute(typed))
            .filter(|path| files.is_folder(path));
        let folder = match &scope.paths[..] {
            _ if self.changed => Some(workspace.root.clone()),
            [] => (!self.flags.stand_alone()).then(|| files.working_folder().to_owned()),
            _ => folders.next(),
        };
        let others = match folder {
            None => return Ok(Ledger::default()),
            Some(folder)
                if folder == workspace.root && !self.changed && self.flags.only.is_none() =>
            {
                Vec::new()
            }
            Some(folder) => select::neighbours(workspace, &folder, chosen, &self.flags)?,
        };
        Ok(Ledger::of(chosen.iter().chain(&others)))
    }

    fn releases(&self, workspace: &Workspace, scope: &Scope) -> Result<Vec<Release>> {
        let overrides = self.flags.overrides(workspace)?;
        let mut search = select::Search::new(workspace);
        let mut releases = match &scope.paths[..] {
            _ if self.changed => scope.touched(workspace, &self.paths)?,
            [] if self.flags.stand_alone() && !overrides.inputs.is_empty()
                || self.flags.values.layers == [Path::new("-")] =>
            {
                vec![select::of_flags()]
            }
            [] => at(&mut search, Path::new("."), &overrides)?,
            paths => paths
                .iter()
                .map(|path| at(&mut search, path, &overrides))
                .collect::<Result<Vec<_>>>()?
                .concat(),
        };
        let mut seen = HashSet::new();
        releases.retain(|release| !scope.hands_on(release) && seen.insert(release.id.clone()));
        let mut releases = select::leading_to(releases, self.flags.only.as_deref())?;
        releases.iter_mut().for_each(|release| release.apply(&overrides));
        releases.retain(|release| !release.is_off());
        Ok(releases)
    }

    fn apply_fixes(
        &self,
        workspace: &Workspace,
        scope: &Scope,
        settings: &Settings,
        console: &mut Console,
    ) -> Result<()> {
        let select = |files: &dyn Files, edited: &[PathBuf]| {
            let workspace = Workspace::nearest(files, &scope.folder)?;
            let mut chosen = self.releases(&workspace, scope)?;
            chosen.retain(|release| release.recipe.is_none());
            let mut others = Vec::new();
            for folder in edited.iter().map(|path| paths::folder_of(path)).collect::<HashSet<_>>() {
                others.extend(workspace.around(folder)?);
            }
            others.retain(|other| !other.is_stray() && other.recipe.is_none());
            others.sort_by(|a, b| a.id.cmp(&b.id));
            others.dedup_by(|a, b| a.id == b.id);
            Ok(fix::Selection { chosen, others })
        };
        for finding in fix::apply(workspace.files, &select, settings, &self.bounds(workspace))? {
            let text = human::fixed(&finding, console.out_palette);
            if self.format == Format::Human { &mut console.out } else { &mut console.err }
                .push_str(&text);
        }
        Ok(())
    }

    /// Where `--fix` may write: the project, and the repository or folder of each path given.
    fn bounds(&self, workspace: &Workspace) -> Vec<PathBuf> {
        let files = workspace.files;
        let typed = self.paths.iter().filter(|_| !self.changed).chain(&self.flags.values.layers);
        let places = typed.map(|typed| files.absolute(typed)).chain([workspace.root.clone()]);
        let bound = |path: PathBuf| {
            let folder = if files.is_folder(&path) { &path } else { paths::folder_of(&path) };
            files.git_root(folder).unwrap_or_else(|| folder.to_owned())
        };
        places.filter_map(|path| path.canonicalize().ok()).map(bound).collect()
    }

    fn report(
        &self,
        files: &dyn Files,
        releases: &[Release],
        findings: &[Finding],
        console: &mut Console,
    ) {
        let coverage = Coverage::of(files, releases);
        console.out += &match self.format {
            Format::Human => findings
                .iter()
                .map(|finding| human::finding(finding, releases.len() > 1, console.out_palette))
                .collect(),
            Format::Json => json::text(&json::check(&coverage, findings)),
            Format::Github => github::annotations(files, findings),
            Format::Gitlab => json::text(&gitlab::report(files, releases, findings)),
            Format::Sarif => json::text(&sarif::log(files, releases, findings)),
        };
        match self.format {
            _ if self.changed => {}
            Format::Human | Format::Github => console.say(&human::summary(&coverage, findings)),
            Format::Json | Format::Gitlab | Format::Sarif => {
                console.remark(&human::summary(&coverage, findings))
            }
        }
    }
}

/// In a folder, `--chart` picks among what is found.
fn at(search: &mut select::Search, typed: &Path, overrides: &Overrides) -> Result<Vec<Release>> {
    let workspace = search.workspace;
    let path = workspace.files.absolute(typed);
    let is_folder = workspace.files.is_folder(&path);
    let mut releases = match overrides.chart {
        _ if is_folder => workspace.around(&path)?,
        Some(_) => workspace.for_kuberay(typed, search.of_file(typed)?)?,
        None => search.of_file(typed)?,
    };
    subject::infer_operators(&mut releases);
    if is_folder {
        let is_inside = |release: &Release| {
            path == workspace.root || release.inputs.iter().any(|input| input.starts_with(&path))
        };
        releases.retain(|release| {
            is_inside(release) && overrides.chart.is_none_or(|chart| release.is_of(chart))
        });
    }
    Ok(releases)
}
