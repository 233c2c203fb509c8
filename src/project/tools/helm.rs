//! Renders a team's own chart with the `helm` on PATH.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;

use serde_json::json;

use super::outline::{self, Line};
use super::scratch::{Scratch, Trouble};
use super::trace::{self, Index, Traced, Written};
use super::{Built, Output, Refusal};
use crate::files::Files;
use crate::finding::{Key, Origin, Source, Step};
use crate::project::chart_folder::{ChartFolder, Place, document};
use crate::project::gitops::local_chart::{CHART_FILE, VALUES_FILE};
use crate::project::{Layer, Release, fold, is_placeholder};
use crate::yaml::{Node, Type, Value};

pub(super) fn render(
    files: &dyn Files,
    chart: &ChartFolder,
    release: &Release,
) -> Result<Vec<Output>, Refusal> {
    let values = fold(&release.layers);
    let scratch = Scratch::new().map_err(Trouble::from)?;
    let home = Path::new("chart");
    stage(files, &scratch, chart, home)?;
    let printed = run(&scratch, home, chart, release)?;

    let defaults: Vec<_> = chart
        .own_charts()
        .into_iter()
        .skip(1)
        .filter_map(|below| document(files, &below.path.join(VALUES_FILE)))
        .collect();
    let mut index = Index::default();
    defaults.iter().chain([&values]).for_each(|tree| index.add(&Key::default(), tree));
    let mut outputs = Vec::new();
    for text in printed.split("---\n# Source: ") {
        let template = template_named(chart, text.lines().next().unwrap_or_default());
        for object in super::ray_objects(&format!("#{text}"))? {
            outputs.push(Output {
                unseen: lost_variable(release, &printed),
                ..traced(&object, template, &index, release)
            });
        }
    }
    Ok(outputs)
}

/// A deployer's variable that the templates computed with, so that the output no longer shows it.
fn lost_variable(release: &Release, printed: &str) -> Option<Layer> {
    let mut lost = None;
    fold(split(release).1).walk(&mut |key, node| {
        let is_lost =
            |text: &str| is_placeholder(text) && !text.contains('\n') && !printed.contains(text);
        if node.as_str().is_some_and(is_lost) {
            lost = Some(Layer::hidden(format!("what the chart makes of {key}"), &node.origin));
        }
    });
    lost
}

/// The layers of the chart's own values, and its deployer's.
fn split(release: &Release) -> (&[Layer], &[Layer]) {
    let end = release.layers.iter().position(|layer| matches!(layer, Layer::EndOfChart));
    release.layers.split_at(end.unwrap_or(0))
}

/// Copies a chart and its dependencies, as `helm dependency build` would lay them out.
fn stage(
    files: &dyn Files,
    scratch: &Scratch,
    chart: &ChartFolder,
    home: &Path,
) -> Result<(), Refusal> {
    for path in chart.own_files(files) {
        scratch.copy(files, &path, &home.join(path.strip_prefix(&chart.path).unwrap_or(&path)))?;
    }
    for dependency in &chart.dependencies {
        let name = dependency.name();
        let below = home.join("charts").join(name);
        match &dependency.place {
            // Its values are judged apart, so Helm need only find a chart of that name.
            _ if dependency.upstream().is_some() => {
                let empty = json!({"apiVersion": "v2", "name": name, "version": "0.0.0"});
                scratch.write(&below.join(CHART_FILE), empty.to_string()).map_err(Trouble::from)?;
            }
            Place::Folder(folder) => stage(files, scratch, folder, &below)?,
            Place::Archive(path) => {
                scratch.copy(files, path, &below.with_added_extension("tgz"))?
            }
            Place::Remote => {
                return Err(Refusal::Other {
                    cause: format!("the chart's dependency {name} is not in the repository"),
                    help: format!("run helm dependency build {} first", files.name(&chart.path)),
                });
            }
        }
    }
    Ok(())
}

