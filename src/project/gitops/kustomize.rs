//! Kustomize: its `helmCharts`, and what its overlays do to releases declared in other files.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::Declaration;
use crate::catalog::Chart;
use crate::files::paths;
use crate::project::repository::{Repository, closest};
use crate::project::{Layer, Release, Stated, fold};
use crate::yaml::{Entry, Node};

const FILE_NAMES: [&str; 3] = ["kustomization.yaml", "kustomization.yml", "Kustomization"];
const PATCH_FIELDS: [&str; 6] = [
    "patches",
    "patchesStrategicMerge",
    "patchesJson6902",
    "replacements",
    "transformers",
    "images",
];

/// Lowest first: `valuesFile` and `valuesInline` as `valuesMerge` combines them, then
/// `additionalValuesFiles`.
pub(super) fn releases(file: &Declaration, kustomization: &Node) -> Vec<Release> {
    let home = paths::join(
        file.folder(),
        kustomization.find_str("helmGlobals.chartHome").unwrap_or("charts"),
    );
    let mut releases = Vec::new();
    for entry in kustomization.find_items("helmCharts") {
        let Some(reference) = entry.get("name") else { continue };
        let folder = reference
            .as_str()
            .filter(|_| entry.get("repo").is_none())
            .map(|name| paths::join(&home, name));
        for mut release in file.charts(reference, folder.as_deref(), entry.get("version")) {
            release.stated_name = Stated::of(entry.get("releaseName"));
            release.stated_namespace =
                Stated::of(entry.get("namespace").or(kustomization.get("namespace")));
            add_values(file, &mut release, entry);
            releases.push(release);
        }
    }
    releases
}

fn add_values(file: &Declaration, release: &mut Release, entry: &Node) {
    let add_file = |release: &mut Release, mention: &Node| {
        file.add_file(
            release,
            &paths::join(file.folder(), mention.as_str().unwrap_or_default()),
            mention,
        );
    };
    let inline = entry.get("valuesInline").filter(|inline| !inline.is_empty());
    let mode = entry.find_str("valuesMerge").filter(|_| inline.is_some());
    let inline = inline
        .map(|inline| if mode == Some("replace") { inline.clone() } else { without_nulls(inline) });
    if mode == Some("merge") {
        release.layers.extend(inline.clone().map(Layer::of_node));
    }
    match (mode, entry.get("valuesFile")) {
        (Some("replace"), _) => {}
        (_, Some(mention)) => add_file(release, mention),
        // Without a file of the user's, it is the chart's own that wins the merge.
        (Some("merge"), None) => {
            let defaults = release.pin().release().defaults().map(crate::yaml::parse_built_in);
            release
                .layers
                .push(Layer::Values(fold(&defaults.map(Layer::Values).collect::<Vec<_>>())));
        }
        _ => {}
    }
    if mode != Some("merge") {
        release.layers.extend(inline.map(Layer::of_node));
    }
    for mention in entry.find_items("additionalValuesFiles") {
        add_file(release, mention);
    }
}

/// Kustomize's own merge uses up a null, so it never reaches Helm to remove a default.
fn without_nulls(node: &Node) -> Node {
    if !node.is_map() {
        return node.clone();
    }
    let set = node.entries().iter().filter(|entry| !entry.node.is_null());
    let kept = set.map(|entry| Entry { node: without_nulls(&entry.node), ..entry.clone() });
    Node::map(kept.collect(), node.origin.clone())
}

/// Every kustomization in a repository.
pub struct Kustomizations(Vec<Kustomization>);

struct Kustomization {
    path: PathBuf,
    node: Node,
    /// The files and kustomizations that it lists.
    members: Vec<PathBuf>,
    patch_files: Vec<PathBuf>,
}

impl Kustomizations {
    pub fn read(repository: &Repository) -> Self {
        let found =
            repository.listing().iter().filter(|path| FILE_NAMES.contains(&paths::file_name(path)));
        Self(found.filter_map(|path| Kustomization::read(repository, path)).collect())
    }

    /// Whether a file is only a patch, however much it looks like a whole object.
    pub fn is_patch(&self, path: &Path) -> bool {
        self.0.iter().any(|k| k.patch_files.iter().any(|patch| patch == path))
    }

