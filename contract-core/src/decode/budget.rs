//! What one decode may spend beyond reading its input once.

use contract_text::spelling::Speller;

use super::Options;
use crate::issue::{Code, Issue};

/// Bytes that may be read again whatever the size of the input.
const FREE_REREADING: usize = 1 << 20;
/// What going back costs even over nothing, so that an empty trial is not free.
const BYTES_PER_REWIND: usize = 4;
/// Comparing a key with this many names costs about as much as reading its entry.
const FREE_COMPARISONS: usize = 16;

#[derive(Clone, Copy)]
pub(super) struct Budget {
    /// Bytes that may still be read a second time.
    rereading: usize,
    /// Unions, links and assertions that may still be opened: they use stack without using input.
    nesting: usize,
    /// All did-you-means share one.
    pub speller: Speller,
}

/// The part of the budget that ran out.
pub(super) enum BudgetExceeded {
    Rereading,
    Nesting,
    Comparing,
}

impl Budget {
    #[inline]
    pub fn new(options: &Options, input_size: usize) -> Self {
        let rereading = input_size.saturating_mul(options.max_rereads);
        Self {
            rereading: rereading.saturating_add(FREE_REREADING),
            nesting: options.max_depth.saturating_mul(3).saturating_add(17),
            speller: Speller::default(),
        }
    }

    #[inline]
    pub fn reread(&mut self, bytes: usize) -> Result<(), BudgetExceeded> {
        let left = self.rereading.checked_sub(bytes + BYTES_PER_REWIND);
        self.rereading = left.ok_or(BudgetExceeded::Rereading)?;
        Ok(())
    }

    /// Pays for comparing an unknown key with `count` declared ones, as for a byte each.
    pub fn compare_names(&mut self, count: usize) -> Result<(), BudgetExceeded> {
        if count <= FREE_COMPARISONS {
            return Ok(());
        }
        self.reread(count).map_err(|_| BudgetExceeded::Comparing)
    }

    #[inline]
    pub fn nest(&mut self) -> Result<(), BudgetExceeded> {
        self.nesting = self.nesting.checked_sub(1).ok_or(BudgetExceeded::Nesting)?;
        Ok(())
    }

    #[inline]
    pub fn unnest(&mut self) {
        self.nesting += 1;
    }
}

impl From<BudgetExceeded> for Issue {
    fn from(spent: BudgetExceeded) -> Self {
        let expected = match spent {
            BudgetExceeded::Rereading => {
                "a value whose alternatives can be told apart within the work budget"
            }
            BudgetExceeded::Comparing => "fewer unknown keys",
            BudgetExceeded::Nesting => "fewer nested alternatives and references",
        };
        Self::new(Code::Limit, expected)
    }
}