fn run(
    scratch: &Scratch,
    home: &Path,
    chart: &ChartFolder,
    release: &Release,
) -> Result<String, Trouble> {
    let (own, upper) = split(release);
    scratch.write(&home.join(VALUES_FILE), to_json(&fold(own)).to_string())?;
    let upper = fold(upper);
    let upper_file = scratch.write(Path::new("values.json"), to_json(&upper).to_string())?;

    let mut helm = Command::new("helm");
    helm.args(["template", "--skip-tests", "--values"]).arg(upper_file);
    helm.arg(format!("--namespace={}", known(release.namespace(), "default")));
    helm.args(integers(&upper));
    let mut dependencies = chart.own_charts().into_iter().flat_map(|chart| &chart.dependencies);
    if dependencies.any(|dependency| matches!(dependency.place, Place::Archive(_))) {
        // An archive keeps its schema, which can refer to another by its URL.
        helm.arg("--skip-schema-validation");
    }
    scratch.run(helm.args(["--", known(release.name(), "release-name")]).arg(scratch.path(home)))
}

fn known<'a>(text: &'a str, otherwise: &'a str) -> &'a str {
    if is_placeholder(text) { otherwise } else { text }
}

/// With its nulls, which a node's own JSON leaves out.
fn to_json(node: &Node) -> serde_json::Value {
    match &node.value {
        Value::List(items) => items.iter().map(to_json).collect(),
        Value::Map(entries) => {
            entries.iter().map(|entry| (entry.name.to_string(), to_json(&entry.node))).collect()
        }
        _ => json!(node),
    }
}

/// Helm reads a file's numbers as floats, so an integer from `--set` must reach it that way again.
fn integers(values: &Node) -> Vec<String> {
    let mut flags = Vec::new();
    values.walk(&mut |key, node| {
        let key = key.to_string();
        if let Some(Type::SetInt(number)) = node.scalar().map(|scalar| scalar.kind)
            && !key.contains('"')
        {
            flags.push(format!("--set={key}={number}"));
        }
    });
    flags
}

/// The template that Helm calls `app/charts/alias/templates/cluster.yaml`.
fn template_named<'a>(chart: &'a ChartFolder, name: &str) -> Option<&'a Arc<Source>> {
    let (_, inside) = name.split_once('/')?;
    let Some(below) = inside.strip_prefix("charts/") else {
        let path: PathBuf = chart.path.join(inside);
        return chart.templates.iter().find(|source| source.path.as_ref() == Some(&path));
    };
    let key = below.split('/').next()?;
    let dependency = chart.dependencies.iter().find(|dependency| dependency.key() == key)?;
    template_named(dependency.folder()?, below)
}

fn traced(
    object: &Node,
    template: Option<&Arc<Source>>,
    values: &Index,
    release: &Release,
) -> Output {
    let anchor = release.anchor.clone().map(Origin::Written).unwrap_or_default();
    let lines = outline::of(template.map_or("", |source| &source.text));
    let tracer = Tracer {
        template,
        values,
        has_blanks: release.is_stray()
            || release.layers.iter().any(|layer| layer.out_of_reach().is_some()),
    };
    let line = lines.child(&Step::Index(0), object);
    let at = At { key: Key::default(), line, actions: "", origin: &anchor, group: None };
    Output {
        unseen: None,
        object: tracer.trace(object, &at).0,
        file: template.and_then(|source| source.path.clone()),
    }
}

struct Tracer<'a> {
    template: Option<&'a Arc<Source>>,
    values: &'a Index<'a>,
    /// Whether what the chart's values leave empty is for whoever installs it to fill in.
    has_blanks: bool,
}

/// A place in the output, and what is known of the template there.
struct At<'a> {
    key: Key,
    /// `None` below the last key that the template spells out.
    line: Option<&'a Line<'a>>,
    /// Those of the nearest line above.
    actions: &'a str,
    origin: &'a Origin,
    /// The name of the worker group.
    group: Option<&'a str>,
}

