//! The error of every step of decoding. The issues themselves are in the log.

/// Proof that an issue has been recorded. Only a [`Decoder`](crate::Decoder) makes one.
///
/// It is the error of a hand-written [`Contract`](crate::Contract), whose page has an example.
#[derive(Debug)]
pub struct Rejected(pub(crate) ());

pub(crate) type ReadResult = Result<(), Rejected>;
pub(crate) const REJECTED: Rejected = Rejected(());
