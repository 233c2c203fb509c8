//! Seeded property tests.

use proptest::prelude::*;
use proptest::sample::{select, subsequence};
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

use crate::support::Project;

fn seeded() -> ProptestConfig {
    ProptestConfig {
        cases: 48,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    }
}

fn rendered(values: &Value, flags: &str) -> Vec<Value> {
    // YAML does not allow every character that JSON does unescaped.
    let escaped = |c: char| {
        if c > '~' && c <= '\u{ffff}' { format!("\\u{:04x}", c as u32) } else { c.into() }
    };
    let file: String = values.to_string().chars().map(escaped).collect();
    Project::with("values.json", file)
        .run(&format!("render values.json {flags}"))
        .success()
        .objects()
}

fn count() -> impl Strategy<Value = u32> {
    prop_oneof![Just(0), Just(i32::MAX as u32), Just(1_000_000), 0..=i32::MAX as u32]
}

/// Pieces that YAML or a template would take for something else, among any other characters.
fn text() -> impl Strategy<Value = String> {
    let traps = [
        "yes",
        "null",
        "0755",
        "1e3",
        "\n",
        "\n\n",
        "  ",
        ": ",
        " #",
        "- ",
        "---",
        "\"",
        "'",
        "\\",
        "|",
        "{{ x }}",
        "\u{1}",
        "\u{2}",
        "\u{7f}",
        "\u{85}",
        "\u{2028}",
        "\r",
        "\t",
        "\nkind: Secret",
    ];
    let piece = prop_oneof![
        select(traps.to_vec()).prop_map(String::from),
        any::<char>().prop_map(String::from),
        "[a-z]{1,3}"
    ];
    prop::collection::vec(piece, 1..5).prop_map(|pieces| pieces.concat())
}

fn replace(value: &Value, from: &str, to: &str) -> Value {
    match value {
        Value::String(text) => text.replace(from, to).into(),
        Value::Array(items) => items.iter().map(|item| replace(item, from, to)).collect(),
        Value::Object(fields) => fields
            .iter()
            .map(|(name, field)| (name.replace(from, to), replace(field, from, to)))
            .collect(),
        other => other.clone(),
    }
}

const SETTINGS: [&str; 10] = [
    "/image/tag=\"2.50\"",
    "/head/enableInTreeAutoscaling=true",
    "/head/resources/limits/cpu=null",
    "/head/labels/team=\"ml\"",
    "/head/labels/tier=\"prod\"",
    "/worker/replicas=0",
    "/worker/maxReplicas=0",
    "/worker/image/tag=\"gpu\"",
    "/additionalWorkerGroups/a/replicas=2",
    "/additionalWorkerGroups/a/tolerations=[{\"operator\":\"Exists\"}]",
];

fn values_of<'a>(settings: impl IntoIterator<Item = &'a &'a str>) -> String {
    let mut values = json!({});
    for (path, value) in settings.into_iter().filter_map(|setting| setting.split_once('=')) {
        *path.split('/').skip(1).fold(&mut values, |node, name| &mut node[name]) =
            serde_json::from_str(value).unwrap();
    }
    values.to_string()
}

