//! Image references: `[registry/]path[:tag][@digest]`.

pub struct Reference<'a> {
    pub repository: &'a str,
    pub tag: Option<&'a str>,
    pub digest: Option<&'a str>,
}

#[derive(Debug, PartialEq)]
pub struct BadImage {
    pub cause: &'static str,
    /// As opposed to the tag or the digest.
    pub is_in_repository: bool,
}

impl<'a> Reference<'a> {
    pub fn of(image: &'a str) -> Self {
        let (named, digest) = image.split_once('@').map_or((image, None), |(n, d)| (n, Some(d)));
        match named.rsplit_once(':') {
            Some((repository, tag)) if !tag.contains('/') => {
                Self { repository, tag: Some(tag), digest }
            }
            _ => Self { repository: named, tag: None, digest },
        }
    }

    /// Why the kubelet cannot parse it.
    pub fn fault(&self) -> Option<BadImage> {
        let made_of = |text: &str, others: &str| {
            !text.is_empty()
                && text.chars().all(|c| c.is_ascii_alphanumeric() || others.contains(c))
        };
        let is_host = |part: &str| {
            let named =
                part.contains(['.', ':']) || part.contains(|c: char| c.is_ascii_uppercase());
            named && made_of(part, ".-:[]")
        };
        let path = match self.repository.split_once('/') {
            Some((first, rest)) if is_host(first) => rest,
            _ => self.repository,
        };
        let is_component = |part: &str| {
            let edge = |c: char| c.is_ascii_alphanumeric();
            made_of(part, "._-") && part.starts_with(edge) && part.ends_with(edge)
        };
        let is_tag =
            |tag: &str| made_of(tag, "._-") && tag.len() <= 128 && !tag.starts_with(['.', '-']);
        let is_digest = |digest: &str| {
            let hex = digest.split_once(':').map_or("", |(_, hex)| hex);
            hex.len() >= 32 && hex.chars().all(|c| c.is_ascii_hexdigit())
        };
        let (is_in_repository, cause) = if self.repository.is_empty() {
            (true, "it has no repository")
        } else if path.contains(':') {
            (true, "its repository already ends in a tag")
        } else if !path.split('/').all(is_component) {
            (true, "a repository has only letters, digits and . _ - between its slashes")
        } else if path.contains(|c: char| c.is_ascii_uppercase()) {
            (true, "a repository is written in lower case")
        } else if self.tag == Some("") {
            (false, "its tag is empty")
        } else if !self.tag.is_none_or(is_tag) {
            (false, "a tag has only letters, digits and . _ -")
        } else if !self.digest.is_none_or(is_digest) {
            (false, "its digest is not sha256: and hexadecimal digits")
        } else {
            return None;
        };
        Some(BadImage { cause, is_in_repository })
    }
}

pub fn default_pull_policy(image: &str) -> &'static str {
    let reference = Reference::of(image);
    let floats = reference.tag.map_or(reference.digest.is_none(), |tag| tag == "latest");
    if floats && reference.fault().is_none() { "Always" } else { "IfNotPresent" }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn references_that_the_kubelet_takes() {
        let digest = format!("ray:2.52.0@sha256:{}", "a".repeat(64));
        for image in ["busybox", "localhost:5000/ml/ray_gpu:2.52.0-py311", &digest] {
            assert_eq!(Reference::of(image).fault(), None, "{image}");
        }
    }

    #[test]
    fn references_that_it_refuses() {
        for image in [":1", "ray:", "ml/Ray:1", "ray:1:2", "<registry>/ray:1", "ray:1+cpu", "ray@1"]
        {
            assert!(Reference::of(image).fault().is_some(), "{image}");
        }
    }

    #[test]
    fn only_a_floating_tag_is_always_pulled() {
        assert_eq!(default_pull_policy("registry:5000/ray"), "Always");
        assert_eq!(default_pull_policy("ray:latest"), "Always");
        assert_eq!(default_pull_policy("ray:latest-gpu"), "IfNotPresent");
    }
}
