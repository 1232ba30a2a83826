//! Where open objects have met keys that they do not declare.

use contract_text::spelling::with_key_form;

/// All depths from this one on share a bit, which stays set.
const DEEPEST: usize = 63;

/// Tells an enclosing object or union whether a closer look at the input is worth while.
///
/// It is never rolled back: a false alarm costs that look, and changes no verdict.
#[derive(Clone, Copy, Default)]
pub(super) struct Strays {
    pub count: usize,
    /// One bit for each depth with a key that the parent object has yet to ask about.
    depths: u64,
    /// A Bloom filter of those keys, without their case and separators.
    names: u64,
}

impl Strays {
    pub fn note(&mut self, depth: usize, key: &str) {
        self.count += 1;
        // The outermost object has no parent to ask.
        if depth == 1 {
            return;
        }
        if self.depths == 0 {
            self.names = 0;
        }
        self.depths |= 1 << depth.min(DEEPEST);
        self.names |= name_bits(key);
    }

    #[inline]
    pub fn is_any_waiting(self) -> bool {
        self.depths != 0
    }

    /// Whether there was one at `depth` since this was last asked.
    pub fn take_at(&mut self, depth: usize) -> bool {
        let bit = 1 << depth.min(DEEPEST);
        let was_set = self.depths & bit != 0;
        if depth < DEEPEST {
            self.depths &= !bit;
        }
        was_set
    }

    /// Whether one of the keys may be `name` in some spelling.
    pub fn may_include(self, name: &str) -> bool {
        let bits = name_bits(name);
        self.names & bits == bits
    }
}

/// Two of 64 bits, chosen by the FNV-1a hash.
fn name_bits(key: &str) -> u64 {
    let step = |hash: u32, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193);
    let hash = with_key_form(key, |form| form.bytes().fold(0x811c_9dc5, step));
    1 << (hash % 64) | 1 << (hash >> 26)
}
