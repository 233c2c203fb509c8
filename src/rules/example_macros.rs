//! The lines that the examples of hand-written objects have in common.

/// An example of one kind: the failing and the mended start of its `spec`, and the rest of both.
macro_rules! manifest {
    ($kind:literal, $failing:expr, $fixed:expr $(, $rest:expr)? $(,)?) => {
        Example::of(
            manifest!(@ $kind, $failing $(, $rest)?),
            manifest!(@ $kind, $fixed $(, $rest)?),
        )
        .in_file("ray.yaml", "check ray.yaml")
    };
    (@ $kind:literal, $($spec:expr),+) => {
        concat!("apiVersion: ray.io/v1\nkind: ", $kind, "\nmetadata: {name: demo}\nspec:", $($spec,)+ "\n")
    };
}

/// The smallest head: of a RayCluster, or under the field that holds another kind's cluster.
macro_rules! head {
    () => {
        "
  headGroupSpec:
    template:
      spec:
        containers: [{name: ray, image: rayproject/ray:2.56.0}]"
    };
    ($field:literal) => {
        concat!(
            "\n  ",
            $field,
            ":
    headGroupSpec:
      template:
        spec:
          containers: [{name: ray, image: rayproject/ray:2.56.0}]"
        )
    };
}

pub(super) use {head, manifest};
