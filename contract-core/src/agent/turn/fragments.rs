//! Tells which call a fragment belongs to, in a stream that has no event for a call's start or end.
//!
//! A fragment is one entry of a Chat Completions chunk's `tool_calls`. Its index should name its
//! call. But some servers give every call the same index, some change the id with each fragment,
//! and some send the name again or in pieces.

use super::pieces::is_blank_or_empty;
use super::{CallDraft, CallHeader, KnownTools};

/// How a fragment relates to the latest call at its index.
#[derive(Debug, PartialEq)]
pub(super) enum FragmentRelation {
    SameCall,
    /// The fragment has nothing but a new id, which may be the next call's or this call's.
    OnlyAnId,
    NextCall,
    /// The fragment starts another call, unless the latest call was only this call's opening.
    NextOrSameCall,
}

use FragmentRelation::{NextCall, NextOrSameCall, OnlyAnId, SameCall};

/// What a fragment and the latest call at its index show.
struct FragmentClues {
    has_new_id: bool,
    opens_an_object: bool,
    /// The call has whole arguments, other than `{}`.
    call_is_complete: bool,
}

pub(super) fn relate(
    call: &CallDraft,
    header: &CallHeader<'_>,
    text: &str,
    tools: &KnownTools<'_>,
) -> FragmentRelation {
    let has_same_id = header.id.is_some() && header.id == call.id.as_deref();
    if has_same_id || call.name.text().is_empty() {
        return SameCall;
    }
    let id = header.id.or(call.next_id.as_deref());
    let has_new_id = matches!((id, &call.id), (Some(new), Some(known)) if new != known);
    if !has_new_id && header.name.is_none() {
        return SameCall;
    }
    let clues = FragmentClues {
        has_new_id,
        opens_an_object: text.trim_start().starts_with('{'),
        call_is_complete: call.arguments.is_whole() && !is_blank_or_empty(call.arguments.text()),
    };
    let is_in_mid_arguments = !clues.opens_an_object && !text.trim().is_empty();
    match header.name {
        None if text.is_empty() => OnlyAnId,
        None if clues.opens_an_object && clues.call_is_complete => NextCall,
        None => SameCall,
        Some(name) if is_in_mid_arguments && (name == call.name.last() || !has_new_id) => SameCall,
        Some(name) if name == call.name.last() || name == call.name.text() => {
            with_the_same_name(call, &clues)
        }
        Some(name) => with_another_name(call, name, &clues, tools),
    }
}

fn with_the_same_name(call: &CallDraft, clues: &FragmentClues) -> FragmentRelation {
    let sent = call.arguments.text();
    match (clues.has_new_id, is_blank_or_empty(sent)) {
        (true, _) if sent.is_empty() && clues.opens_an_object => NextOrSameCall,
        (true, true) => NextCall,
        (_, false) if clues.call_is_complete => NextCall,
        _ => SameCall,
    }
}

fn with_another_name(
    call: &CallDraft,
    name: &str,
    clues: &FragmentClues,
    tools: &KnownTools<'_>,
) -> FragmentRelation {
    if clues.call_is_complete && (clues.opens_an_object || clues.has_new_id) {
        return NextCall;
    }
    // A longer name that starts with the last piece may be all of the name so far.
    let is_cumulative = name.starts_with(call.name.last());
    let may_be_a_piece = tools.any_starts_with(&format!("{}{name}", call.name.text()))
        || (is_cumulative && !tools.has(call.name.last()));
    match (tools.has(name), clues.has_new_id) {
        (true, true) => NextCall,
        _ if may_be_a_piece => SameCall,
        (true, false) if !is_cumulative => NextCall,
        (false, true) => NextOrSameCall,
        (_, false) => SameCall,
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::shape::Shape;
    use crate::tools::catalog::{Catalog, Definition};

    const ONE: &str = r#"{"n":1}"#;

    /// Relates a fragment to a call of `prune` that has the id "a" and the arguments `sent`.
    fn relation(sent: &str, [id, name, text]: [&str; 3]) -> FragmentRelation {
        let mut catalog = Catalog::new();
        for name in ["prune", "prune_preview", "list"] {
            let input = Shape::map(Shape::unknown());
            catalog.add(Definition::new(name, "", input)).unwrap();
        }
        let mut call = CallDraft {
            id: Some("a".into()),
            ..CallDraft::default()
        };
        call.name.push("prune");
        call.arguments.push(sent);
        let tools = KnownTools {
            catalog: Some(&catalog),
            ..KnownTools::default()
        };
        relate(
            &call,
            &CallHeader::new(&json!(id), &json!(name)),
            text,
            &tools,
        )
    }

    #[test]
    fn the_same_id_or_none_continues_the_call() {
        assert_eq!(relation(ONE, ["a", "list", ONE]), SameCall);
        assert_eq!(relation(ONE, ["", "", ONE]), SameCall);
    }

    #[test]
    fn a_new_id_starts_a_call_only_after_whole_arguments() {
        assert_eq!(relation(ONE, ["b", "prune", ""]), NextCall);
        assert_eq!(relation(ONE, ["b", "", ONE]), NextCall);
        assert_eq!(relation(r#"{"n""#, ["b", "prune", ":1}"]), SameCall);
        assert_eq!(relation(ONE, ["b", "", ""]), OnlyAnId);
        assert_eq!(relation("", ["b", "prune", ONE]), NextOrSameCall);
    }

    #[test]
    fn the_known_tools_tell_a_piece_of_a_name_from_another_name() {
        assert_eq!(relation("", ["b", "_preview", ""]), SameCall);
        assert_eq!(relation("", ["", "prune_preview", ""]), SameCall);
        assert_eq!(relation("", ["", "list", ""]), NextCall);
        assert_eq!(relation("", ["b", "_later", ""]), NextOrSameCall);
    }
}
