//! The names and namespaces that overlays give to what they build.

use std::path::Path;

use super::{KustomizeOverlay, Overlays};
use crate::project::Stated;

/// Past this many ways to build one file, nothing is said of its names.
const MOST_BUILDS: usize = 64;

impl Overlays {
    /// The namespace that a file's objects are given, where every build agrees. The outermost wins.
    pub fn namespace_of(&self, path: &Path) -> Option<Stated> {
        self.agreed(path, |build| build.iter().rev().find_map(|overlay| overlay.namespace()))
    }

    /// The namespace that Helm is given for a chart that a kustomization inflates: the nearest.
    pub fn namespace_for_charts(&self, path: &Path) -> Option<Stated> {
        self.agreed(path, |build| build.iter().find_map(|overlay| overlay.namespace()))
    }

    /// An object's name with the prefixes and suffixes that every build agrees on.
    pub fn renamed(&self, path: &Path, name: Stated) -> Stated {
        let renamed = self.agreed(path, |build| {
            let text = build.iter().fold(name.text.clone(), |text, overlay| {
                let [prefix, suffix] = ["namePrefix", "nameSuffix"]
                    .map(|field| overlay.node.find_str(field).unwrap_or_default());
                format!("{prefix}{text}{suffix}")
            });
            Some(Stated { text, origin: name.origin.clone() })
        });
        renamed.unwrap_or(name)
    }

    fn agreed(
        &self,
        path: &Path,
        of_build: impl Fn(&[&KustomizeOverlay]) -> Option<Stated>,
    ) -> Option<Stated> {
        let builds = self.builds(path)?;
        let mut settings = builds.iter().filter_map(|build| of_build(build));
        let first = settings.next()?;
        settings.all(|other| other.text == first.text).then_some(first)
    }

    /// Each way to build a file, as its overlays from the innermost out.
    fn builds(&self, path: &Path) -> Option<Vec<Vec<&KustomizeOverlay>>> {
        let (mut done, mut pending) = (Vec::new(), vec![Vec::<&KustomizeOverlay>::new()]);
        while let Some(build) = pending.pop() {
            let outer = match build.last() {
                Some(last) if last.is_of_flux() => Vec::new(),
                last => self.next_builders(last.map_or(path, |overlay| &overlay.path)),
            };
            let is_new = |overlay: &&KustomizeOverlay| {
                !build.iter().any(|inner| std::ptr::eq(*inner, *overlay))
            };
            let before = pending.len();
            pending.extend(
                outer.into_iter().filter(is_new).map(|overlay| [&build[..], &[overlay]].concat()),
            );
            if pending.len() == before {
                done.push(build);
            }
            if done.len() + pending.len() > MOST_BUILDS {
                return None;
            }
        }
        Some(done)
    }

    /// Those that list a file, or else the Flux Kustomizations of a folder above it.
    fn next_builders(&self, member: &Path) -> Vec<&KustomizeOverlay> {
        let listing: Vec<_> = self.listing(member).collect();
        let indexes = if listing.is_empty() { self.above(member).collect() } else { listing };
        indexes.into_iter().map(|index| &self.all[index]).collect()
    }
}

impl KustomizeOverlay {
    fn namespace(&self) -> Option<Stated> {
        Stated::of(self.node.get("namespace").or(self.node.get("targetNamespace")))
    }
}
