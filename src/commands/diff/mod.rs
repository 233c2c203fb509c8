//! `diff`.

mod nested;
mod referenced;
mod unread;

use std::path::{Path, PathBuf};

use clap::{Args, ValueEnum};

use super::flags::ReleaseFlags;
use super::{Console, Verdict, select, show};
use crate::catalog::Version;
use crate::failure::{Failure, Result};
use crate::files::{Comparison, Files, Overlay, write};
use crate::finding::Finding;
use crate::project::{Overrides, Release, Stated, Workspace};
use crate::report::{github, json, review_markdown, review_text};
use crate::review::{self, Pair};
use crate::rules::Settings;
use crate::subject;

#[derive(Args)]
#[command(after_help = "\
Examples:
  raychart diff old.yaml values.yaml
  raychart diff --base origin/main --format markdown
  raychart diff values.yaml --old-version 1.4.2 --version 1.7.0")]
pub struct Diff {
    /// The file before the change; with --old-version, after it too
    #[arg(required_unless_present = "base", conflicts_with = "base")]
    old: Option<PathBuf>,
    /// The file after the change
    #[arg(required_unless_present_any = ["base", "old_version"])]
    new: Option<PathBuf>,
    /// Compare every release in the work tree with this Git revision; REV... is where the branch left it
    #[arg(long, value_name = "REV")]
    base: Option<String>,
    /// The chart release before the change, to preview an upgrade
    #[arg(long, value_name = "VERSION")]
    old_version: Option<String>,
    /// The format
    #[arg(long, default_value = "human")]
    format: Format,
    /// Also write the review to this file, as Markdown
    #[arg(long, value_name = "FILE")]
    markdown_file: Option<PathBuf>,
    /// Fail if anything changes
    #[arg(long)]
    exit_code: bool,
    /// Fail if a change deletes a release, will not reach its Pods, strands them, or cannot be compared
    #[arg(long)]
    strict: bool,
    #[command(flatten)]
    flags: ReleaseFlags,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Human,
    Markdown,
    Json,
    /// Annotations for the warnings that `check` cannot give
    Github,
}

struct Sides {
    pairs: Vec<Pair>,
    settings: Settings,
    /// By a change to the project file.
    hidden: Vec<Finding>,
}

impl Diff {
    pub(super) fn run(self, files: &dyn Files, console: &mut Console) -> Result<Verdict> {
        let overrides = self.flags.overrides(&Workspace::without_config(files))?;
        let Sides { pairs, settings, hidden } = match (&self.base, &self.old) {
            (Some(base), _) => {
                let comparison = Comparison::open(files, base)?;
                remark_on_base(files, base, &comparison, console);
                let found = self.against_revision(&comparison, &overrides);
                comparison.verify().and(found)?
            }
            (None, Some(old)) => Sides {
                pairs: self.between_files(files, old, &overrides)?,
                settings: Settings::of(Workspace::open(files)?.config.as_ref())?,
                hidden: Vec::new(),
            },
            (None, None) => return Err(Failure::new("diff needs two files, or --base")),
        };
        if let ([Pair { new: Some(release), .. }], None) = (&pairs[..], &self.base) {
            show::remark_assumptions(release, console);
        }
        let review = review::of(&pairs, &settings, hidden)?;
        if let Some(path) = &self.markdown_file {
            write::all(files, &[(files.absolute(path), review_markdown::text(&review).into())])?;
        }
        console.out = match self.format {
            Format::Human => review_text::text(&review, console.out_palette),
            Format::Markdown => review_markdown::text(&review),
            Format::Json => json::text(&json::review(&review)),
            Format::Github => github::annotations(files, review.own_findings()),
        };
        Ok(Verdict::failing_if(
            show::has_errors(&review.findings)
                || (self.exit_code && !review.changes.is_empty())
                || (self.strict && review.needs_attention()),
        ))
    }

