//! Tells which call a fragment belongs to, where a stream has no event for a call's start or end.
//!
//! An index should say it, but some servers give every call the same one, some change the id with
//! each fragment, and some send the name again or in pieces.

use super::pieces::says_nothing;
use super::{CallDraft, CallHeader, KnownTools};

/// What a fragment is to the call that came last at its index.
pub(super) enum Relation {
    Continues,
    /// Its id may be the next call's, or only another one for this call.
    MayAnnounce,
    Follows,
    /// It is another call, unless the one before it was only its opening.
    FollowsOrContinues,
}

pub(super) fn relate(
    call: &CallDraft,
    head: &CallHeader<'_>,
    text: &str,
    names: &KnownTools<'_>,
) -> Relation {
    let id = head.id.or(call.next_id.as_deref());
    let has_own_id = matches!((id, &call.id), (Some(new), Some(known)) if new != known);
    let has_same_id = head.id.is_some() && head.id == call.id.as_deref();
    if has_same_id || call.name.text().is_empty() {
        return Relation::Continues;
    }
    let (sent, opens) = (call.arguments.text(), text.trim_start().starts_with('{'));
    let Some(name) = head.name else {
        return match has_own_id {
            true if text.is_empty() => Relation::MayAnnounce,
            true if opens && call.arguments.is_whole() && !says_nothing(sent) => Relation::Follows,
            _ => Relation::Continues,
        };
    };
    let known = call.name.last();
    if !opens && !text.trim().is_empty() && (name == known || !has_own_id) {
        return Relation::Continues;
    }
    if name == known || name == call.name.text() {
        return match (has_own_id, says_nothing(sent)) {
            (true, _) if sent.is_empty() && opens => Relation::FollowsOrContinues,
            (true, true) => Relation::Follows,
            (false, true) => Relation::Continues,
            _ if !call.arguments.is_whole() => Relation::Continues,
            _ => Relation::Follows,
        };
    }
    let is_after_whole = call.arguments.is_whole() && !says_nothing(sent);
    if is_after_whole && (opens || has_own_id) {
        return Relation::Follows;
    }
    let may_be_piece = names.one_starts_with(&format!("{}{name}", call.name.text()))
        || (name.starts_with(known) && !names.has(known));
    match (may_be_piece, names.has(name), has_own_id) {
        (true, true, true) => Relation::Follows,
        (true, ..) | (false, false, false) => Relation::Continues,
        // A longer name that starts with the first may be all of the name so far.
        (false, true, false) if name.starts_with(known) => Relation::Continues,
        (false, true, _) => Relation::Follows,
        (false, false, true) => Relation::FollowsOrContinues,
    }
}
