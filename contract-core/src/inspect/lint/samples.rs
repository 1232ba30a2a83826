//! Examples and defaults that break their own contract.

use crate::tools::catalog::Definition;
use crate::tools::finding::{Finding, Severity};
use crate::tools::samples::for_each_broken_sample;

pub(crate) fn broken_samples(tool: &Definition) -> Vec<Finding> {
    let mut findings = Vec::new();
    for shape in [tool.input()].into_iter().chain(tool.output()) {
        for_each_broken_sample(shape, &mut |path, message| {
            findings.push(Finding::new(tool.name(), &path, Severity::Warning, message));
        });
    }
    findings
}
