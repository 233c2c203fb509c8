//! Releases whose objects only Helm or Kustomize can show: a team's own chart, and an overlay.
//!
//! A search gives such a release a [`Recipe`]. Once its layers are all known, [`Tools::build`]
//! puts a release for each Ray object of the program's output in its place.

mod helm;
mod kustomize;
mod outline;
mod scratch;
mod template_trace;
mod trace;

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};

use super::{Built, Layer, Manifest, Recipe, Release, Standing, Stated, manifest, mentions};
use crate::files::{Files, paths};
use crate::finding::{Encoding, Origin, Source};
use crate::threads;
use crate::yaml::{self, Error, Node};
use scratch::{TIME_LIMIT, Trouble};

/// A Ray object that a program printed, with origins in the user's files.
struct Output {
    object: Node,
    file: Option<PathBuf>,
    /// What the program had to do without.
    unseen: Option<Layer>,
}

/// Why there is no output.
enum NoOutput {
    Trouble(Trouble),
    Other { cause: String, help: String },
}

impl From<Trouble> for NoOutput {
    fn from(trouble: Trouble) -> Self {
        Self::Trouble(trouble)
    }
}

pub struct Tools<'a> {
    files: &'a dyn Files,
    are_allowed: bool,
    /// One chart that loops must not cost the time limit for each release of it.
    too_slow: Mutex<HashSet<PathBuf>>,
}

impl<'a> Tools<'a> {
    pub fn new(files: &'a dyn Files, are_allowed: bool) -> Self {
        Self { files, are_allowed, too_slow: Mutex::default() }
    }

    pub fn build(&self, mut releases: Vec<Release>) -> Vec<Release> {
        let recipes: Vec<_> = releases.extract_if(.., |release| release.recipe.is_some()).collect();
        let mut built = threads::flat_map(&recipes, |release| self.releases_of(release));
        let idle = idle_templates(&recipes, &built);
        built.extend(idle);
        for base in releases.iter_mut().filter(|release| release.manifest.is_some()) {
            base.has_built_overlays = are_all_built(base, &built);
        }
        releases.append(&mut built);
        releases
    }

    fn releases_of(&self, release: &Release) -> Vec<Release> {
        let Some(recipe) = release.recipe.as_ref().filter(|_| !release.is_off()) else {
            return Vec::new();
        };
        let unreadable = release.layers.iter().find_map(|layer| match layer {
            Layer::Unreadable(error) => Some(error),
            _ => None,
        });
        let reasons = match (&release.standing, unreadable) {
            (Standing::Unchecked(error), _) | (_, Some(error)) => vec![error.clone()],
            _ => match self.run(recipe, release) {
                Ok(outputs) => return of_outputs(release, outputs),
                Err(refusal) => explained(refusal, recipe, release),
            },
        };
        reasons.into_iter().map(|reason| unchecked(release, reason)).collect()
    }

    fn run(&self, recipe: &Recipe, release: &Release) -> Result<Vec<Output>, NoOutput> {
        let (program, job) = recipe.wording();
        if !self.are_allowed {
            return Err(NoOutput::Other {
                cause: format!("only {program} can {job}, and tools are switched off"),
                help: "leave out --no-tools, and noTools in raychart.yaml".into(),
            });
        }
        let too_slow = || self.too_slow.lock().unwrap_or_else(PoisonError::into_inner);
        if too_slow().contains(recipe.path()) {
            return Err(Trouble::OutOfTime.into());
        }
        let outputs = match recipe {
            Recipe::Chart(chart) => helm::render(self.files, chart, release),
            Recipe::Overlay(path, overlay) => kustomize::build(self.files, overlay, path, release),
        };
        if matches!(outputs, Err(NoOutput::Trouble(Trouble::OutOfTime))) {
            too_slow().insert(recipe.path().to_owned());
        }
        outputs
    }
}

/// The Ray objects in a program's output. Its other documents need not be ones that raychart reads.
fn ray_objects(printed: &str) -> Result<Vec<Node>, NoOutput> {
    let mut objects = Vec::new();
    for text in printed.split("\n---\n").filter(|text| manifest::may_be_in(text)) {
        let source = Source::new(String::new(), None, format!("{text}\n"), Encoding::default());
        let documents = yaml::parse(&source).map_err(|error| Trouble::Failed(error.cause))?;
        let found = manifest::releases(&source, &documents).into_iter();
        objects.extend(found.filter_map(|release| Some(release.manifest?.node)));
    }
    Ok(objects)
}

