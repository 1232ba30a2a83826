//! A checksum that is the same in every release, which std's hashers do not promise.

/// 64-bit FNV-1a over a sequence of texts.
#[derive(Clone, Copy)]
pub(crate) struct Checksum(u64);

impl Checksum {
    pub const EMPTY: Self = Self(0xcbf2_9ce4_8422_2325);

    pub fn with(self, text: &str) -> Self {
        // 0xff is in no UTF-8 text, so it keeps the texts apart.
        let bytes = text.bytes().chain([0xff]);
        Self(bytes.fold(self.0, |sum, byte| {
            (sum ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3)
        }))
    }

    pub fn value(self) -> u64 {
        self.0
    }
}
