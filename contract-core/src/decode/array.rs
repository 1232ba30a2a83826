use super::{Decoder, OpensContainers, ReadResult, Visit};
use crate::issue::Segment;
use crate::shape::{ArrayRules, JsonTypes, NodeKind, Shape};

impl Decoder<'_> {
    /// [`each_item`](Self::each_item), compiled once for all types.
    #[inline(never)]
    pub(crate) fn array(&mut self, shape: &Shape, visit: Visit<'_>) -> ReadResult {
        self.each_item(shape, visit)
    }

    /// Visits each item of the array here, then checks the count and uniqueness.
    #[inline]
    pub(super) fn each_item(
        &mut self,
        shape: &Shape,
        mut visit: impl FnMut(&mut Decoder<'_>, usize, &Shape) -> ReadResult,
    ) -> ReadResult {
        let NodeKind::Array(array) = shape.kind() else {
            return Err(self.shape_mismatch());
        };
        if self.reader.peek()? != JsonTypes::ARRAY {
            return self.mismatch(shape, &mut |inner| inner.array(shape, &mut visit));
        }
        let (start, repair_cost, mut result) = (self.reader.at, self.log.score.repair_cost, Ok(()));
        let count = self.in_array(|this, items| {
            let mut index = 0;
            while this.reader.next_item(items)? {
                let logged = this.log.len();
                // A tuple has no shape for items past its end; the count refuses them.
                let is_surplus = index >= array.length.max && array.items.is_any();
                let item = if is_surplus {
                    this.reader.skip()
                } else {
                    visit(this, index, array.item(index))
                };
                this.log.within(logged, || Segment::Index(index));
                this.continue_after(item, &mut result)?;
                index += 1;
            }
            Ok(index)
        })?;
        let &ArrayRules {
            length,
            unique,
            prefix: _,
            items: _,
        } = array;
        if !length.contains(count) {
            result = Err(self.wrong_length(shape, length, count, "item"));
        }
        if unique && count > 1 && !self.is_halted() {
            result = self
                .check_unique(shape, array, start, count, repair_cost)
                .and(result);
        }
        result
    }
}
