//! Argo CD's ApplicationSet. A list generator is expanded; any other needs a cluster or a remote.

use super::{Declaration, argo};
use crate::project::{Layer, Release, Standing};
use crate::yaml::{self, Entry, Node};

pub(super) fn releases(file: &Declaration, set: &Node) -> Vec<Release> {
    let Some(template) = set.find("spec.template") else { return Vec::new() };
    let mut releases = Vec::new();
    for generator in set.find_items("spec.generators") {
        let elements = generator.find_items("list.elements");
        if elements.is_empty() {
            releases.extend(unchecked(file, template, generator));
        }
        let template =
            generator.find("list.template").map_or(template.clone(), |own| template.merged(own));
        for element in elements {
            releases.extend(argo::releases(
                file,
                &template.with_scalars(&|scalar| fill(scalar, element)),
            ));
        }
    }
    if let Some(patch) = set.get("spec").and_then(|spec| spec.entry("templatePatch")) {
        for release in &mut releases {
            release.layers.push(Layer::patch("a templatePatch", &patch.origin));
        }
    }
    releases
}

fn unchecked(file: &Declaration, template: &Node, generator: &Node) -> Option<Release> {
    let Entry { name, origin, .. } =
        generator.entries().iter().find(|entry| &*entry.name != "selector")?;
    let release = argo::releases(file, template).into_iter().next()?;
    let cause =
        format!("this ApplicationSet makes {} releases with a {name} generator", release.chart());
    let help = "list them in raychart.yaml, each with its values files";
    let standing = Standing::Unchecked(yaml::Error::syntax(cause, help, origin.clone()));
    Some(Release { standing, layers: Vec::new(), inputs: vec![file.path.to_owned()], ..release })
}

fn filtered(value: &str, filter: &str) -> Option<String> {
    match filter {
        "" | "toString" => Some(value.to_owned()),
        "lower" => Some(value.to_lowercase()),
        "upper" => Some(value.to_uppercase()),
        "quote" => Some(yaml::emit::quoted(value)),
        _ => None,
    }
}

/// Fills in `{{name}}`, `{{ .name }}` and `{{ .name | quote }}`. Anything else stays, and so stays out of reach.
fn fill(scalar: &Node, element: &Node) -> Option<Node> {
    let text = scalar.as_str().filter(|text| text.contains("{{"))?;
    let mut filled = String::new();
    let mut rest = text;
    while let Some((before, after)) = rest.split_once("{{")
        && let Some((expression, after)) = after.split_once("}}")
    {
        let (name, filter) = expression
            .split_once('|')
            .map_or((expression, ""), |(name, filter)| (name, filter.trim()));
        let name = name.trim().trim_start_matches('.');
        let parameter = element.get(name).or_else(|| element.find(name));
        filled.push_str(before);
        match parameter.and_then(|node| Some((node, filtered(node.as_str()?, filter)?))) {
            Some((node, value))
                if rest.len() == text.len() && before.is_empty() && after.is_empty() =>
            {
                return Some(Node::text(value, node.origin.clone()));
            }
            Some((_, value)) => filled.push_str(&value),
            None => filled.extend(["{{", expression, "}}"]),
        }
        if filled.len() > crate::files::MAX_FILE_BYTES {
            return None;
        }
        rest = after;
    }
    Some(Node::text(filled + rest, scalar.origin.clone()))
}
