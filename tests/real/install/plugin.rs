//! `helm raychart`, under Helm 4 as `helm` and Helm 3 as `helm3`.

use super::download::Server;
use super::{clone_of_raychart, without_rust};
use crate::support::{Project, Run};

const KUBECONFIG: &str =
    "{current-context: mine, contexts: [{name: mine, context: {namespace: from-context}}]}";

/// A user of one Helm, who has the example's files.
struct User {
    helm: &'static str,
    home: Project,
}

impl User {
    fn of_each_helm() -> [Self; 2] {
        [("helm3", "v3."), ("helm", "v4.")].map(|(helm, version)| {
            let user = Self { helm, home: Project::of_example() };
            user.home.write(".kubeconfig", KUBECONFIG);
            assert!(user.run("", "version --short").out.starts_with(version), "{helm}");
            user
        })
    }

    fn run(&self, before: &str, arguments: &str) -> Run {
        let own = "export HELM_DATA_HOME=$PWD/.helm KUBECONFIG=$PWD/.kubeconfig";
        self.home.shell(&format!("{own}\n{before}\n{} {arguments}", self.helm))
    }
}

#[test]
#[ignore = "needs git, Helm 3 and Helm 4"]
fn it_hands_on_the_namespace_that_helm_takes() {
    let clone = clone_of_raychart();
    for user in User::of_each_helm() {
        user.run("", &format!("plugin install '{}'", clone.path("").display())).success();
        for (arguments, namespace) in [
            ("raychart template demo ray-cluster -n ml", "ml"),
            ("raychart template demo ray-cluster", "from-context"),
            ("raychart render --only prod -n staging", "staging"),
            ("raychart render --namespace=staging --only prod", "staging"),
            ("-n staging raychart render --only prod", "staging"),
            ("raychart render --only prod --no-check -n from-context", "from-context"),
            ("raychart render --only prod", "prod"),
        ] {
            let objects = user.run("", arguments).success().objects();
            assert_eq!(objects[0]["metadata"]["namespace"], namespace, "{} {arguments}", user.helm);
        }
        assert_eq!(user.run("", "raychart snapshot --check").success().out, "");

        user.home.write("two words.yaml", "worker: {replicas: many}\n");
        let refusal = user.run("", "raychart check 'two words.yaml' -n ml");
        assert!(refusal.code == 1 && refusal.out.contains("invalid-value"), "{refusal:?}");
    }
}

#[test]
#[ignore = "needs the packages, git, curl, Helm 3 and Helm 4"]
fn it_downloads_the_program_where_none_is_installed() {
    let server = Server::with_release();
    for user in User::of_each_helm() {
        let (clone, bare) = (clone_of_raychart(), without_rust());
        clone.shell(&format!("git remote add origin {}.git", server.repository())).success();
        user.run(&bare, &format!("plugin install '{}'", clone.path("").display())).success();

        let version = env!("CARGO_PKG_VERSION");
        assert!(user.run(&bare, "raychart --version").success().out.contains(version));
        assert!(user.run(&bare, "plugin list").out.contains(version), "plugin.yaml is behind");
    }
}
