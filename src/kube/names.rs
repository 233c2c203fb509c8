//! The grammars of Kubernetes' names.

#[derive(Clone, Copy)]
pub struct Grammar {
    accepts: fn(&str) -> bool,
    /// Completes "use ...".
    pub rule: &'static str,
}

impl Grammar {
    pub fn accepts(self, name: &str) -> bool {
        (self.accepts)(name)
    }
}

/// Containers, volumes and namespaces.
pub const DNS_LABEL: Grammar = Grammar {
    accepts: |name| name.len() <= 63 && is_dns_part(name),
    rule: "up to 63 lower-case letters, digits and dashes, with no dash at either end",
};

/// Services.
pub const DNS_1035_LABEL: Grammar = Grammar {
    accepts: |name| DNS_LABEL.accepts(name) && name.starts_with(|c: char| c.is_ascii_lowercase()),
    rule: "up to 63 lower-case letters, digits and dashes, with a letter first and no dash last",
};

/// Most objects.
pub const SUBDOMAIN: Grammar = Grammar {
    accepts: |name| name.len() <= 253 && name.split('.').all(is_dns_part),
    rule: "lower-case letters, digits, dashes and dots, with a letter or digit at each end",
};

pub const LABEL_VALUE: Grammar = Grammar {
    accepts: |value| value.is_empty() || is_label_part(value),
    rule: "up to 63 letters, digits and - _ . with a letter or digit at each end",
};

/// The keys of labels, and the names of resources.
pub const QUALIFIED: Grammar = Grammar {
    accepts: |name| match name.split_once('/') {
        Some((prefix, name)) => SUBDOMAIN.accepts(prefix) && is_label_part(name),
        None => is_label_part(name),
    },
    rule: "up to 63 letters, digits and - _ . after an optional prefix such as example.com/",
};

pub const ANNOTATION_KEY: Grammar =
    Grammar { accepts: |name| QUALIFIED.accepts(&name.to_lowercase()), rule: QUALIFIED.rule };

pub const PORT: Grammar = Grammar {
    accepts: |name| {
        let has_letter = name.contains(|c: char| c.is_ascii_lowercase());
        name.len() <= 15 && is_dns_part(name) && has_letter && !name.contains("--")
    },
    rule: "up to 15 lower-case letters, digits and single dashes, with at least one letter",
};

/// Older clusters are stricter; this is what none accepts.
pub const ENV: Grammar = Grammar {
    accepts: |name| !name.is_empty() && name.chars().all(|c| matches!(c, ' '..='~') && c != '='),
    rule: "printable ASCII characters other than =",
};

/// The keys of a ConfigMap or Secret.
pub const DATA_KEY: Grammar = Grammar {
    accepts: |key| !key.is_empty() && key.len() <= 253 && key.chars().all(is_label_char),
    rule: "letters, digits and - _ .",
};

fn is_dns_part(part: &str) -> bool {
    has_plain_ends(part) && part.chars().all(|c| matches!(c, 'a'..='z' | '0'..='9' | '-'))
}

fn is_label_part(part: &str) -> bool {
    part.len() <= 63 && has_plain_ends(part) && part.chars().all(is_label_char)
}

fn is_label_char(c: char) -> bool {
    c.is_ascii_alphanumeric() || matches!(c, '-' | '_' | '.')
}

fn has_plain_ends(part: &str) -> bool {
    let plain = |c: char| c.is_ascii_alphanumeric();
    part.starts_with(plain) && part.ends_with(plain)
}

/// A resource from a device plugin, such as `nvidia.com/gpu`.
pub fn is_extended_resource(name: &str) -> bool {
    name.contains('/') && !name.contains("kubernetes.io/")
}

/// At most `length` bytes of a name.
pub fn cut(name: &str, length: usize) -> &str {
    &name[..name.floor_char_boundary(length)]
}
