//! Renders a team's own chart with the `helm` on PATH.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;

use serde_json::json;

use super::scratch::{Scratch, Trouble};
use super::template_trace::traced;
use super::trace::Index;
use super::{NoOutput, Output};
use crate::files::Files;
use crate::finding::{Key, Source};
use crate::project::chart_folder::{CHART_FILE, VALUES_FILE};
use crate::project::chart_folder::{ChartFolder, Whereabouts, document};
use crate::project::layer::Switch;
use crate::project::{Layer, Release, fold, is_placeholder};
use crate::yaml::{Node, Type, Value};

pub(super) fn render(
    files: &dyn Files,
    chart: &ChartFolder,
    release: &Release,
) -> Result<Vec<Output>, NoOutput> {
    let values = fold(&release.layers);
    let scratch = Scratch::new().map_err(Trouble::from)?;
    let home = Path::new("chart");
    stage(files, &scratch, chart, home, &values)?;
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
                object: traced(&object, template, &index, release),
                file: template.and_then(|source| source.path.clone()),
                unseen: lost_variable(release, &printed),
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
    values: &Node,
) -> Result<(), NoOutput> {
    for path in chart.own_files(files) {
        scratch.copy(files, &path, &home.join(path.strip_prefix(&chart.path).unwrap_or(&path)))?;
    }
    for dependency in &chart.dependencies {
        let name = dependency.name();
        let below = home.join("charts").join(name);
        let is_missing_and_off = matches!(dependency.place, Whereabouts::Remote)
            && Switch::of(&dependency.entry).is_off(values);
        match &dependency.place {
            // KubeRay's are judged apart. For these, Helm need only find a chart of that name.
            _ if dependency.upstream().is_some() || is_missing_and_off => {
                let empty = json!({"apiVersion": "v2", "name": name, "version": "0.0.0"});
                scratch.write(&below.join(CHART_FILE), empty.to_string()).map_err(Trouble::from)?;
            }
            Whereabouts::Folder(folder) => {
                let own = values.get(dependency.key()).cloned().unwrap_or_default();
                stage(files, scratch, folder, &below, &own)?
            }
            Whereabouts::Archive(path) => {
                scratch.copy(files, path, &below.with_added_extension("tgz"))?
            }
            Whereabouts::Remote => {
                return Err(NoOutput::Other {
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
    if dependencies.any(|dependency| matches!(dependency.place, Whereabouts::Archive(_))) {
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
