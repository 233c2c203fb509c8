//! What Kustomize, by itself or under Flux, does to the files that it builds.

mod naming;

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use super::file_type::is_kustomization;
use super::{Layer, Release};
use crate::catalog::Chart;
use crate::files::Files;
use crate::files::paths::{self, closest};
use crate::yaml::Node;

const PATCH_FIELDS: [&str; 6] = [
    "patches",
    "patchesStrategicMerge",
    "patchesJson6902",
    "replacements",
    "transformers",
    "images",
];

/// Every kustomization in a repository.
pub struct Overlays {
    all: Vec<KustomizeOverlay>,
    /// Indexes into `all`, by a file or folder that they build.
    builders: HashMap<PathBuf, Vec<usize>>,
    patch_files: HashSet<PathBuf>,
}

/// A kustomization file, or the `spec` of a Flux Kustomization.
struct KustomizeOverlay {
    path: PathBuf,
    node: Node,
}

impl Overlays {
    /// From the kustomization files, and from those of `objects` that are Flux's.
    pub fn of(
        root: &Path,
        files: impl Iterator<Item = (PathBuf, Node)>,
        objects: &[(PathBuf, Node)],
    ) -> Self {
        let files = files.map(|(path, node)| KustomizeOverlay { path, node });
        let of_flux =
            objects.iter().filter(|(_, object)| object.find_str("kind") == Some("Kustomization"));
        let of_flux = of_flux.filter_map(|(path, object)| {
            Some(KustomizeOverlay { path: path.clone(), node: object.get("spec")?.clone() })
        });
        let all: Vec<_> = files.chain(of_flux).collect();
        let mut builders: HashMap<_, Vec<_>> = HashMap::new();
        for (index, overlay) in all.iter().enumerate() {
            let whole_folder = overlay.node.find_str("path").map(|path| paths::join(root, path));
            for member in overlay
                .listed(&["resources", "bases", "components", "generators"])
                .chain(whole_folder)
            {
                builders.entry(member).or_default().push(index);
            }
        }
        let patch_files = all.iter().flat_map(|overlay| overlay.listed(&PATCH_FIELDS)).collect();
        Self { all, builders, patch_files }
    }

    /// Whether a file is only a patch, however much it looks like a whole object.
    pub fn is_patch(&self, path: &Path) -> bool {
        self.patch_files.contains(path)
    }

    /// Adds a layer for each list of patches that may change the release, and their files.
    pub fn add_patches(&self, files: &dyn Files, release: &mut Release) {
        let Some(path) = release.declared_in.clone() else { return };
        let is_generated = self.listing(&path).any(|index| {
            self.all[index].listed(&["generators"]).any(|generator| generator == path)
        });
        let is_inflated = is_kustomization(&path) || is_generated;
        let own_kind = [release.kind()];
        let is_object = is_inflated || release.manifest.is_some();
        let kinds: &[&str] = match (is_inflated, release.chart()) {
            _ if release.manifest.is_some() => &own_kind,
            (true, Chart::RayCluster) => &["RayCluster"],
            (true, Chart::KuberayOperator) => &["Deployment", "Role"],
            (false, _) => &["HelmRelease", "Application"],
        };
        // The names of inflated objects are not known until they are rendered.
        let declaration = release.anchor.clone().filter(|_| !is_inflated);
        let has_name =
            |name: &str| declaration.as_ref().is_none_or(|span| span.source.text.contains(name));
        for builder in self.builders_of(&path) {
            let fields = PATCH_FIELDS.iter().filter(|&&field| is_object || field != "images");
            for field in fields.filter_map(|field| builder.node.entry(field)) {
                let aimed: Vec<_> = field
                    .node
                    .items()
                    .iter()
                    .filter(|patch| builder.may_target(files, patch, kinds, &has_name))
                    .collect();
                if !aimed.is_empty() {
                    release
                        .layers
                        .push(Layer::patch(format!("Kustomize's {}", field.name), &field.origin));
                    release.inputs.extend(
                        aimed
                            .iter()
                            .filter_map(|patch| builder.file_of(patch))
                            .chain([builder.path.clone()]),
                    );
                }
            }
        }
    }

    /// The folder of the kustomization that lists a file.
    pub fn listed_in(&self, path: &Path) -> Option<&Path> {
        self.listing(path).next().map(|index| paths::folder_of(&self.all[index].path))
    }

    /// The files of the overlays that include a file, through however many others.
    pub fn files_that_build(&self, path: &Path) -> impl Iterator<Item = &Path> {
        self.builders_of(path).into_iter().map(|overlay| &*overlay.path)
    }

    /// Whether one build has both files.
    pub fn build_together(&self, one: &Path, other: &Path) -> bool {
        let others = self.builders_of(other);
        self.builders_of(one)
            .into_iter()
            .any(|overlay| others.iter().any(|&it| std::ptr::eq(it, overlay)))
    }

    /// Whether an overlay of `user` may patch a ConfigMap.
    pub fn patches_config_map(&self, files: &dyn Files, user: &Path, name: &str) -> bool {
        self.builders_of(user).into_iter().any(|builder| {
            let mut patches = PATCH_FIELDS
                .iter()
                .filter(|&&field| field != "images")
                .flat_map(|field| builder.node.find_items(field));
            patches.any(|patch| {
                builder.may_target(files, patch, &["ConfigMap"], &|other| other == name)
                    && (patch.get("target").is_some()
                        || builder.text_of(files, patch).is_some_and(|text| text.contains(name)))
            })
        })
    }