impl Tracer<'_> {
    fn trace(&self, node: &Node, at: &At) -> Traced {
        let own = at.line.zip(self.template).filter(|_| !at.key.is_root());
        let [origin, name] = own
            .map_or_else(|| [at.origin.clone(), at.origin.clone()], |(line, of)| line.origins(of));
        let actions = at.line.map_or(at.actions, |line| &line.actions);
        let is_filled_in = !at.line.is_some_and(Line::is_spelt_out);
        if is_filled_in && self.has_blanks && is_blank(node, at.line.is_some()) {
            return (Node::text(Built::BLANK, origin), name);
        }
        let written = is_filled_in.then(|| self.source_of(node, at, actions)).flatten();
        if let Some(written) = written.filter(|_| !(self.has_blanks && holds_blank(node))) {
            let (traced, its_name) = written.lend_origins(node);
            return (traced, if at.line.is_some() { name } else { its_name });
        }
        let group = node.find_str("groupName").or(at.group);
        let below = |step: &Step, child: &Node| {
            let line = at.line.and_then(|line| line.child(step, child));
            let key = at.key.then(step.clone());
            self.trace(child, &At { key, line, actions, origin: &origin, group })
        };
        (trace::rebuilt(node, origin.clone(), below), name)
    }

    /// Of the values that hold the same as `node`, the one that the template's actions name best.
    fn source_of(&self, node: &Node, at: &At, actions: &str) -> Option<&Written<'_>> {
        const MOST_ALIKE: usize = 1000;
        let rank = |written: &Written| {
            let copied =
                if at.line.is_none() { trace::shared_ending(&written.key, &at.key) } else { 0 };
            let mut key = written.key.clone();
            let named = (0..=copied).map(|_| {
                let named = named_ending(&key, actions);
                key.pop();
                named
            });
            let (named, in_group) = (named.max().unwrap_or(0), self.is_in_group(written, at.group));
            (named > 0 || copied > 0).then_some((named, copied, in_group))
        };
        let alike = Some(self.values.like(node)).filter(|alike| alike.len() <= MOST_ALIKE)?;
        let mut ranked: Vec<_> =
            alike.iter().filter_map(|written| Some((rank(written)?, written))).collect();
        ranked.sort_by_key(|&(rank, _)| rank);
        let (best, written) = ranked.pop()?;
        ranked.last().is_none_or(|&(next, _)| next < best).then_some(written)
    }

    /// Whether a value lies under the group's name, or beside it.
    fn is_in_group(&self, written: &Written, group: Option<&str>) -> bool {
        group.is_some_and(|group| {
            let names = self.values.like(&Node::text(group, Origin::Default)).iter();
            written.key.steps().iter().any(|step| step.field() == Some(group))
                || names.into_iter().any(|name| written.key.starts_with(&name.key.parent()))
        })
    }
}

/// Null counts only where the template wrote the key, and so expects a value.
fn is_blank(node: &Node, is_expected: bool) -> bool {
    node.as_str() == Some("") || (is_expected && node.is_null())
}

fn holds_blank(node: &Node) -> bool {
    let mut children = node.items().iter().chain(node.entries().iter().map(|entry| &entry.node));
    is_blank(node, false) || children.any(holds_blank)
}

/// How many of a key's last names an action spells, as in `$group.resources.limits`.
fn named_ending(key: &Key, actions: &str) -> usize {
    let is_spelt = |path: &String| {
        let mut after = actions.split(&**path).skip(1);
        after.any(|rest| !rest.starts_with(|c: char| c.is_alphanumeric() || c == '_'))
    };
    let names = key.steps().iter().rev().map_while(Step::field).chain(["Values"]);
    let endings = names.scan(String::new(), |path, name| {
        *path = format!(".{name}{path}");
        Some(path.clone())
    });
    if key.name().is_empty() { 0 } else { endings.take_while(is_spelt).count() }
}
