//! Recognises the plainest tokens without a call into the tokenizer. None of this judges text:
//! `None` only means that the tokenizer has to look.

use std::ops::Range;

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

const ONES: u64 = u64::MAX / 255;

#[inline(always)]
fn word_at(bytes: &[u8], pos: usize) -> Option<u64> {
    let word = bytes.get(pos..pos.wrapping_add(8))?;
    Some(u64::from_le_bytes(word.try_into().ok()?))
}

#[inline(always)]
#[allow(
    clippy::needless_bitwise_bool,
    reason = "it leaves no branch to mispredict"
)]
fn ends_run(byte: u8) -> bool {
    (byte == b'"') | (byte == b'\\') | (byte < b' ')
}

/// How many of a word's bytes come before the first that [`ends_run`].
#[inline(always)]
fn run_in(word: u64) -> Option<usize> {
    // The high bit of the first byte that is below `limit`; those of later bytes mean nothing.
    let below = |word: u64, limit: u8| word.wrapping_sub(ONES * u64::from(limit));
    // Flipping bit 1 makes a quote 0x20, the next byte after the controls, which stay below it.
    let quote_or_control = below(word ^ (ONES * 2), 0x21);
    let backslash = below(word ^ (ONES * u64::from(b'\\')), 1);
    let ends = (quote_or_control | backslash) & !word & (ONES << 7);
    (ends != 0).then(|| ends.trailing_zeros() as usize / 8)
}

/// Where the characters that stand for themselves end, in a string from `pos` on.
#[inline(always)]
pub(super) fn plain_run(bytes: &[u8], mut pos: usize) -> usize {
    for _ in 0..4 {
        let Some(word) = word_at(bytes, pos) else {
            break;
        };
        if let Some(length) = run_in(word) {
            return pos + length;
        }
        pos += 8;
    }
    long_run(bytes, pos)
}

/// [`plain_run`], for runs as long as a line of text, which is what stands between escapes.
#[inline(always)]
fn line_run(bytes: &[u8], pos: usize) -> usize {
    let Some(line) = bytes.get(pos..).and_then(<[u8]>::first_chunk::<128>) else {
        return plain_run(bytes, pos);
    };
    for (at, word) in line.as_chunks().0.iter().enumerate() {
        if let Some(length) = run_in(u64::from_le_bytes(*word)) {
            return pos + 8 * at + length;
        }
    }
    long_run(bytes, pos + line.len())
}

#[inline(never)]
fn long_run(bytes: &[u8], mut pos: usize) -> usize {
    // With no early exit inside a block, the compiler uses vector instructions.
    let is_plain = |block: &[u8; 32]| {
        !block
            .iter()
            .fold(false, |ends, byte| ends | ends_run(*byte))
    };
    while bytes
        .get(pos..)
        .and_then(<[u8]>::first_chunk)
        .is_some_and(is_plain)
    {
        pos += 32;
    }
    while let Some(word) = word_at(bytes, pos) {
        if let Some(length) = run_in(word) {
            return pos + length;
        }
        pos += 8;
    }
    while bytes.get(pos).is_some_and(|byte| !ends_run(*byte)) {
        pos += 1;
    }
    pos
}

/// The character of the escape at `pos`, and where that ends.
#[inline(always)]
fn plain_escape(bytes: &[u8], pos: usize) -> Option<(char, usize)> {
    const HEX: [u32; 256] = {
        // Anything else makes a number that is no character.
        let (mut values, mut byte) = ([u32::MAX; 256], 0);
        while byte < 256 {
            if let Some(digit) = (byte as u8 as char).to_digit(16) {
                values[byte] = digit;
            }
            byte += 1;
        }
        values
    };
    let unit = |pos: usize| match bytes.get(pos..)? {
        [b'\\', b'u', a, b, c, d, ..] => Some(
            [a, b, c, d]
                .iter()
                .fold(0, |unit, digit| unit << 4 | HEX[usize::from(**digit)]),
        ),
        _ => None,
    };
    let character = match bytes.get(pos..)? {
        [b'\\', b'u', ..] => {
            let first = unit(pos)?;
            if let Some(character) = char::from_u32(first) {
                return Some((character, pos + 6));
            }
            let pair = [first.try_into().ok()?, unit(pos + 6)?.try_into().ok()?];
            return Some((char::decode_utf16(pair).next()?.ok()?, pos + 12));
        }
        [b'\\', b'n', ..] => '\n',
        [b'\\', b't', ..] => '\t',
        [b'\\', b'r', ..] => '\r',
        [b'\\', byte @ (b'"' | b'\\' | b'/'), ..] => char::from(*byte),
        _ => return None,
    };
    Some((character, pos + 2))
}

