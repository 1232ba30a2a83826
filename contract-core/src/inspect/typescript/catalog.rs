//! Tools as TypeScript functions.

use std::collections::HashSet;

use serde_json::json;

use crate::inspect::typescript::{
    TypeWriter, claim_name, comment, comment_text, identifier, literal,
};
use crate::shape::NodeKind;
use crate::tools::catalog::{Catalog, Definition};

impl Catalog {
    /// TypeScript declarations: each named type once, and a function for each tool.
    pub fn to_typescript(&self, namespace: Option<&str>) -> String {
        let Some(namespace) = namespace else {
            return self.declarations("export declare function");
        };
        let indent = |line: &str| match line {
            "" => "\n".to_owned(),
            _ => format!("  {line}\n"),
        };
        let body = self
            .declarations("export function")
            .lines()
            .map(indent)
            .collect::<String>();
        format!(
            "export declare namespace {} {{\n{body}}}\n",
            identifier(namespace)
        )
    }

    fn declarations(&self, keyword: &str) -> String {
        let mut writer = TypeWriter::default();
        let names = function_names(self.iter());
        let functions = self
            .iter()
            .zip(names)
            .map(|(tool, name)| {
                let mut lines = tool
                    .description()
                    .lines()
                    .map(comment_text)
                    .collect::<Vec<_>>();
                if name != tool.name() {
                    lines.push(format!("@tool {}", literal(&tool.name().into())));
                }
                let signature = signature(&mut writer, tool);
                format!("{}{keyword} {name}{signature};\n", comment(&lines, ""))
            })
            .collect::<Vec<_>>();
        [writer.finish(), functions].concat().join("\n")
    }
}

/// An identifier for each tool. One whose name is an identifier keeps it, whatever the others get.
pub(super) fn function_names<'t>(
    tools: impl Iterator<Item = &'t Definition> + Clone,
) -> Vec<String> {
    let is_kept = |name: &&str| identifier(name) == *name;
    let names = tools.map(Definition::name);
    let mut taken: HashSet<_> = names.clone().filter(is_kept).map(str::to_owned).collect();
    let name_for = |name: &str| {
        if is_kept(&name) {
            name.to_owned()
        } else {
            claim_name(&mut taken, name)
        }
    };
    names.map(name_for).collect()
}

fn signature(writer: &mut TypeWriter, tool: &Definition) -> String {
    let mark = if tool.input().accepts(&json!({})) {
        "?"
    } else {
        ""
    };
    let input = writer.type_of(tool.input(), "");
    let output = match tool.output() {
        Some(output) if matches!(output.kind(), NodeKind::Void) => "void".into(),
        Some(output) => writer.type_of(output, ""),
        None => "unknown".into(),
    };
    format!("(args{mark}: {input}): Promise<{output}>")
}
