use crate::project::Pin;
use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    name: "unknown-release",
    summary: "A release pins a chart release that raychart does not know",
    reason: "`check` judges it by the nearest one that it knows. Unknown keys and feature gates \
        are then notes, and errors that rest on the chart's defaults are warnings, so that an \
        upgrade never blocks a commit. `render` refuses it; `snapshot` and `diff --base` pass \
        over it with a warning.",
    example: Example::of(
        "helmCharts:\n  - {name: ray-cluster, version: 9.0.0}\n",
        "helmCharts:\n  - {name: ray-cluster, version: 1.6.2}\n",
    )
    .in_file("kustomization.yaml", "check kustomization.yaml"),
    check: Check::Release(check),
};

fn check(release: &Release, out: &mut Drafts) {
    if let Some(version) = &release.version
        && let Pin::Guessed(nearest) = release.pin()
    {
        let message = format!(
            "raychart does not know {} {}, and judged it as {}",
            nearest.chart, version.text, nearest.version
        );
        out.note(
            message,
            format!("upgrade raychart, or pin a release from {}", nearest.chart.span_of_releases()),
        )
        .at_origin(&version.origin);
    }
}

/// For commands that cannot do their job on a guess.
pub fn passed_over(release: &Release, out: &mut Drafts) {
    let (chart, Some(version)) = (release.chart(), &release.version) else { return };
    let message =
        format!("passed over {}: raychart does not know {chart} {}", release.id, version.text);
    out.of(&RULE)
        .warning(
            message,
            format!("upgrade raychart, or pin a release from {}", chart.span_of_releases()),
        )
        .at_origin(&version.origin);
}