fn of_outputs(parent: &Release, outputs: Vec<Output>) -> Vec<Release> {
    let mut ids = HashSet::new();
    let mut releases = Vec::new();
    for Output { object, file, unseen } in outputs {
        for own in manifest::releases(&Source::default(), &[object]) {
            let stem = format!("{}:{}", parent.id, own.name());
            let mut candidates =
                [stem.clone()].into_iter().chain((2..).map(|n| format!("{stem}:{n}")));
            let id = candidates.find(|id| ids.insert(id.clone())).unwrap_or(stem);
            // Helm prints `default` for a namespace that nothing has stated.
            let is_assumed = |namespace: &Stated| {
                parent.stated_namespace.is_none() && namespace.text == parent.namespace()
            };
            let namespace = own.stated_namespace.filter(|namespace| !is_assumed(namespace));
            let layers = parent.layers.iter().filter(|layer| layer.out_of_reach().is_some());
            releases.push(Release {
                id,
                manifest: own.manifest.map(|own| Manifest { is_found: !parent.is_listed, ..own }),
                stated_name: own.stated_name,
                stated_namespace: namespace.or(parent.stated_namespace.clone()),
                layers: layers.chain(&unseen).cloned().collect(),
                anchor: own.anchor.or(parent.anchor.clone()),
                ..child(parent, file.clone())
            });
        }
    }
    releases
}

fn child(parent: &Release, file: Option<PathBuf>) -> Release {
    let built = Some(Built { parent: parent.id.clone(), file });
    Release { recipe: None, built, ..parent.clone() }
}

fn unchecked(parent: &Release, reason: Error) -> Release {
    let file = reason.origin.span().and_then(|span| span.source.path.clone());
    Release { standing: Standing::Unchecked(reason), layers: Vec::new(), ..child(parent, file) }
}

/// A reason at each template that makes Ray objects, or at the overlay.
fn explained(refusal: NoOutput, recipe: &Recipe, release: &Release) -> Vec<Error> {
    let (program, job) = recipe.wording();
    let by_hand = match recipe {
        Recipe::Chart(_) => "helm template",
        Recipe::Overlay(..) => "kustomize build",
    };
    let (cause, help) = match refusal {
        NoOutput::Other { cause, help } => (cause, help),
        NoOutput::Trouble(Trouble::NotInstalled) => (
            format!("only {program} can {job}, and it is not on PATH"),
            format!("install {program}"),
        ),
        NoOutput::Trouble(Trouble::OutOfTime) => (
            format!("{program} did not {job} within {} seconds", TIME_LIMIT.as_secs()),
            format!("look for a loop, or run {by_hand} | raychart check -"),
        ),
        NoOutput::Trouble(Trouble::Failed(said)) => (
            format!("{program} cannot {job}: {said}"),
            match recipe {
                Recipe::Chart(_) if release.is_stray() => {
                    "list the chart in raychart.yaml, with the values that deploy it".into()
                }
                _ => format!("run {by_hand} to see the whole error"),
            },
        ),
    };
    let origins = match recipe {
        Recipe::Chart(chart) => chart.ray_templates().into_iter().map(object_in).collect(),
        Recipe::Overlay(_, overlay) => {
            let obstacle = overlay.obstacle.as_ref().and_then(|error| error.origin.span());
            vec![
                obstacle
                    .or(release.anchor.as_ref())
                    .cloned()
                    .map(Origin::Written)
                    .unwrap_or_default(),
            ]
        }
    };
    origins.into_iter().map(|origin| Error::new(&cause, &help, origin)).collect()
}

fn object_in(template: &Arc<Source>) -> Origin {
    mentions::ray_object(template).map(Origin::Written).unwrap_or_default()
}

/// The templates of which no release's values make anything.
fn idle_templates(recipes: &[Release], built: &[Release]) -> Vec<Release> {
    let mut seen: HashSet<_> =
        built.iter().filter_map(|release| release.built.as_ref()?.file.clone()).collect();
    let mut idle = Vec::new();
    for release in recipes.iter().filter(|release| !release.is_off()) {
        let Some(Recipe::Chart(chart)) = &release.recipe else { continue };
        for template in chart.ray_templates() {
            // What a partial defines comes out under the name of the template that includes it.
            let is_partial = |path: &PathBuf| paths::file_name(path).starts_with('_');
            if template.path.clone().is_some_and(|path| !is_partial(&path) && seen.insert(path)) {
                let reason = Error::new(
                    "this template makes no Ray object from the values that raychart could read",
                    "list the chart in raychart.yaml, with values that switch it on",
                    object_in(template),
                );
                let id = format!("{}:{}", release.id, template.name);
                let built = Some(Built { parent: id.clone(), file: template.path.clone() });
                let inputs = template.path.iter().cloned().collect();
                idle.push(Release {
                    id,
                    built,
                    inputs,
                    is_listed: false,
                    ..unchecked(release, reason)
                });
            }
        }
    }
    idle
}

/// Whether each patch of a base has been judged in an overlay's output.
fn are_all_built(base: &Release, built: &[Release]) -> bool {
    let patches = base.layers.iter().filter_map(Layer::out_of_reach);
    patches
        .filter_map(|patch| patch.origin.span()?.source.path.as_ref())
        .all(|path| built.iter().any(|overlay| !overlay.is_unchecked() && overlay.reads(path)))
}
