//! A pattern in the plainest syntax, for grammars.
