//! Renders a release's manifests with minijinja.

mod cluster;
mod formatter;
mod operator;

use minijinja::Value;
use serde_json::Value as Json;

use crate::failure::{Failure, Result};
use crate::values::{Resolved, Typed};

/// One object, as text.
#[derive(Debug, Clone, PartialEq)]
pub struct Rendered {
    /// The file of KubeRay's chart that renders it, such as `templates/role.yaml`.
    pub template: String,
    pub yaml: String,
}

/// An object to render: the name it goes by, our template for it, and that template's values.
struct Object {
    upstream: String,
    template: &'static str,
    context: Value,
}

/// In the order that Helm prints them.
pub fn render(resolved: &Resolved) -> Result<Vec<Rendered>> {
    let (templates, objects) = match &resolved.typed {
        Typed::Cluster(values) => (cluster::TEMPLATES, cluster::objects(resolved, values)),
        Typed::Operator(values) => (operator::TEMPLATES, operator::objects(resolved, values)),
    };
    let environment = formatter::environment(templates);
    let render = |Object { upstream, template, context }| {
        let text = environment.get_template(template)?.render(context)?;
        Ok(Rendered {
            template: format!("templates/{upstream}.yaml"),
            yaml: formatter::lay_out(&text),
        })
    };
    let manifests: Result<_, minijinja::Error> = objects.into_iter().map(render).collect();
    manifests.map_err(|error| Failure::new(format!("a built-in template failed: {error}")))
}

impl Rendered {
    pub fn to_json(&self) -> Result<Json> {
        serde_yaml::from_str(&self.yaml)
            .map_err(|error| Failure::new(format!("cannot read back {}: {error}", self.template)))
    }

    /// As a document of a stream, under the comment that Helm gives it.
    pub fn document(&self, chart: &str) -> String {
        format!(
            "---\n# Source: {}/{}\n{}",
            crate::finding::wording::printable(chart),
            self.template,
            self.yaml
        )
    }
}