    /// The two files are read alike, so the project file speaks for neither.
    fn between_files(
        &self,
        files: &dyn Files,
        old_path: &Path,
        overrides: &Overrides,
    ) -> Result<Vec<Pair>> {
        let workspace = Workspace::without_config(files);
        let mut old = workspace.of_file(old_path)?;
        let mut new =
            self.new.as_ref().map_or_else(|| Ok(old.clone()), |path| workspace.of_file(path))?;
        for release in old.iter_mut().chain(&mut new) {
            release.apply(&Overrides {
                name: overrides.name.clone(),
                namespace: overrides.namespace.clone(),
                ..Overrides::default()
            });
        }
        review::align(&mut old, &mut new);
        if let ([old], [new]) = (&mut old[..], &mut new[..])
            && old.manifest.is_none()
            && new.manifest.is_none()
        {
            let has_keys = |release: &Release| !release.values(&release.layers).is_empty();
            let chart = if has_keys(new) { new.chart() } else { old.chart() };
            old.stated_chart.get_or_insert(chart);
            new.stated_chart.get_or_insert(chart);
        }
        subject::infer_operators(&mut old);
        subject::infer_operators(&mut new);
        if old.is_empty() && new.is_empty() {
            return Err(Failure::new("neither file holds a Ray release"));
        }
        let [old, new] = [old, new].map(|side| self.finished(&workspace, side, overrides));
        let is_single = old.len() == 1 && new.len() == 1;
        let pairs = self.paired(old, new, if is_single { |_| "" } else { Release::short_id })?;
        // A flag that holds no version at all is a slip, and has no nearest release.
        let is_slip = |release: &&Release| {
            release.version.as_ref().is_some_and(|version| {
                version.origin.span().is_some_and(|span| span.source.is_flag)
                    && Version::roughly(&version.text).is_none()
            })
        };
        pairs.iter().flat_map(Pair::sides).filter(is_slip).try_for_each(select::require_known)?;
        Ok(pairs)
    }

    fn against_revision(&self, comparison: &Comparison, overrides: &Overrides) -> Result<Sides> {
        let (revision, work_tree) = (comparison.before(), comparison.after());
        let workspace = &Workspace::open(&work_tree)?;
        // The change that adds the project file only writes down what was already so.
        let mut past = Overlay { beneath: &revision, files: Default::default() };
        if let Some(config) =
            workspace.config.as_ref().filter(|config| !revision.is_file(&config.path))
        {
            past.files.extend(
                workspace.files.bytes(&config.path).map(|bytes| (config.path.clone(), bytes)),
            );
        }
        let found_in =
            |past: Workspace| select::deployed(&Workspace { root: workspace.root.clone(), ..past });
        // A project file that was broken then must not stop the change that mends it.
        let old = Workspace::open(&past)
            .and_then(found_in)
            .or_else(|_| found_in(Workspace::without_config(&revision)))?;
        // Today's project file says whether tools may run, for both sides.
        let before = Workspace { files: &revision, ..Workspace::open(&work_tree)? };
        let mut new = select::deployed(workspace)?;
        unread::keep_unrecognized(workspace, &old, &mut new);
        let old = self.finished(&before, old, overrides);
        let new = self.finished(workspace, new, overrides);
        let mut pairs = self.paired(old, new, |release| &release.id)?;
        unread::drop_untouched(&mut pairs, &revision, &work_tree);
        referenced::read(comparison, &mut pairs);
        let earlier = Workspace::open(&revision).ok().and_then(|past| past.config);
        let hidden = review::hidden::by_project(earlier.as_ref(), workspace, &mut pairs);
        if self.flags.only.is_none() {
            let nested = nested::passed_over(comparison, &workspace.root)?;
            pairs.extend(review::pair(Vec::new(), nested, |release| &release.id));
        }
        Ok(Sides { pairs, settings: Settings::of(workspace.config.as_ref())?, hidden })
    }

    fn finished(
        &self,
        workspace: &Workspace,
        mut side: Vec<Release>,
        overrides: &Overrides,
    ) -> Vec<Release> {
        side.iter_mut().for_each(|release| release.apply(overrides));
        side.retain(|release| !release.is_off());
        workspace.built(side, self.flags.no_tools)
    }

    fn paired(
        &self,
        mut old: Vec<Release>,
        mut new: Vec<Release>,
        id: fn(&Release) -> &str,
    ) -> Result<Vec<Pair>> {
        unread::align([&mut old, &mut new]);
        if let Some(version) = &self.old_version {
            old.iter_mut().for_each(|release| {
                release.version = Some(Stated::by_flag("--old-version", version))
            });
        }
        let mut pairs = review::pair(old, new, id);
        if let Some(only) = &self.flags.only {
            let chosen =
                select::only(pairs.iter().flat_map(Pair::sides).cloned().collect(), Some(only))?;
            pairs.retain(|pair| {
                pair.sides().any(|side| chosen.iter().any(|release| release.id == side.id))
            });
        }
        Ok(pairs)
    }
}

fn remark_on_base(files: &dyn Files, base: &str, comparison: &Comparison, console: &mut Console) {
    if comparison.has_diverged() {
        console.remark(&format!(
            "{base} is not an ancestor of this branch, so what it has gained shows as undone; \
            --base {base}... compares with the merge base"
        ));
    }
    for submodule in comparison.shallow_submodules() {
        let name = files.name(submodule);
        console.remark(&format!("passed over {name}, which lacks its earlier commit"));
    }
}
