//! Generated code is clean under `clippy::pedantic`, and needs no name from the prelude. Our own
//! imports run one way, and each type name has one meaning.
#![deny(clippy::pedantic, unused_qualifications)]

#[allow(dead_code, non_camel_case_types, unused_macros)]
#[no_implicit_prelude]
mod shadowed {
    use ::contract_core::{Contract, tool, tools};

    struct Option;
    struct Some;
    struct None;
    struct Result;
    struct Ok;
    struct Err;
    struct Box;
    struct Vec;
    struct String;
    struct Default;
    struct Into;
    struct Value;
    struct Shape;
    struct Context;
    struct bool;
    struct str;
    struct usize;
    struct f64;
    mod core {}
    mod std {}
    mod serde {}
    macro_rules! panic {
        () => {};
    }

    fn odd(number: &Level) -> ::core::result::Result<(), &'static ::core::primitive::str> {
        if number.0 % 2 == 1 {
            ::core::result::Result::Ok(())
        } else {
            ::core::result::Result::Err("even")
        }
    }

    #[derive(Contract)]
    pub struct Level(#[contract(range(max = 9))] u64, #[serde(skip)] u64);

    #[derive(Contract)]
    #[contract(strict, deserialize, json_schema, example = 1)]
    pub struct Everything<T> {
        /// Text.
        #[contract(default = "a", length(min = 1), pattern = "a")]
        text: ::std::string::String,
        #[contract(validate = odd)]
        level: Level,
        #[serde(flatten)]
        choice: Choice,
        #[serde(default, skip_serializing_if = "::core::option::Option::is_none")]
        generic: ::core::option::Option<T>,
    }

    #[derive(Contract)]
    #[serde(tag = "kind")]
    enum Choice {
        Unit,
        Named { size: u8 },
    }

    /// Doubles.
    #[tool(read_only)]
    fn double(#[contract(default = 1, range(min = 1, max = 9))] number: u16) -> u16 {
        number * 2
    }

    pub struct State(pub u8);

    #[tools]
    impl State {
        /// Reads.
        #[tool]
        fn read(&self, #[args] _input: Everything<u8>) -> u8 {
            self.0
        }
    }
}

#[test]
fn shadowed_names_change_nothing() {
    let tools = shadowed::State::toolset();
    let outcome = pollster::block_on(tools.call(
        &shadowed::State(7),
        "read",
        r#"{"level": [1], "kind": "Unit"}"#,
    ));
    assert_eq!(outcome.text(), "7");
}

mod rooms {
    use std::collections::BTreeMap;
    use std::fs;
    use std::path::{Path, PathBuf};

    /// The modules of contract-core. Each may use only those before it.
    const ORDER: [&str; 14] = [
        "shape", "issue", "decode", "export", "cache", "contract", "types", "import", "tools",
        "inspect", "agent", "private", "adapter", "manual",
    ];

    fn source_folder() -> PathBuf {
        Path::new(env!("CARGO_MANIFEST_DIR")).join("../contract-core/src")
    }

    fn files_in(folder: &Path) -> Vec<PathBuf> {
        let entries = fs::read_dir(folder).unwrap();
        let paths = entries.map(|entry| entry.unwrap().path());
        let inner = |path: PathBuf| {
            if path.is_dir() {
                files_in(&path)
            } else {
                vec![path]
            }
        };
        paths.flat_map(inner).collect()
    }

    fn without_comments(source: &str) -> String {
        let is_code = |line: &&str| !line.trim_start().starts_with("//");
        source.lines().filter(is_code).collect()
    }

    fn first_word(text: &str) -> &str {
        let mut words = text.trim_start().split(|c: char| !is_in_name(c));
        words.next().unwrap()
    }

    fn is_in_name(c: char) -> bool {
        c.is_alphanumeric() || c == '_' || c == '*'
    }

    /// The first segment of each path that `text` starts with: one, or a list in braces.
    fn first_segments(text: &str) -> Vec<&str> {
        if !text.starts_with('{') {
            return vec![first_word(text)];
        }
        let (mut depth, mut found) = (0, Vec::new());
        for (at, mark) in text.match_indices(['{', ',', '}']) {
            depth += i32::from(mark == "{") - i32::from(mark == "}");
            match (depth, mark) {
                (0, _) => break,
                (1, "{" | ",") => found.push(first_word(&text[at + 1..])),
                _ => {}
            }
        }
        found.retain(|name| !name.is_empty());
        found
    }

