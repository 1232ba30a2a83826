//! Bytes, which JSON carries as base64 text.

use std::ops::{Deref, DerefMut};

use base64::Engine;
use base64::alphabet::STANDARD;
use base64::engine::general_purpose::{GeneralPurpose, PAD};
use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::text::parsed_text;
use crate::shape::Shape;

/// The unused bits of the last character may be anything, as the pattern lets them be.
const ENGINE: GeneralPurpose =
    GeneralPurpose::new(&STANDARD, PAD.with_decode_allow_trailing_bits(true));
const PATTERN: &str = "^([A-Za-z0-9+/]{4})*([A-Za-z0-9+/]{2}==|[A-Za-z0-9+/]{3}=)?$";

fn is_base64(text: &str) -> bool {
    let digits = text.trim_end_matches('=');
    let is_digit = |byte: u8| byte.is_ascii_alphanumeric() || byte == b'+' || byte == b'/';
    text.len().is_multiple_of(4) && text.len() - digits.len() <= 2 && digits.bytes().all(is_digit)
}

/// Bytes that are a base64 string on the wire: RFC 4648's standard alphabet, with padding.
///
/// A `length` on such a field counts characters of the text, four for every three bytes.
///
/// ```
/// use contract_core::{Base64, Contract};
///
/// assert_eq!(Base64::from_json(r#""dGVh""#)?.0, b"tea");
/// assert!(Base64::from_json(r#""tea?""#).is_err());
/// # Ok::<(), contract_core::Invalid>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Base64(pub Vec<u8>);

parsed_text!(
    Base64,
    Shape::string()
        .describe("Bytes in base64.")
        .with_built_in_pattern(PATTERN, is_base64)
        .edit(|node| node.notes.encoding = Some("base64".into())),
    |text| ENGINE.decode(text).ok().map(Base64),
    |bytes| ENGINE.encode(bytes)
);

impl Serialize for Base64 {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&ENGINE.encode(self))
    }
}

impl<'de> Deserialize<'de> for Base64 {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let text = String::deserialize(deserializer)?;
        ENGINE.decode(text).map(Self).map_err(D::Error::custom)
    }
}

impl From<Vec<u8>> for Base64 {
    fn from(bytes: Vec<u8>) -> Self {
        Self(bytes)
    }
}

impl AsRef<[u8]> for Base64 {
    fn as_ref(&self) -> &[u8] {
        &self.0
    }
}

impl Deref for Base64 {
    type Target = Vec<u8>;

    fn deref(&self) -> &Vec<u8> {
        &self.0
    }
}

impl DerefMut for Base64 {
    fn deref_mut(&mut self) -> &mut Vec<u8> {
        &mut self.0
    }
}
