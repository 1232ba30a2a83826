//! Names that no other turn or call has, in this process or any other.

use std::hash::{BuildHasher, RandomState};
use std::time::SystemTime;

use super::Checksum;

/// 128 random bits, in hexadecimal.
pub(crate) fn random_id() -> String {
    // std draws a hasher's keys from the system. The time tells apart processes that were restored
    // from one snapshot; asking for it panics in a browser.
    let keys = RandomState::new();
    let now = (!cfg!(target_family = "wasm")).then(SystemTime::now);
    let [high, low] = [0, 1].map(|half| keys.hash_one((half, now)));
    format!("{high:016x}{low:016x}")
}

/// Tells a turn from an equal one. It is no part of what the turn says, so all ids are equal.
#[derive(Clone, Debug)]
pub(super) struct TurnId(pub String);

impl TurnId {
    /// Changes the id, in a way that depends only on itself and on `cause`.
    pub fn renew(&mut self, cause: usize) {
        let sum = Checksum::EMPTY.with(&self.0).with(&cause.to_string());
        self.0 = format!("{:016x}{:016x}", sum.value(), sum.with(&self.0).value());
    }
}

impl Default for TurnId {
    fn default() -> Self {
        Self(random_id())
    }
}

impl PartialEq for TurnId {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}