    /// The first patch that may change a release, in any kustomization that builds it.
    pub fn patch_over(&self, repository: &Repository, release: &Release) -> Option<Layer> {
        let path = release.declared_in.as_deref()?;
        let is_inflated = FILE_NAMES.contains(&paths::file_name(path));
        let kinds: &[&str] = match (is_inflated, release.chart()) {
            (true, Chart::RayCluster) => &["RayCluster"],
            (true, Chart::KuberayOperator) => &["Deployment", "Role"],
            (false, _) => &["HelmRelease", "Application"],
        };
        self.builders_of(path).into_iter().find_map(|builder| {
            let fields = PATCH_FIELDS.iter().filter(|&&field| is_inflated || field != "images");
            let mut fields = fields.filter_map(|field| builder.node.entry(field));
            let field = fields.find(|field| {
                field.node.items().iter().any(|patch| builder.may_target(repository, patch, kinds))
            })?;
            Some(Layer::patch(format!("Kustomize's {}", field.name), &field.origin))
        })
    }

    /// The namespace that Kustomize gives a file's objects, where its builders agree on one.
    pub fn namespace_of(&self, path: &Path) -> Option<Stated> {
        let builders = self.builders_of(path);
        let mut namespaces =
            builders.iter().filter_map(|builder| Stated::of(builder.node.get("namespace")));
        let first = namespaces.next()?;
        namespaces.all(|other| other.text == first.text).then_some(first)
    }

    /// The file behind a key of a generated ConfigMap.
    pub fn generated_file(&self, near: &Path, name: &str, key: &str) -> Option<PathBuf> {
        let candidates = self.0.iter().filter_map(|k| {
            let mut generators = k.node.find_items("configMapGenerator").iter();
            let generator =
                generators.find(|generator| generator.find_str("name") == Some(name))?;
            let file =
                generator.find_items("files").iter().filter_map(Node::as_str).find_map(|file| {
                    let (own_key, path) =
                        file.split_once('=').unwrap_or((paths::file_name(Path::new(file)), file));
                    (own_key == key).then_some(path)
                })?;
            Some((&k.path, k.resolve(file)))
        });
        closest(near, candidates).map(|(_, file)| file)
    }

    /// The kustomizations that include a file, through however many others.
    fn builders_of(&self, path: &Path) -> Vec<&Kustomization> {
        let mut builders: Vec<_> = self.0.iter().filter(|k| k.path == path).collect();
        let mut seen = HashSet::from([path]);
        let mut pending = vec![path];
        while let Some(member) = pending.pop() {
            for builder in self.0.iter().filter(|k| k.members.iter().any(|own| own == member)) {
                if seen.insert(&builder.path) {
                    pending.push(&builder.path);
                    builders.push(builder);
                }
            }
        }
        builders
    }
}

impl Kustomization {
    fn read(repository: &Repository, path: &Path) -> Option<Self> {
        let node = repository.first_document(path)?;
        let mut own =
            Self { path: path.to_owned(), node, members: Vec::new(), patch_files: Vec::new() };
        let listed = |fields: &[&str]| -> Vec<PathBuf> {
            let items = fields.iter().flat_map(|field| own.node.find_items(field));
            items.filter_map(|item| own.file_of(item)).collect()
        };
        let (members, patch_files) =
            (listed(&["resources", "bases", "components"]), listed(&PATCH_FIELDS));
        own.patch_files = patch_files;
        for member in members {
            if repository.files.is_folder(&member) {
                own.members.extend(FILE_NAMES.map(|name| member.join(name)));
            } else {
                own.members.push(member);
            }
        }
        Some(own)
    }

    fn resolve(&self, path: &str) -> PathBuf {
        paths::join(paths::folder_of(&self.path), path)
    }

    fn file_of(&self, item: &Node) -> Option<PathBuf> {
        item.as_str().or_else(|| item.find_str("path")).map(|path| self.resolve(path))
    }

    /// True unless the patch plainly aims at other kinds.
    fn may_target(&self, repository: &Repository, patch: &Node, kinds: &[&str]) -> bool {
        let file = self.file_of(patch).and_then(|path| repository.text(&path)?.ok());
        let aim = (patch.find_str("target.kind")).or_else(|| {
            patch
                .get("target")
                .is_none()
                .then(|| patch.find_str("patch").or(file.as_ref().map(|file| &*file.text)))?
        });
        aim.is_none_or(|text| kinds.iter().any(|kind| text.contains(kind)) || text.contains('*'))
    }
}