    /// The file behind a key of a ConfigMap that is generated beside `user`, in the same build.
    pub fn generated_file(&self, user: &Path, name: &str, key: &str) -> Option<PathBuf> {
        let builders = self.builders_of(user);
        let beside = self.all.iter().filter(|overlay| overlay.path.parent() == user.parent());
        let mut candidates: HashMap<&Path, PathBuf> = HashMap::new();
        for overlay in builders.into_iter().chain(beside) {
            let files =
                overlay.generator(name).map_or(&[][..], |generator| generator.find_items("files"));
            for file in files.iter().filter_map(Node::as_str) {
                let (own_key, path) =
                    file.split_once('=').unwrap_or((paths::file_name(Path::new(file)), file));
                candidates
                    .extend((own_key == key).then(|| (&*overlay.path, overlay.resolve(path))));
            }
        }
        closest(user, candidates).map(|(_, file)| file)
    }

    /// Whether an overlay of `user` merges into a ConfigMap, or replaces it.
    pub fn regenerates(&self, user: &Path, name: &str) -> bool {
        let behaviours = self
            .builders_of(user)
            .into_iter()
            .filter_map(|overlay| overlay.generator(name)?.find_str("behavior"));
        behaviours.into_iter().any(|behaviour| behaviour != "create")
    }

    /// The overlays that include a file, through however many others, and their components.
    fn builders_of(&self, path: &Path) -> Vec<&KustomizeOverlay> {
        let index_of = |is_it: &dyn Fn(&Path) -> bool| {
            self.all
                .iter()
                .position(|overlay| is_kustomization(&overlay.path) && is_it(&overlay.path))
        };
        let mut found: Vec<usize> = index_of(&|own| own == path).into_iter().collect();
        let mut pending = vec![path];
        while let Some(member) = pending.pop() {
            for index in self.listing(member).chain(self.above(member)) {
                if !found.contains(&index) {
                    found.push(index);
                    pending
                        .extend(Some(&*self.all[index].path).filter(|path| is_kustomization(path)));
                }
            }
        }
        let components: Vec<_> =
            found.iter().flat_map(|&index| self.all[index].listed(&["components"])).collect();
        found.extend(
            components.iter().filter_map(|folder| index_of(&|own| own.parent() == Some(folder))),
        );
        found.sort_unstable();
        found.dedup();
        found.into_iter().map(|index| &self.all[index]).collect()
    }

    /// The overlays that name a file, or the folder of a kustomization.
    fn listing(&self, member: &Path) -> impl Iterator<Item = usize> {
        let as_folder = member.parent().filter(|_| is_kustomization(member));
        let names = [Some(member), as_folder].into_iter().flatten();
        names.filter_map(|name| self.builders.get(name)).flatten().copied()
    }

    /// Flux builds everything below its path.
    fn above(&self, member: &Path) -> impl Iterator<Item = usize> {
        let builders = member.ancestors().filter_map(|folder| self.builders.get(folder)).flatten();
        builders.copied().filter(|&index| self.all[index].is_of_flux())
    }
}

impl KustomizeOverlay {
    fn is_of_flux(&self) -> bool {
        !is_kustomization(&self.path)
    }

    fn resolve(&self, path: &str) -> PathBuf {
        paths::join(paths::folder_of(&self.path), path)
    }

    fn listed(&self, fields: &'static [&str]) -> impl Iterator<Item = PathBuf> {
        fields
            .iter()
            .flat_map(|field| self.node.find_items(field))
            .filter_map(|item| self.file_of(item))
    }

    fn file_of(&self, item: &Node) -> Option<PathBuf> {
        item.as_str().or_else(|| item.find_str("path")).map(|path| self.resolve(path))
    }

    fn generator(&self, name: &str) -> Option<&Node> {
        self.node
            .find_items("configMapGenerator")
            .iter()
            .find(|generator| generator.find_str("name") == Some(name))
    }

    /// True unless the patch plainly aims at another kind or name.
    fn may_target(
        &self,
        files: &dyn Files,
        patch: &Node,
        kinds: &[&str],
        has_name: &dyn Fn(&str) -> bool,
    ) -> bool {
        let is_pattern = |text: &str| text.contains(['*', '|', '(', '[', '$']);
        let has_kind = |text: &str| kinds.iter().any(|kind| text.contains(kind));
        if let Some(target) = patch.get("target") {
            return target.find_str("kind").is_none_or(|kind| is_pattern(kind) || has_kind(kind))
                && target.find_str("name").is_none_or(|name| is_pattern(name) || has_name(name));
        }
        self.text_of(files, patch).is_none_or(|text| has_kind(&text))
    }

    fn text_of(&self, files: &dyn Files, patch: &Node) -> Option<String> {
        let inline = patch.find_str("patch").or(patch.as_str().filter(|text| text.contains('\n')));
        let of_file = || Some(files.text_if_there(&self.file_of(patch)?)?.ok()?.text.clone());
        inline.map(str::to_owned).or_else(of_file)
    }
}