/// Gives `piece` each escape from `pos` on with the plain run after it, up to the closing quote,
/// whose place is returned. The tokenizer would check the UTF-8 of it all again.
#[inline(always)]
pub(super) fn escapes(
    bytes: &[u8],
    mut pos: usize,
    mut piece: impl FnMut(char, Range<usize>),
) -> Option<usize> {
    while *bytes.get(pos)? != b'"' {
        let (character, start) = plain_escape(bytes, pos)?;
        pos = if bytes.get(start) == Some(&b'\\') {
            start
        } else {
            line_run(bytes, start)
        };
        piece(character, start..pos);
    }
    Some(pos)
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

/// The value of eight digits, if that is what the word is.
#[inline(always)]
fn eight_digits(word: u64) -> Option<i64> {
    let digits = word.wrapping_sub(ONES * u64::from(b'0'));
    if (digits | digits.wrapping_add(ONES * 0x76)) & (ONES << 7) != 0 {
        return None;
    }
    // Neighbours are joined into pairs, fours and the whole.
    let pairs = (digits.wrapping_mul(10) + (digits >> 8)) & 0x00FF_00FF_00FF_00FF;
    let fours = (pairs * 100 + (pairs >> 16)) & 0x0000_FFFF_0000_FFFF;
    Some(i64::from(
        (fours.wrapping_mul(10_000) + (fours >> 32)) as u32,
    ))
}

/// A number of up to 19 digits without an exponent.
pub(in crate::decode) struct PlainFloat {
    pub value: f64,
    pub length: usize,
    pub has_point: bool,
}

#[inline(always)]
pub(in crate::decode) fn plain_float(bytes: &[u8]) -> Option<PlainFloat> {
    let (negative, mut value, point) = whole_part(bytes)?;
    let (mut end, mut decimals) = (point, 0);
    if bytes.get(point) == Some(&b'.') {
        end += 1;
        while let Some(eight) = word_at(bytes, end).and_then(eight_digits) {
            value = value.wrapping_mul(100_000_000).wrapping_add(eight);
            end += 8;
        }
        end = digits(bytes, end, &mut value);
        decimals = Some(end - point - 1).filter(|count| *count > 0)?;
    }
    if point + decimals > 19 || matches!(bytes.get(end), Some(b'e' | b'E')) {
        return None;
    }
    let sign = u64::from(negative) << 63;
    let value = f64::from_bits(quotient(value as u64, decimals)?.to_bits() | sign);
    Some(PlainFloat {
        value,
        length: end,
        has_point: decimals > 0,
    })
}

/// `digits / 10^decimals`, correctly rounded; `None` where that is too close to call.
#[inline(always)]
fn quotient(digits: u64, decimals: usize) -> Option<f64> {
    /// For each power of ten, `2^(63 + bits)` over it, rounded down, and the `bits` that fill a word.
    const INVERSES: [(u64, u32); 19] = {
        let (mut inverses, mut decimals) = ([(0, 0); 19], 0);
        while decimals < inverses.len() {
            let power = 10_u128.pow(decimals as u32);
            let bits = power.next_power_of_two().ilog2();
            inverses[decimals] = (((1 << (63 + bits)) / power) as u64, bits);
            decimals += 1;
        }
        inverses
    };
    if digits == 0 {
        return Some(0.0);
    }
    let (&(inverse, bits), shift) = (INVERSES.get(decimals)?, digits.leading_zeros());
    // The scaled quotient is between `low` and `low + 2`, so it rounds as they do if they agree.
    let low = ((u128::from(digits << shift) * u128::from(inverse)) >> 66) as i64;
    let scale = f64::from_bits(u64::from(1023 + 3 - shift - bits) << 52);
    #[allow(clippy::float_cmp, reason = "both must round to the very same double")]
    (low as f64 == (low + 2) as f64).then_some(low as f64 * scale)
}
