//! Why a file cannot be read, in its author's terms.

use std::fmt;
use std::ops::Range;

use granit_parser::{ErrorKind as Syntax, ScanError};

use super::Node;
use crate::files::Undecodable;
use crate::finding::Origin;

#[derive(Debug, Clone)]
pub struct Error {
    pub kind: ErrorKind,
    pub cause: String,
    pub help: String,
    pub origin: Origin,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ErrorKind {
    Malformed,
    /// Another tool has yet to fill it in.
    Template,
    OverLimit,
}

impl Error {
    pub fn new(cause: impl Into<String>, help: impl Into<String>, origin: Origin) -> Self {
        Self { kind: ErrorKind::Malformed, cause: cause.into(), help: help.into(), origin }
    }

    pub fn expected(wanted: &str, found: &Node) -> Self {
        let cause = format!("this should be {wanted}, and is {}", found.describe());
        Self::new(cause, format!("write {wanted} here"), found.origin.clone())
    }

    pub(super) fn limit(limit: &str, origin: Origin) -> Self {
        let cause = format!("the file is past raychart's limit of {limit}");
        let help = "check that this is the file you meant, or split it into layers";
        Self { kind: ErrorKind::OverLimit, ..Self::new(cause, help, origin) }
    }

    pub(super) fn of_syntax(error: &ScanError, origin: Origin) -> Self {
        let (cause, help) = match error.kind() {
            Syntax::RecursionLimitExceeded => return Self::limit("128 levels of nesting", origin),
            Syntax::TabNotAllowed
            | Syntax::TabInBlockIndentation
            | Syntax::TabInIndentation
            | Syntax::TabAtBlockScalarStart
            | Syntax::TabInPlainScalar => ("YAML does not allow a tab here", "indent with spaces"),
            Syntax::UnknownAnchor => (
                "this alias names no anchor above it",
                "define &name before *name, or quote text that starts with *",
            ),
            Syntax::MappingValueNotAllowed => (
                "this colon starts a key where none can be",
                "line the key up with its neighbours, or quote a value that holds \": \"",
            ),
            Syntax::ExpectedBlockMappingKey
            | Syntax::ExpectedBlockSequenceEntry
            | Syntax::InvalidIndentation
            | Syntax::BlockSequenceEntryNotAllowed => (
                "this does not fit the lines above it",
                "line it up with its neighbours, or remove what is stray",
            ),
            Syntax::SimpleKeyExpected => ("a key lacks its colon", "write key: value"),
            Syntax::UnclosedQuotedScalar => ("this quote is never closed", "add the closing quote"),
            Syntax::InvalidTrailingSingleQuotedScalar
            | Syntax::InvalidTrailingDoubleQuotedScalar => {
                ("text follows a closing quote", "put the whole value inside one pair of quotes")
            }
            Syntax::UnclosedFlowCollection { .. } => {
                ("this bracket is never closed", "add the closing bracket")
            }
            Syntax::UnknownQuotedScalarEscape => (
                "a backslash in double quotes starts an escape, and this is none",
                "double the backslash, or use single quotes",
            ),
            _ => {
                let cause = format!("this is not valid YAML: {}", error.info());
                return Self::new(cause, "quote text that holds YAML's punctuation", origin);
            }
        };
        Self::new(cause, help, origin)
    }

    /// A parser stumbles some way after the real cause. This looks for causes that it cannot name.
    pub(super) fn or_likelier_cause(
        self,
        symptom: Option<&Syntax>,
        text: &str,
        origin: impl Fn(Range<usize>) -> Origin,
    ) -> Self {
        if self.kind != ErrorKind::Malformed {
            return self;
        }
        let near = |found: &Origin| match (found.span(), self.origin.span()) {
            (Some(found), Some(error)) => found.line().abs_diff(error.line()) <= 1,
            _ => false,
        };
        let likelier = LIKELY_CAUSES.iter().find_map(|cause| {
            let mut found = lines(text).filter_map(|(start, line)| {
                let at = (cause.find)(line)?;
                Some(origin(start + at.start..start + at.end))
            });
            let origin = found.find(|found| match cause.explains {
                Explains::Anything => true,
                Explains::Nearby => near(found),
                Explains::TextAfterQuote => matches!(
                    symptom,
                    Some(
                        Syntax::InvalidTrailingSingleQuotedScalar
                            | Syntax::InvalidTrailingDoubleQuotedScalar
                    )
                ),
            })?;
            Some(Self { kind: cause.kind, ..Self::new(cause.cause, cause.help, origin) })
        });
        likelier.unwrap_or(self)
    }
}

/// The lines that are not comments, each with its offset.
fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let lines = text.split_inclusive(['\n', '\r']).scan(0, |offset, line| {
        let start = *offset;
        *offset += line.len();
        Some((start, line))
    });
    lines.filter(|(_, line)| !line.trim_start_matches([' ', '\t']).starts_with('#'))
}

struct LikelyCause {
    kind: ErrorKind,
    explains: Explains,
    find: fn(&str) -> Option<Range<usize>>,
    cause: &'static str,
    help: &'static str,
}

/// Which of the parser's errors a cause accounts for.
enum Explains {
    Anything,
    /// One on or next to its line.
    Nearby,
    TextAfterQuote,
}

const NO_BREAK_SPACE: (&str, &str) = (
    "here is a no-break space, which YAML does not take for a space",
    "retype it as an ordinary space",
);
const CURLY_QUOTE: (&str, &str) =
    ("here is a curly quote, which YAML does not take for a quote", "retype it as \" or '");

