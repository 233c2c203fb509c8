//! Which objects the operator's chart has, and the values of their templates.

use minijinja::{Value, context};
use serde_json::{Map, Value as Json, json};

use super::Planned;
use super::traced::Traced;
use crate::catalog::Trait;
use crate::catalog::permissions::{Condition, Grant, PERMISSIONS};
use crate::finding::Key;
use crate::kube::non_empty;
use crate::object::KeyMap;
use crate::values::{OperatorValues, Resolved};

pub(super) fn plan(resolved: &Resolved, values: &OperatorValues) -> Vec<Planned> {
    let chart = OperatorChart { resolved, values, shared: shared_context(resolved, values) };
    let single = |template: &'static str, is_on: bool| {
        is_on.then(|| chart.object(template, template, context! {}))
    };
    let (roles, bindings) = chart.rbac();
    let mut objects = Vec::new();
    objects.extend(single("serviceaccount", values.service_account.create));
    objects.extend(single("configmap", values.configuration.enabled));
    objects.extend(chart.user_roles());
    // Helm sorts by kind: ClusterRole, ClusterRoleBinding, Role, RoleBinding.
    let mut rbac: Vec<_> = roles.into_iter().chain(bindings).collect();
    rbac.sort_by_key(|object| !object.is_cluster_wide);
    objects.extend(rbac);
    objects.extend(single("service", true));
    objects.extend(single("deployment", true));
    objects.extend(single("servicemonitor", values.metrics.service_monitor.enabled));
    objects
}

struct OperatorChart<'a> {
    resolved: &'a Resolved,
    values: &'a OperatorValues,
    shared: Value,
}

impl OperatorChart<'_> {
    fn object(&self, upstream: &str, template: &'static str, own: Value) -> Planned {
        Planned {
            upstream: upstream.into(),
            template,
            context: minijinja::value::merge_maps([self.shared.clone(), own]),
            is_cluster_wide: false,
        }
    }

    /// Roles to give to people, for each custom resource but RayCluster.
    fn user_roles(&self) -> Vec<Planned> {
        let has = |wanted| self.resolved.chart.has(wanted);
        let is_on = self.values.rbac_enable && !self.values.single_namespace_install;
        let resources = ["raycronjob", "rayjob", "rayservice"].into_iter();
        let resources = resources
            .filter(|&resource| is_on && (resource != "raycronjob" || has(Trait::CronJobRoles)));
        let role = |resource: &str, access: &str| {
            let is_labelled = resource != "rayservice" || !has(Trait::UnlabelledServiceRoles);
            let upstream = format!("ray_{resource}_{access}_role");
            let role =
                self.object(&upstream, "user-role", context! { resource, access, is_labelled });
            Planned { is_cluster_wide: true, ..role }
        };
        resources
            .flat_map(|resource| ["editor", "viewer"].map(|access| role(resource, access)))
            .collect()
    }

    /// The operator's own roles, and their bindings.
    fn rbac(&self) -> (Vec<Planned>, Vec<Planned>) {
        let (values, identity) = (self.values, &self.resolved.identity);
        let (mut roles, mut bindings) = (Vec::new(), Vec::new());
        let mut grant = |[role_file, binding_file]: [&str; 2],
                         kind: &str,
                         name: &str,
                         namespace: Option<&str>,
                         grants: &[Grant]| {
            let is_cluster_wide = kind == "ClusterRole";
            let conditions = self.conditions(is_cluster_wide);
            let rules = grants
                .iter()
                .filter(|grant| grant.applies(self.resolved.chart.version, &conditions));
            let role = context! { role => context! { kind, name, namespace, rules => fixed(rules.collect::<Vec<_>>()) } };
            roles.push(Planned { is_cluster_wide, ..self.object(role_file, "role", role.clone()) });
            bindings
                .push(Planned { is_cluster_wide, ..self.object(binding_file, "binding", role) });
        };
        if values.rbac_enable {
            let name = &identity.full_name;
            let home = self.resolved.chart.has(Trait::Namespaced).then_some(&*identity.namespace);
            let files = ["leader_election_role", "leader_election_role_binding"];
            grant(
                files,
                "Role",
                &format!("{name}-leader-election"),
                home,
                &PERMISSIONS.leader_election,
            );
            if !values.single_namespace_install {
                grant(["role", "rolebinding"], "ClusterRole", name, None, &PERMISSIONS.operator);
            } else if values.cr_namespaced_rbac_enable {
                let files = ["multiple_namespaces_role", "multiple_namespaces_rolebinding"];
                for namespace in values.watched(&identity.namespace) {
                    grant(files, "Role", name, Some(namespace), &PERMISSIONS.operator);
                }
            }
        }
        (roles, bindings)
    }

    fn conditions(&self, is_cluster_wide: bool) -> Vec<Condition> {
        let scheduler = &self.values.batch_scheduler;
        let by_name = if is_cluster_wide {
            Trait::SchedulerNameInClusterRole
        } else {
            Trait::SchedulerNameInRole
        };
        let uses = |name| {
            scheduler.enabled
                || (self.resolved.chart.has(by_name) && non_empty(&scheduler.name) == Some(name))
        };
        let conditions = [
            (Condition::ClusterWide, is_cluster_wide),
            (Condition::Volcano, uses("volcano")),
            (Condition::SchedulerPlugins, uses("scheduler-plugins")),
            (Condition::WorkloadScheduling, self.values.has_gate_on("KubernetesWAS")),
        ];
        conditions.into_iter().filter_map(|(condition, holds)| holds.then_some(condition)).collect()
    }
}

