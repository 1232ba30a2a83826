//! Running `validate` functions.

use crate::Violation;
use crate::decode::Audit;

/// A function of another signature does not convert to this, and rustc then shows both signatures.
pub type ValidateFn<'a, T, R> = fn(&'a T) -> R;

/// What a `validate` function returns.
#[diagnostic::on_unimplemented(
    message = "a `validate` function cannot return `{Self}`",
    label = "this function",
    note = "return `Result<(), E>`, where `E` is `&str`, `String`, a `Violation` or a `Vec` of them"
)]
pub trait Verdict {
    /// # Errors
    /// What the function has against the value.
    fn of(returned: Self) -> Result<(), Violation>;
}

#[diagnostic::do_not_recommend]
impl<E: Into<Violation>> Verdict for Result<(), E> {
    fn of(returned: Self) -> Result<(), Violation> {
        returned.map_err(Into::into)
    }
}

/// Whether the `validate` functions that `visit` runs on a default all take it.
pub fn is_valid_default(visit: &dyn Fn(&mut Audit)) -> bool {
    let mut audit = Audit::of_input();
    visit(&mut audit);
    audit.into_violation().is_ok()
}