/// Lines under a top-level key, before and after `--fix`.
const FIXABLE: [(&str, &str, &str); 8] = [
    ("image", "tag: 2.50", "tag: \"2.50\""),
    ("common", "containerEnv: {}", "containerEnv: []"),
    ("head", "priority: 0", "priority: \"0\""),
    ("head", "rayStartParams: {memory: 2000000000}", "rayStartParams: {memory: \"2000000000\"}"),
    ("head", "annotations: {é: 1, scrape: yes}", "annotations: {é: \"1\", scrape: \"yes\"}"),
    ("worker", "replicas: 0", "replicas: 0\nminReplicas: 0"),
    ("worker", "maxiReplicas: 7", "maxReplicas: 7"),
    ("worker", "resources: {requests: {cpu: .5}}", "resources: {requests: {cpu: \"0.5\"}}"),
];

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn any_count_is_rendered_as_given(replicas in count(), min in count(), max in count()) {
        let counts = json!({"replicas": replicas, "minReplicas": min, "maxReplicas": max});
        let cluster = rendered(&json!({"worker": counts, "additionalWorkerGroups": {"extra": counts}}), "--no-check");
        let groups = cluster[0]["spec"]["workerGroupSpecs"].as_array().unwrap();
        prop_assert_eq!(groups.len(), 2);
        for group in groups {
            prop_assert_eq!([&group["replicas"], &group["minReplicas"], &group["maxReplicas"]], [replicas, min, max]);
        }
        let operator = rendered(&json!({"replicas": replicas}), "--chart kuberay-operator -s templates/deployment.yaml");
        prop_assert_eq!(&operator[0]["spec"]["replicas"], replicas);
    }

    #[test]
    fn any_text_reads_back_unchanged_and_adds_no_field(text in text()) {
        let variables = json!([{"name": "TEXT", "value": "TEXT"}]);
        let pod = json!({
            "image": {"repository": "TEXT", "tag": "TEXT"}, "command": ["TEXT"], "containerEnv": variables, "labels": {"TEXT": "TEXT"},
            "rayStartParams": {"TEXT": "TEXT"}, "serviceAccountName": "TEXT", "sidecarContainers": [{"name": "TEXT", "args": ["TEXT"]}],
        });
        let cluster = json!({"head": pod, "additionalWorkerGroups": {"TEXT": pod}, "gcsFaultTolerance": {"enabled": true, "redisAddress": "TEXT"}});
        let operator = json!({"env": variables, "operatorCommand": "TEXT", "logging": {"baseDir": "TEXT", "fileName": "TEXT"}, "watchNamespace": ["TEXT"]});
        for (values, chart) in [(cluster, "ray-cluster"), (operator, "kuberay-operator")] {
            let flags = format!("--no-check --chart {chart}");
            let expected = replace(&rendered(&values, &flags).into(), "TEXT", &text);
            prop_assert_eq!(Value::from(rendered(&replace(&values, "TEXT", &text), &flags)), expected);
        }
    }

    #[test]
    fn any_text_reads_back_from_the_operators_configuration_file(text in text()) {
        let variables = json!([{"name": "A", "value": text}]);
        let objects = rendered(&json!({"configuration": {"enabled": true, "defaultContainerEnvs": variables}}), "-s templates/configmap.yaml");
        let file: Value = serde_yaml::from_str(objects[0]["data"]["config.yaml"].as_str().unwrap()).unwrap();
        prop_assert_eq!(&file["defaultContainerEnvs"], &variables);
    }

    #[test]
    fn one_layer_equals_the_same_values_split_in_two(settings in subsequence(SETTINGS.to_vec(), 0..=10), split in any::<u16>()) {
        let project = Project::with("whole.json", values_of(&settings));
        for (name, side) in [("lower.json", 0), ("upper.json", 1)] {
            project.write(name, values_of(settings.iter().enumerate().filter(|(bit, _)| (split >> bit) & 1 == side).map(|(_, setting)| setting)));
        }
        prop_assert_eq!(project.run("render whole.json").success().out, project.run("render lower.json -f upper.json").success().out);
    }

    #[test]
    fn a_fix_changes_no_byte_outside_its_edits_and_keeps_the_render(
        lines in subsequence(FIXABLE.to_vec(), 1..=8),
        indent in select(vec![" ", "  ", "    "]),
        comment in select(vec!["", "  # naïve: [1", "   "]),
        line_end in select(vec!["\n", "\r\n", "\r"]),
        is_utf16 in any::<bool>(),
    ) {
        let file = |is_fixed: bool| {
            let (mut text, mut section) = ("\u{feff}# sizes\n".to_owned(), "");
            for &(key, before, after) in &lines {
                if std::mem::replace(&mut section, key) != key {
                    text += &format!("\n{key}:{comment}\n");
                }
                let (first, added) = if is_fixed { after.split_once('\n').unwrap_or((after, "")) } else { (before, "") };
                text += &format!("{indent}{first}{comment}\n");
                text.extend(added.lines().map(|line| format!("{indent}{line}\n")));
            }
            let text = text.replace('\n', line_end);
            if is_utf16 { text.encode_utf16().flat_map(u16::to_le_bytes).collect() } else { text.into_bytes() }
        };
        let project = Project::with("values.yaml", file(false));
        let meant = project.run("render values.yaml --no-check").success().out;
        prop_assert!(project.run("check values.yaml --fix").out.matches("fixed[").count() >= lines.len());
        prop_assert_eq!(std::fs::read(project.path("values.yaml")).unwrap(), file(true));
        prop_assert_eq!(project.run("render values.yaml --no-check --deployed-by helm").success().out, meant);
        prop_assert!(!project.run("check values.yaml --fix").out.contains("fixed["));
    }
}
