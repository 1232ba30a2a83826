//! Recognises the plainest tokens without a call into the tokenizer. None of this judges text:
//! `None` only means that the tokenizer has to look.

/// The first byte from `pos` on that is no white space, and where it is; 0 for none.
#[inline(always)]
pub(super) fn after_space(bytes: &[u8], mut pos: usize) -> (u8, usize) {
    loop {
        match bytes.get(pos) {
            Some(&byte) if byte > b' ' => return (byte, pos),
            Some(b' ' | b'\n' | b'\r' | b'\t') => pos += 1,
            _ => return (0, pos),
        }
    }
}

/// Past this length the tokenizer's vector instructions repay the call.
const SHORT: usize = 64;

/// Where a short string without escapes ends, given where its content starts.
#[inline(always)]
pub(super) fn plain_string(bytes: &[u8], start: usize) -> Option<usize> {
    const ONES: u64 = u64::MAX / 255;
    // The high bit of the first byte that is below `limit`; those of later bytes mean nothing.
    let below = |word: u64, limit: u8| word.wrapping_sub(ONES * u64::from(limit)) & !word;
    let equal = |word: u64, byte: u8| below(word ^ (ONES * u64::from(byte)), 1);
    let (mut pos, is_special) = (start, |byte: &u8| matches!(byte, b'"' | b'\\' | ..b' '));
    let end = loop {
        let rest = bytes.get(pos..).filter(|_| pos < start + SHORT)?;
        let Some(word) = rest.first_chunk().map(|chunk| u64::from_le_bytes(*chunk)) else {
            break pos + rest.iter().position(is_special)?;
        };
        let special = (equal(word, b'"') | equal(word, b'\\') | below(word, b' ')) & (ONES << 7);
        if special != 0 {
            break pos + special.trailing_zeros() as usize / 8;
        }
        pos += 8;
    };
    (bytes.get(end) == Some(&b'"')).then_some(end)
}

/// Appends the digits from `pos` on to `value`, and gives where they end. It wraps past 18 digits.
#[inline(always)]
fn digits(bytes: &[u8], mut pos: usize, value: &mut i64) -> usize {
    while let Some(digit @ b'0'..=b'9') = bytes.get(pos) {
        *value = value.wrapping_mul(10).wrapping_add(i64::from(digit - b'0'));
        pos += 1;
    }
    pos
}

/// The sign, value and end of the digits before any point, if they are few and have no leading zero.
#[inline(always)]
fn whole_part(bytes: &[u8]) -> Option<(bool, i64, usize)> {
    let (start, mut value) = (usize::from(bytes.first() == Some(&b'-')), 0);
    let end = digits(bytes, start, &mut value);
    let is_plain =
        end == start + 1 || ((start + 2..=start + 18).contains(&end) && bytes[start] != b'0');
    is_plain.then_some((start == 1, value, end))
}

/// An integer of up to 18 digits at the start of `bytes`, and its length.
#[inline(always)]
pub(in crate::decode) fn plain_integer(bytes: &[u8]) -> Option<(i64, usize)> {
    let (negative, value, end) = whole_part(bytes)?;
    (!matches!(bytes.get(end), Some(b'.' | b'e' | b'E')))
        .then_some((if negative { -value } else { value }, end))
}

/// A number of up to 15 digits without an exponent, and its length. Its digits and its power of
/// ten are both exact as floats, so one division rounds correctly.
#[inline(always)]
pub(in crate::decode) fn plain_float(bytes: &[u8]) -> Option<(f64, usize)> {
    const TENS: [f64; 14] = [
        1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13,
    ];
    let (negative, mut value, point) = whole_part(bytes)?;
    let (end, decimals) = match bytes.get(point) {
        Some(b'.') => Some(digits(bytes, point + 1, &mut value))
            .filter(|end| *end > point + 1)
            .map(|end| (end, end - point - 1))?,
        _ => (point, 0),
    };
    let magnitude = value as f64 / TENS.get(decimals)?;
    (end <= 15 && !matches!(bytes.get(end), Some(b'e' | b'E')))
        .then_some((if negative { -magnitude } else { magnitude }, end))
}
