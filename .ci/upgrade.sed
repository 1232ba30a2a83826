# The upgrade steps of CHANGELOG.md that the released snippets need, as edits of their text.
s/\.advance\((&\(\), &mut pending, &Call::new\(\))\)\.await/.advance_saving(\1, |_| async { std::io::Result::Ok(()) }).await?/
