use super::{Decoder, Step, Visit};
use crate::issue::Segment;
use crate::shape::{JsonTypes, NodeKind, Shape};

impl Decoder<'_> {
    /// Visits each item of the array here, then checks the count and uniqueness.
    pub(crate) fn array(&mut self, shape: &Shape, visit: Visit<'_>) -> Step {
        let NodeKind::Array(array) = shape.kind() else {
            return Err(self.misfit());
        };
        if self.peek()? != JsonTypes::ARRAY {
            return self.mismatch(shape, &mut |inner| inner.array(shape, visit));
        }
        let (start, mends, mut result) = (self.at, self.log.tally.mends, Ok(()));
        let count = self.in_array(|this, items| {
            let mut index = 0;
            while this.next_item(items)? {
                let logged = this.log.len();
                // A tuple has no shape for items past its end; the count refuses them.
                let is_surplus = index >= array.length.max && array.items.is_any();
                let item = if is_surplus {
                    this.skip()
                } else {
                    visit(this, index, array.item(index))
                };
                this.log.within(logged, || Segment::Index(index));
                this.carry_on(item, &mut result)?;
                index += 1;
            }
            Ok(index)
        })?;
        if !array.length.contains(count) {
            result = Err(self.wrong_length(shape, count < array.length.min, count, "item"));
        }
        if array.unique && count > 1 && !self.halted {
            result = self
                .check_unique(shape, array, start, mends != self.log.tally.mends)
                .and(result);
        }
        result
    }
}
