//! Terraform's and OpenTofu's `helm_release`, with the blocks of the provider's version 2 or the
//! lists of version 3. Lowest first: `values` in order, `set`, `set_list`, then `set_sensitive`.

use std::sync::Arc;

use hcl_edit::expr::Expression;
use hcl_edit::structure::Block;
use hcl_edit::template::Element;

use super::hcl::{self, Hcl};
use super::{Declaration, local_chart, mentions_chart, set_layer};
use crate::catalog::Chart;
use crate::finding::{Origin, Source};
use crate::project::chart_folder::CHART_FILE;
use crate::project::mentions::names_ray;
use crate::project::set::SetFlag;
use crate::project::{Layer, Release, Standing, Stated, is_placeholder};
use crate::yaml::{self, Node};

pub(super) fn releases(file: &Declaration, source: &Arc<Source>) -> Vec<Release> {
    let module = Module { file, hcl: Hcl(source) };
    match hcl_edit::parser::parse_body(&source.text) {
        Ok(body) => body.blocks().flat_map(|block| module.of_block(block)).collect(),
        Err(error) if mentions_chart(&source.text) => {
            let at = error.location().offset();
            let cause = format!("this is not valid HCL: {}", error.message());
            let origin = Origin::Written(source.span(at..at + 1));
            vec![file.unchecked(cause, "run terraform validate, and mend the file", &origin)]
        }
        Err(_) => Vec::new(),
    }
}

struct Module<'a> {
    file: &'a Declaration<'a>,
    hcl: Hcl<'a>,
}