fn fixed(value: impl serde::Serialize) -> Value {
    Traced::derived(value, KeyMap::Fixed)
}

fn shared_context(resolved: &Resolved, values: &OperatorValues) -> Value {
    let identity = &resolved.identity;
    let settings = settings(resolved, values);
    let in_file = values.configuration.enabled && resolved.chart.has(Trait::SettingsInFile);
    let (flags, fields) = if in_file { (&[][..], &settings[..]) } else { (&settings[..], &[][..]) };
    let fields: Map<_, _> =
        fields.iter().map(|setting| (setting.field.into(), setting.value.clone())).collect();
    let mut own_labels = identity.labels.clone();
    own_labels.extend(values.labels.iter().map(|(name, value)| (name.clone(), value.clone())));
    context! {
        name => &identity.full_name,
        app_name => &identity.name,
        namespace => resolved.chart.has(Trait::Namespaced).then_some(&identity.namespace),
        release_namespace => &identity.namespace,
        labels => fixed(&identity.labels),
        own_labels => Traced::from_key(own_labels, Key::of("labels")),
        pod_labels => Traced::from_key(values.pod_labels(resolved), Key::of("labels")),
        selector => fixed(identity.selector()),
        account_name => values.service_account_name(resolved),
        account_in_use => Traced::from_key(values.service_account_in_use(resolved), Key::of("serviceAccount.name")),
        container_name => &identity.chart,
        image => Traced::from_key(values.image.reference(), Key::of("image")),
        command => non_empty(&values.operator_command).unwrap_or("/manager"),
        args => fixed(arguments(resolved, values, flags)),
        settings => fixed(fields),
        logs_to_file => values.log_file().is_some(),
        values => Traced::at(resolved, &Key::default()),
    }
}

/// Something that the operator takes as a flag, or as a field of its configuration file.
struct Setting {
    flag: &'static str,
    field: &'static str,
    value: Json,
}

/// A flag that ends in `=` takes its value in the same argument, and a bare `true` takes none.
fn settings(resolved: &Resolved, values: &OperatorValues) -> Vec<Setting> {
    let watched = Some(values.watched(&resolved.identity.namespace).join(","));
    let (scheduler, logging) = (&values.batch_scheduler, &values.logging);
    let settings = [
        (
            "--enable-batch-scheduler",
            "enableBatchScheduler",
            json!(scheduler.enabled.then_some(true)),
        ),
        ("--batch-scheduler=", "batchScheduler", json!(non_empty(&scheduler.name))),
        ("--watch-namespace", "watchNamespace", json!(non_empty(&watched))),
        ("--log-file-path", "logFile", json!(values.log_file())),
        ("--log-stdout-encoder", "logStdoutEncoder", json!(non_empty(&logging.stdout_encoder))),
        ("--log-file-encoder", "logFileEncoder", json!(non_empty(&logging.file_encoder))),
        ("--use-kubernetes-proxy=", "useKubernetesProxy", json!(values.use_kubernetes_proxy)),
        (
            "--enable-leader-election=",
            "enableLeaderElection",
            json!(values.leader_election_enabled),
        ),
        ("--enable-metrics=", "enableMetrics", json!(values.metrics.enabled)),
        ("--reconcile-concurrency=", "reconcileConcurrency", json!(values.reconcile_concurrency)),
        ("--qps=", "qps", json!(values.kube_client.qps)),
        ("--burst=", "burst", json!(values.kube_client.burst)),
    ];
    let set = settings.into_iter().filter(|(_, _, value)| !value.is_null());
    set.map(|(flag, field, value)| Setting { flag, field, value }).collect()
}

fn arguments(resolved: &Resolved, values: &OperatorValues, flags: &[Setting]) -> Vec<String> {
    let mut arguments = Vec::new();
    if values.configuration.enabled {
        arguments.extend(["--config".to_owned(), "/etc/kuberay/config.yaml".to_owned()]);
    }
    let after_config = arguments.len();
    for Setting { flag, value, .. } in flags {
        let text = value.as_str().map_or_else(|| value.to_string(), str::to_owned);
        match value {
            _ if flag.ends_with('=') => arguments.push(format!("{flag}{text}")),
            Json::Bool(_) => arguments.push((*flag).to_owned()),
            _ => arguments.extend([(*flag).to_owned(), text]),
        }
    }
    if !resolved.chart.gates().is_empty() {
        let gates: Vec<_> = values
            .feature_gates
            .iter()
            .map(|gate| format!("{}={}", gate.name, gate.enabled))
            .collect();
        // Without gates, the chart passes an empty argument.
        let flag = if gates.is_empty() {
            String::new()
        } else {
            format!("--feature-gates={}", gates.join(","))
        };
        arguments.insert(
            if resolved.chart.has(Trait::GatesFirst) { after_config } else { arguments.len() },
            flag,
        );
    }
    arguments
}
