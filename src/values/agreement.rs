//! The schemas, the Rust types and the defaults describe the same keys.

use std::collections::BTreeSet;

use serde::de::{self, DeserializeOwned, Visitor};

use super::cluster::*;
use super::operator::*;
use super::resolve;
use crate::catalog::Chart;
use crate::catalog::shape::{Kind, Shape};
use crate::finding::{Key, Origin};
use crate::kube;
use crate::project::{Layer, Release, Stated};
use crate::yaml::Node;

/// Learns a struct's field names by being asked for them.
struct Probe<'a>(&'a mut Vec<&'static str>);

impl<'de> de::Deserializer<'de> for Probe<'_> {
    type Error = de::value::Error;

    fn deserialize_any<V: Visitor<'de>>(self, _: V) -> Result<V::Value, Self::Error> {
        Err(de::Error::custom("only the field names are wanted"))
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _: &str,
        fields: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Self::Error> {
        self.0.extend(fields);
        self.deserialize_any(visitor)
    }

    serde::forward_to_deserialize_any! {
        bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char str string bytes byte_buf option unit
        unit_struct newtype_struct seq tuple tuple_struct map enum identifier ignored_any
    }
}

fn fields<T: DeserializeOwned>() -> Vec<&'static str> {
    let mut names = Vec::new();
    T::deserialize(Probe(&mut names)).ok();
    names
}

fn assert_same_keys(chart: Chart, path: &str, in_types: &[Vec<&str>]) {
    let steps = path.split('.').filter(|step| !step.is_empty());
    let shape = steps.fold(chart.shape(), |shape, step| {
        let field = shape.field(step).unwrap();
        field.item().unwrap_or(field)
    });
    let in_schema: BTreeSet<_> = shape.names().collect();
    assert_eq!(in_schema, in_types.concat().into_iter().collect(), "{chart} {path}");
}

#[test]
fn cluster_types_have_the_schemas_keys() {
    let same = |path, types: &[Vec<&str>]| assert_same_keys(Chart::RayCluster, path, types);
    // These are read before there are types: the groups one by one, the old spellings as new ones.
    let (groups, old) =
        (vec!["worker", "additionalWorkerGroups"], vec!["miniReplicas", "maxiReplicas"]);
    let worker = [fields::<WorkerValues>(), fields::<Scale>(), fields::<PodValues>(), old];
    let unnamed = worker.concat().into_iter().filter(|&key| key != "groupName").collect();
    same("", &[fields::<ClusterValues>(), groups]);
    same("head", &[fields::<HeadValues>(), fields::<PodValues>()]);
    same("worker", &worker);
    same("additionalWorkerGroups.any", &[unnamed]);
    same("image", &[fields::<Image>()]);
    same("common", &[fields::<Common>()]);
    same("service", &[fields::<ServiceValues>()]);
    same("upgradeStrategy", &[fields::<UpgradeStrategy>()]);
    same("gcsFaultTolerance", &[fields::<FaultTolerance>()]);
    same("head.autoscalerOptions", &[fields::<AutoscalerOptions>()]);
    same("head.initContainers", &[fields::<kube::Container>()]);
    same("head.securityContext", &[fields::<kube::SecurityContext>()]);
    same("head.podSecurityContext", &[fields::<kube::PodSecurityContext>()]);
    same("head.volumeMounts", &[fields::<kube::VolumeMount>()]);
    same("head.ports", &[fields::<kube::Port>()]);
}

#[test]
fn operator_types_have_the_schemas_keys() {
    let same = |path, types| assert_same_keys(Chart::KuberayOperator, path, &[types]);
    same("", fields::<OperatorValues>());
    same("livenessProbe", fields::<super::operator::Probe>());
    same("serviceAccount", fields::<ServiceAccount>());
    same("kubeClient", fields::<KubeClient>());
    same("featureGates", fields::<FeatureGate>());
    same("batchScheduler", fields::<BatchScheduler>());
    same("logging", fields::<Logging>());
    same("metrics", fields::<Metrics>());
    same("metrics.serviceMonitor", fields::<ServiceMonitor>());
    same("configuration", fields::<Configuration>());
    same("service", fields::<Service>());
}

#[test]
fn every_releases_defaults_fit_the_schema() {
    for chart in Chart::ALL.into_iter().flat_map(Chart::releases) {
        let version = Some(Stated::by_flag("--version", &chart.version.to_string()));
        let resolved =
            resolve(&Release { stated_chart: Some(chart.chart), version, ..Release::default() })
                .unwrap();
        assert!(resolved.invalid.is_empty(), "{chart}: {:?}", resolved.invalid);
        resolved
            .written
            .walk(&mut |key, _| assert!(chart.chart.shape().at(key).is_some(), "{chart}: {key}"));
    }
}

/// A value for every key of the schema, of the type that the schema gives it.
fn sample(shape: Shape, key: &Key, values: &mut Node) {
    let origin = Origin::Default;
    match shape.kind() {
        Kind::Map => {
            let names = shape.names().chain(shape.names().next().is_none().then_some("any"));
            let fields = names.filter_map(|name| Some((name, shape.field(name)?)));
            fields.for_each(|(name, field)| sample(field, &key.child(name), values));
        }
        Kind::List => sample(shape.item().unwrap(), &key.item(0), values),
        Kind::Bool => values.set(key, Node::bool(false, origin)),
        Kind::Text => values.set(key, Node::text("text", origin)),
        _ => values.set(key, Node::int(1, origin)),
    }
}

#[test]
fn the_types_hold_a_value_for_every_key_of_the_schema() {
    for chart in Chart::ALL {
        let mut values = Node::default();
        sample(chart.shape(), &Key::default(), &mut values);
        let release = Release {
            stated_chart: Some(chart),
            layers: vec![Layer::Values(values)],
            ..Release::default()
        };
        let resolved = resolve(&release).unwrap();
        assert!(
            resolved
                .invalid
                .iter()
                .all(|invalid| matches!(invalid.fault, super::Fault::NotAChoice(_)))
        );
    }
}
