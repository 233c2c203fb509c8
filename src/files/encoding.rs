//! UTF-8 and UTF-16, with or without a byte-order mark.

use std::path::PathBuf;

use super::{MAX_FILE_BYTES, Text, Undecodable};
use crate::finding::{Encoding, Source};

const MARK: char = '\u{feff}';

pub(super) fn decode(name: String, path: Option<PathBuf>, bytes: Vec<u8>) -> Text {
    let encoding = detect(&bytes);
    let source = |text| Source::new(name, path, text, encoding);
    if bytes.len() > MAX_FILE_BYTES {
        return Err(Undecodable::TooLarge(source(String::new()).span(0..0)));
    }
    let (mut text, whole) = match encoding {
        Encoding::Utf16 { big_endian, .. } => from_utf16(&bytes, big_endian),
        Encoding::Utf8 | Encoding::Utf8WithMark => match String::from_utf8(bytes) {
            Ok(text) => (text, true),
            Err(error) => (String::from_utf8_lossy(error.as_bytes()).into_owned(), false),
        },
    };
    if text.starts_with(MARK) {
        text.remove(0);
    }
    if text.contains('\0') {
        return Err(Undecodable::Binary(source(String::new()).span(0..0)));
    }
    if whole {
        return Ok(source(text));
    }
    let bad = text.find(char::REPLACEMENT_CHARACTER).unwrap_or(text.len());
    let width = char::REPLACEMENT_CHARACTER.len_utf8();
    Err(Undecodable::NotUnicode(source(text).span(bad..bad + width)))
}

fn detect(bytes: &[u8]) -> Encoding {
    let utf16 = |big_endian, mark| Encoding::Utf16 { big_endian, mark };
    match bytes {
        [0xef, 0xbb, 0xbf, ..] => Encoding::Utf8WithMark,
        [0xff, 0xfe, ..] => utf16(false, true),
        [0xfe, 0xff, ..] => utf16(true, true),
        [1..=0x7f, 0, 1..=0x7f, 0, ..] => utf16(false, false),
        [0, 1..=0x7f, 0, 1..=0x7f, ..] => utf16(true, false),
        _ => Encoding::Utf8,
    }
}

/// The text, and whether every byte was part of a character.
fn from_utf16(bytes: &[u8], big_endian: bool) -> (String, bool) {
    let unit = if big_endian { u16::from_be_bytes } else { u16::from_le_bytes };
    let (pairs, odd_byte) = bytes.as_chunks();
    let units: Vec<u16> = pairs.iter().map(|&pair| unit(pair)).collect();
    match String::from_utf16(&units) {
        Ok(text) => (text, odd_byte.is_empty()),
        Err(_) => (String::from_utf16_lossy(&units), false),
    }
}

pub fn encode(text: &str, encoding: Encoding) -> Vec<u8> {
    match encoding {
        Encoding::Utf8 => text.into(),
        Encoding::Utf8WithMark => format!("{MARK}{text}").into(),
        Encoding::Utf16 { big_endian, mark } => {
            let bytes = if big_endian { u16::to_be_bytes } else { u16::to_le_bytes };
            let mark = mark.then_some(MARK as u16);
            mark.into_iter().chain(text.encode_utf16()).flat_map(bytes).collect()
        }
    }
}
