# The upgrade steps of CHANGELOG.md that the released snippets need, as edits of their text.