    /// What a module that is `depth` below the crate's root takes from that root and may not.
    fn imports_from_later(room: &str, depth: usize, source: &str, exports: &str) -> Vec<String> {
        let place = |module: &str| ORDER.iter().position(|it| *it == module);
        let own = place(room).unwrap_or_else(|| panic!("`{room}` has no place in the order"));
        let exporter = |name: &str| {
            let mut exports = exports.split("pub use crate::").skip(1);
            let export = exports.find(|export| {
                let statement = export.split(';').next().unwrap();
                statement.split(|c| !is_in_name(c)).any(|it| it == name)
            });
            place(first_word(export?))
        };
        let source = source.split("#[cfg(test)]").next().unwrap();
        // A toolset and a catalog hold the agent's settings, if there is that feature.
        let source = source.replace("feature = \"agent\")]\nuse crate::agent", "");
        let code = without_comments(&source).replace(&"super::".repeat(depth), "crate::");
        let names = code.split("crate::").skip(1).flat_map(first_segments);
        names
            .filter(|name| place(name).or(exporter(name)).is_none_or(|it| it > own))
            .map(str::to_owned)
            .collect()
    }

    #[test]
    fn no_import_runs_back_up() {
        let src = source_folder();
        let exports = fs::read_to_string(src.join("lib.rs")).unwrap();
        let exports = without_comments(&exports);
        let wrong = "use crate::{shape::{Link, Node}, Toolset}; fn f(_: super::export::Subset) {}";
        assert_eq!(
            imports_from_later("decode", 1, wrong, &exports),
            ["Toolset", "export"]
        );
        let mut faults = Vec::new();
        for file in files_in(&src) {
            let path = file.strip_prefix(&src).unwrap().with_extension("");
            let segments = path.iter().map(|it| it.to_str().unwrap());
            let module = segments.filter(|it| *it != "mod").collect::<Vec<_>>();
            if module[0] != "lib" {
                let source = fs::read_to_string(&file).unwrap();
                let names = imports_from_later(module[0], module.len(), &source, &exports);
                let module = module.join("::");
                faults.extend(names.iter().map(|name| format!("{module} uses {name}")));
            }
        }
        assert!(faults.is_empty(), "{faults:#?}");
    }

    #[test]
    fn the_parts_of_decode_import_each_other_in_no_circle() {
        let folder = source_folder().join("decode");
        let index = without_comments(&fs::read_to_string(folder.join("mod.rs")).unwrap());
        // The part that `mod.rs` takes a name from. Any other name is a part itself.
        let part_of = |name: &str| {
            let uses = index.split(';').filter_map(|it| it.split_once("use "));
            let mut paths = uses.map(|(_, path)| path);
            let path = paths.find(|path| path.split(|c| !is_in_name(c)).any(|it| it == name));
            path.map_or(name, first_word).to_owned()
        };
        let mut imports = BTreeMap::<String, Vec<String>>::new();
        for file in files_in(&folder) {
            let path = file.strip_prefix(&folder).unwrap().with_extension("");
            let segments = path.iter().map(|it| it.to_str().unwrap());
            let module = segments.filter(|it| *it != "mod").collect::<Vec<_>>();
            let Some(part) = module.first() else { continue };
            let source = fs::read_to_string(&file).unwrap();
            let code = without_comments(source.split("#[cfg(test)]").next().unwrap());
            let code = code.replace(&"super::".repeat(module.len()), "crate::decode::");
            let paths = code.split("crate::decode::").skip(1);
            let others = paths.flat_map(first_segments).map(part_of);
            let known = imports.entry((*part).to_owned()).or_default();
            known.extend(others.filter(|other| other != part));
        }
        assert!(imports["root"].contains(&"decoder".to_owned()));
        while let Some((leaf, _)) = imports.iter().find(|(_, others)| others.is_empty()) {
            let leaf = leaf.clone();
            imports.remove(&leaf);
            for others in imports.values_mut() {
                others.retain(|other| *other != leaf);
            }
        }
        assert!(imports.is_empty(), "{imports:#?}");
    }

    /// The name of the type that a line at the top level of a file defines.
    fn type_defined_by(line: &str) -> Option<&str> {
        let is_visibility = |word: &&str| word.starts_with("pub") || word.ends_with(')');
        let mut words = line.split(' ').skip_while(is_visibility);
        matches!(words.next()?, "struct" | "enum" | "trait" | "type")
            .then(|| words.next().map(first_word))?
    }

    #[test]
    fn no_type_name_is_defined_twice() {
        assert_eq!(
            type_defined_by("pub(in crate::a) struct B<'b> {"),
            Some("B")
        );
        let mut homes = BTreeMap::<String, Vec<PathBuf>>::new();
        for file in files_in(&source_folder()) {
            for name in fs::read_to_string(&file)
                .unwrap()
                .lines()
                .filter_map(type_defined_by)
            {
                homes.entry(name.to_owned()).or_default().push(file.clone());
            }
        }
        homes.retain(|_, files| files.len() > 1);
        assert!(homes.is_empty(), "{homes:#?}");
    }
}
