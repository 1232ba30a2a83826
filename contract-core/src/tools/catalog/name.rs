//! The name under which a tool is listed when a provider refuses the tool's own.

use contract_text::spelling::is_portable_tool_name;

/// A name that every provider takes. It depends on `name` alone, so it is stable; the checksum
/// keeps `a.b` and `a:b` apart.
pub(crate) fn portable_name(name: &str) -> String {
    if is_portable_tool_name(name) {
        return name.to_owned();
    }
    let checksum = name.bytes().fold(0x811c_9dc5_u32, |sum, byte| {
        (sum ^ u32::from(byte)).wrapping_mul(0x0100_0193)
    });
    let mut stem = name.replace(|c: char| !c.is_ascii_alphanumeric() && c != '-', "_");
    if !stem.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_') {
        stem.insert(0, '_');
    }
    stem.truncate(57);
    format!("{stem}_{:06x}", checksum >> 8)
}
