//! From bytes to text and back. A byte-order mark says how; without one, it is UTF-8.

use std::path::PathBuf;

use encoding_rs::{UTF_8, UTF_16BE, UTF_16LE};

use super::{MAX_FILE_BYTES, Text, Undecodable};
use crate::finding::{Encoding, Source};

const MARK: char = '\u{feff}';

pub(super) fn decode(name: String, path: Option<PathBuf>, bytes: Vec<u8>) -> Text {
    let source = |text| Source::new(name, path, text, marked(&bytes));
    if bytes.len() > MAX_FILE_BYTES {
        return Err(Undecodable::TooLarge(source(String::new()).span(0..0)));
    }
    let (text, _, is_damaged) = UTF_8.decode(&bytes);
    if text.contains('\0') {
        return Err(Undecodable::Binary(source(String::new()).span(0..0)));
    }
    match text.find(char::REPLACEMENT_CHARACTER).filter(|_| is_damaged) {
        Some(at) => Err(Undecodable::NotUnicode(
            source(text.into()).span(at..at + char::REPLACEMENT_CHARACTER.len_utf8()),
        )),
        None => Ok(source(text.into())),
    }
}

/// So that `--fix` saves a file as it found it.
fn marked(bytes: &[u8]) -> Encoding {
    match encoding_rs::Encoding::for_bom(bytes) {
        None => Encoding::Utf8,
        Some((named, _)) if named == UTF_16LE => Encoding::Utf16Le,
        Some((named, _)) if named == UTF_16BE => Encoding::Utf16Be,
        Some(_) => Encoding::Utf8WithMark,
    }
}

pub fn encode(text: &str, encoding: Encoding) -> Vec<u8> {
    let marked = || format!("{MARK}{text}");
    match encoding {
        Encoding::Utf8 => text.into(),
        Encoding::Utf8WithMark => marked().into(),
        Encoding::Utf16Le => marked().encode_utf16().flat_map(u16::to_le_bytes).collect(),
        Encoding::Utf16Be => marked().encode_utf16().flat_map(u16::to_be_bytes).collect(),
    }
}
