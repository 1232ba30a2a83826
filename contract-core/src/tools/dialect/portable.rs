//! The schemas that the strictest common clients take. An MCP client passes a tool's schema on to
//! its model's API, so each provider's refusals count.

use super::{anthropic, openai};
use crate::export::{Recursion, Subset};

/// The portable part of `subset`.
pub(crate) fn portable(subset: &Subset) -> Subset {
    Subset {
        spell_pattern: openai::LOOSE.spell_pattern,
        accepts_key: anthropic::STRICT.accepts_key,
        // Gemini refuses an empty member of an enum.
        accepts_member: |text| !text.is_empty(),
        recursion: Recursion::None,
        root_combinators: false,
        needs_items: true,
        is_portable: true,
        ..*subset
    }
}
