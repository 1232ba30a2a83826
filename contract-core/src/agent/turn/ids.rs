//! Gives each call of a turn an id of its own, so that calls and results match one to one.

use std::collections::HashSet;

use super::ToolCall;
use super::checksum::Checksum;
use crate::agent::provider::SentArguments;

/// Replaces each id that an earlier call of the turn has, and each missing id if `needs_ids`.
///
/// A new id depends on nothing but the turn, so that reading a response twice gives the same ids.
/// `salt` is whatever else tells this turn from an earlier one with the same calls.
pub(super) fn make_ids_unique(calls: &mut [ToolCall], needs_ids: bool, salt: Checksum) {
    let mut taken = HashSet::new();
    let lacks_one = |call: &ToolCall| {
        call.id
            .as_ref()
            .map_or(needs_ids, |id| !taken.insert(id.clone()))
    };
    let lacking = calls.iter().map(lacks_one).collect::<Vec<_>>();
    for (position, call) in calls
        .iter_mut()
        .enumerate()
        .filter(|(position, _)| lacking[*position])
    {
        let mut sum = salt.with(&position.to_string()).with(&call.name);
        sum = match &call.sent {
            SentArguments::Text(text) => sum.with(text),
            SentArguments::Value(value) => sum.with(&value.to_string()),
        };
        while !taken.insert(id_from(sum)) {
            sum = sum.with("again");
        }
        call.id = Some(id_from(sum));
    }
}

/// Nine letters and digits, which is the only form that Mistral's models take.
fn id_from(sum: Checksum) -> String {
    let digit = |place| char::from_digit((sum.value() / 36_u64.pow(place) % 36) as u32, 36);
    (0..9).filter_map(digit).collect()
}