/// The cause and help, where unquoted text has taken in a character that was meant as syntax.
pub fn lookalike(text: &str) -> Option<(&'static str, &'static str)> {
    if text.starts_with('\u{a0}')
        || text.ends_with('\u{a0}')
        || [":\u{a0}", "-\u{a0}"].iter().any(|pair| text.contains(pair))
    {
        return Some(NO_BREAK_SPACE);
    }
    text.starts_with(['“', '”', '‘', '’']).then_some(CURLY_QUOTE)
}

/// For files in which such a character would only hide a key or an object.
pub fn refuse_lookalikes(document: &Node) -> Result<(), Error> {
    let mut first = None;
    document.walk(&mut |_, node| {
        let names = node.entries().iter().map(|entry| (&*entry.name, &entry.origin));
        let mut texts = names.chain(node.as_str().map(|text| (text, &node.origin)));
        let error = |(text, origin): (&str, &Origin)| {
            lookalike(text).map(|(cause, help)| Error::new(cause, help, origin.clone()))
        };
        first = first.take().or_else(|| texts.find_map(error));
    });
    first.map_or(Ok(()), Err)
}

const LIKELY_CAUSES: &[LikelyCause] = &[
    LikelyCause {
        kind: ErrorKind::Malformed,
        explains: Explains::TextAfterQuote,
        find: |line| {
            let at = line.find(['"', '\''])?;
            (line[..at].ends_with(' ') && line.matches(&line[at..=at]).count() == 1)
                .then_some(at..at + 1)
        },
        cause: "this quote is never closed",
        help: "add the closing quote",
    },
    LikelyCause {
        kind: ErrorKind::Malformed,
        explains: Explains::Anything,
        find: |line| line.starts_with("<<<<<<<").then_some(0..7),
        cause: "the file holds an unresolved merge conflict",
        help: "keep one side, and delete the marker lines",
    },
    LikelyCause {
        kind: ErrorKind::Malformed,
        explains: Explains::Anything,
        find: |line| line.starts_with('\u{a0}').then_some(0..2),
        cause: NO_BREAK_SPACE.0,
        help: NO_BREAK_SPACE.1,
    },
    LikelyCause {
        kind: ErrorKind::Malformed,
        explains: Explains::Nearby,
        find: |line| line.find('\u{feff}').map(|at| at..at + 3),
        cause: "here is an invisible byte-order mark, as joining two files leaves",
        help: "retype the start of this line",
    },
    LikelyCause {
        kind: ErrorKind::Template,
        explains: Explains::Anything,
        find: template_marker,
        cause: "this is a template that has not been filled in, not YAML yet",
        help: "have Terraform, Jinja or Go fill it in, and give raychart the result",
    },
    LikelyCause {
        kind: ErrorKind::Template,
        explains: Explains::Nearby,
        find: |line| line.find("${").map(|at| at..at + 2),
        cause: "this is a template that has not been filled in, not YAML yet",
        help: "have its variables substituted, and give raychart the result",
    },
    LikelyCause {
        kind: ErrorKind::Malformed,
        explains: Explains::Nearby,
        find: |line| line.find('\u{a0}').map(|at| at..at + 2),
        cause: NO_BREAK_SPACE.0,
        help: NO_BREAK_SPACE.1,
    },
    LikelyCause {
        kind: ErrorKind::Malformed,
        explains: Explains::Nearby,
        find: |line| line.find(['“', '”', '‘', '’']).map(|at| at..at + 3),
        cause: CURLY_QUOTE.0,
        help: CURLY_QUOTE.1,
    },
    LikelyCause {
        kind: ErrorKind::Malformed,
        explains: Explains::Nearby,
        find: |line| {
            let at = line.len() - line.trim_start_matches(' ').len();
            line[at..].starts_with('\t').then_some(at..at + 1)
        },
        cause: "YAML does not allow a tab here",
        help: "indent with spaces",
    },
];

/// A directive where a key or a value would start. One inside quotes is ordinary text.
fn template_marker(line: &str) -> Option<Range<usize>> {
    ["{{", "{%", "%{"].iter().find_map(|marker| {
        let at = line.find(marker)?;
        let before = line[..at].trim_end();
        (before.is_empty() || before.ends_with([':', '-'])).then_some(at..at + marker.len())
    })
}

impl From<&Undecodable> for Error {
    fn from(undecodable: &Undecodable) -> Self {
        let origin = |span: &crate::finding::Span| Origin::Written(span.clone());
        match undecodable {
            Undecodable::TooLarge(span) => Self::limit("16 MiB", origin(span)),
            Undecodable::NotUnicode(span) => Self::new(
                "the file's encoding is not UTF-8 or UTF-16",
                "save it as UTF-8",
                origin(span),
            ),
            Undecodable::Binary(span) => Self::new(
                "the file is binary, or its encoding is UTF-16 without a byte-order mark",
                "name a YAML or JSON file, saved as UTF-8",
                origin(span),
            ),
        }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.origin.span() {
            Some(span) => write!(f, "{span}: {}", self.cause),
            None => f.write_str(&self.cause),
        }
    }
}

impl std::error::Error for Error {}

impl From<Error> for crate::failure::Failure {
    fn from(error: Error) -> Self {
        Self::new(error.to_string()).help(error.help)
    }
}
