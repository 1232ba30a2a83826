//! The methods of `Toolset` that read and answer a model's turn.

mod answer;
mod defer;
mod read;

pub use self::answer::Concurrency;
pub(crate) use self::defer::SearchTool;
pub(crate) use self::read::ReadSettings;