impl Module<'_> {
    fn of_block(&self, block: &Block) -> Vec<Release> {
        let fields = self.hcl.body(&block.body, self.hcl.origin(&block.ident));
        if block.has_ident("resource") && block.has_labels(&["helm_release"]) {
            self.of_resource(block, &fields)
        } else {
            self.handed_on(&fields).into_iter().collect()
        }
    }

    /// One of our charts that is given to a module, or to Helm in a provisioner's command.
    fn handed_on(&self, fields: &Node) -> Option<Release> {
        let is_local = |text: &str| {
            text.contains('/') && local_chart::is_at(self.file.repository, self.file.path, text)
        };
        let mut found = None;
        fields.walk(&mut |key, node| {
            let text = node.as_str().unwrap_or_default();
            let is_ours = match key.name() {
                "chart" => Chart::with_version(text).is_some() || is_local(text),
                "path" => is_local(text),
                "enable_kuberay_operator" => text != "false",
                "command" => text.contains("helm ") && mentions_chart(text),
                _ => false,
            };
            found = found.or(is_ours.then_some(node));
        });
        let cause = "Terraform installs a Ray chart here without a helm_release of its own";
        let help = "list the release in raychart.yaml, with its version and values files";
        Some(self.file.unchecked(cause, help, &found?.origin))
    }

    fn of_resource(&self, block: &Block, fields: &Node) -> Vec<Release> {
        let Some(reference) = fields.get("chart") else { return Vec::new() };
        let chart = reference.as_str().unwrap_or_default();
        let repository = fields.find_str("repository").filter(|url| !url.is_empty());
        let written = repository.map_or(chart.to_owned(), |home| format!("{home}/{chart}"));
        let is_chart = |folder: &std::path::PathBuf| {
            self.file.repository.files.is_file(&folder.join(CHART_FILE))
        };
        let folder = hcl::path(self.file.folder(), &written).filter(is_chart);
        let mut releases = self.file.charts(reference, folder.as_deref(), fields.get("version"));
        let names = block.labels.iter().map(|label| label.as_str()).chain(fields.find_str("name"));
        let mut hints = names.chain(repository).filter(|_| is_placeholder(chart)).chain([chart]);
        if releases.is_empty() && folder.is_none() && hints.any(names_ray) {
            return vec![self.file.unfollowed(reference)];
        }
        for release in &mut releases {
            release.is_copy |= written.starts_with(['.', '/', '$']) && release.version.is_none();
            release.stated_name = Stated::of(fields.get("name"));
            release.stated_namespace = Stated::of(fields.get("namespace"));
            if fields.get("count").and_then(Node::as_int) == Some(0) {
                release.standing = Standing::Off;
            }
            self.add_layers(release, block, fields);
        }
        releases
    }

    fn add_layers(&self, release: &mut Release, block: &Block, fields: &Node) {
        if let Some(reuse) = fields.get("reuse_values").filter(|on| on.as_bool() != Some(false)) {
            release.layers.push(Layer::hidden("the values of the running release", &reuse.origin));
        }
        match block.body.get_attribute("values").map(|values| &values.value) {
            Some(Expression::Array(items)) => {
                items.iter().for_each(|item| self.add_values(release, item))
            }
            Some(Expression::Null(_)) | None => {}
            Some(computed) => release.layers.push(self.computed(computed)),
        }
        for list in ["set", "set_list", "set_sensitive", "set_wo"] {
            let what = format!("the {list} that Terraform computes");
            match fields.get(list) {
                Some(settings) if settings.is_list() => {
                    release.layers.extend(settings.items().iter().map(|setting| {
                        of_setting(setting).unwrap_or_else(|| Layer::hidden(&what, &setting.origin))
                    }));
                }
                other => {
                    release.layers.extend(other.map(|node| Layer::hidden(&what, &node.origin)))
                }
            }
            let dynamic =
                block.body.get_blocks("dynamic").filter(|inner| inner.has_labels(&[list]));
            release
                .layers
                .extend(dynamic.map(|inner| Layer::hidden(&what, &self.hcl.origin(&inner.ident))));
        }
        if let Some(entry) = fields.entry("postrender").filter(|entry| !entry.node.is_null()) {
            release.layers.push(Layer::patch("a post-renderer", &entry.origin));
        }
    }

    fn add_values(&self, release: &mut Release, item: &Expression) {
        const MARKS: &[&str] = &["${", "%{"];
        let layers = match item {
            Expression::Null(_) => Some(Vec::new()),
            Expression::String(_) => {
                Some(Layer::of_documents(yaml::parse_embedded(&self.hcl.value(item))))
            }
            Expression::HeredocTemplate(_) => self
                .hcl
                .heredoc(item)
                .map(|text| Layer::of_template(yaml::parse_embedded(&text), MARKS, &text)),
            Expression::StringTemplate(parts) => match parts.as_single_element() {
                Some(Element::Interpolation(inner)) => {
                    return self.add_values(release, &inner.expr);
                }
                _ => None,
            },
            Expression::FuncCall(call) => {
                let argument =
                    call.args.get(0).map(|first| self.hcl.value(first)).unwrap_or_default();
                let path = argument.as_str().and_then(|text| hcl::path(self.file.folder(), text));
                match (call.name.name.as_str(), path) {
                    ("yamlencode" | "jsonencode", _) if argument.is_map() => {
                        Some(vec![Layer::Values(argument)])
                    }
                    ("file", Some(path)) => return self.file.add_file(release, &path, &argument),
                    ("templatefile", Some(path)) => {
                        let source =
                            self.file.repository.files.text_if_there(&path).and_then(Result::ok);
                        release.inputs.push(path);
                        source.map(|source| {
                            let text = Node::text(&*source.text, argument.origin);
                            Layer::of_template(yaml::parse(&source), MARKS, &text)
                        })
                    }
                    _ => None,
                }
            }
            _ => None,
        };
        release.layers.extend(layers.unwrap_or_else(|| vec![self.computed(item)]));
    }

    fn computed(&self, expression: &Expression) -> Layer {
        Layer::hidden("the values that Terraform computes", &self.hcl.origin(expression))
    }
}

/// The provider hands `name=value` to Helm's parser as it is, so a comma starts another key.
fn of_setting(setting: &Node) -> Option<Layer> {
    let name = setting.get("name")?;
    let kind = match setting.find_str("type") {
        None | Some("auto" | "") => SetFlag::Typed,
        Some("string") => SetFlag::Text,
        Some(_) => return None,
    };
    let value = setting.get("value").cloned().unwrap_or(Node::text("", name.origin.clone()));
    let items: Vec<_> = value.items().iter().filter_map(Node::as_str).collect();
    let text = match value.as_str() {
        Some(text) => text.to_owned(),
        None if items.iter().any(|item| is_placeholder(item)) => "${computed}".into(),
        None => format!("{{{}}}", items.join(",")),
    };
    Some(set_layer(kind, name, &value, &text))
}
