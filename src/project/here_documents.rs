//! Ray objects that a script or Terraform applies from between `<<EOF` and `EOF`.

use std::sync::Arc;

use super::{Release, manifest, unread};
use crate::finding::{Origin, Source, Span};
use crate::yaml::{self, Error, Node};

/// One of these stands on the first line of a document that reaches the cluster as it is.
const APPLIERS: [&str; 3] = [" apply ", " create -f", "yaml_body"];

pub fn releases(source: &Arc<Source>) -> Vec<Release> {
    let Some(path) = source.path.as_deref().filter(|_| manifest::may_be_in(&source.text)) else {
        return Vec::new();
    };
    let of_one = |document: HereDocument| {
        let mut found = document
            .objects()
            .map(|objects| manifest::releases(source, &objects))
            .unwrap_or_default();
        found
            .iter_mut()
            .flat_map(|release| &mut release.manifest)
            .for_each(|own| own.is_found = true);
        if found.is_empty() {
            found.push(unread::unchecked(
                path,
                Error::syntax(
                    "raychart cannot tell what becomes of the Ray object in this text",
                    "keep the object in a file of its own, or pipe it to raychart check -",
                    Origin::Written(document.opening),
                ),
            ));
        }
        found
    };
    all(source)
        .into_iter()
        .filter(|document| manifest::may_be_in(document.body.text()))
        .flat_map(of_one)
        .collect()
}

struct HereDocument {
    /// The whole line.
    opening: Span,
    body: Span,
    is_quoted: bool,
}

impl HereDocument {
    fn objects(&self) -> Option<Vec<Node>> {
        let (opening, body) = (self.opening.text(), self.body.text());
        let is_applied =
            APPLIERS.iter().any(|word| opening.contains(word)) && !opening.contains("sed ");
        let is_computed =
            !self.is_quoted && ["$(", "`", "%{"].iter().any(|mark| body.contains(mark));
        let text = Node::text(body, Origin::Written(self.body.clone()));
        (is_applied && !is_computed).then(|| yaml::parse_embedded(&text).ok())?
    }
}

fn all(source: &Arc<Source>) -> Vec<HereDocument> {
    let mut lines = (1..=source.line_of(source.text.len())).map(|number| source.line(number));
    let mut found = Vec::new();
    while let Some(line) = lines.next() {
        let opening = source.span(line);
        let code = Some(opening.text()).filter(|text| !text.trim_start().starts_with('#'));
        let Some((_, rest)) = code.and_then(|text| text.split_once("<<")) else { continue };
        let rest = rest.trim_start_matches(['-', ' ']);
        let unquoted = rest.trim_start_matches(['"', '\'', '\\']);
        let marker =
            unquoted.split(|c: char| !c.is_alphanumeric() && c != '_').next().unwrap_or_default();
        if !marker.starts_with(char::is_alphabetic) {
            continue;
        }
        let Some(last) = lines.find(|line| source.span(line.clone()).text().trim() == marker)
        else {
            break;
        };
        let body = source.span(source.line(opening.line() + 1).start..last.start);
        found.push(HereDocument { is_quoted: unquoted.len() < rest.len(), body, opening });
    }
    found
}
