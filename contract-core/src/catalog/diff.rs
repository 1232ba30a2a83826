//! What changed between two catalogs, tool by tool.
