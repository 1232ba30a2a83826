//! What a crate depends on, and under which name it has contract-core.
//!
//! A TOML parser would cost every user build time for so little, so the manifest is only split
//! into its keys and values. If that finds no name, the user can write `crate = path`.

use std::fs;
use std::path::PathBuf;

const PACKAGE: &str = "contract-core";

fn crate_folder() -> PathBuf {
    PathBuf::from(std::env::var_os("CARGO_MANIFEST_DIR").unwrap_or_default())
}

pub fn depends_on(name: &str) -> bool {
    let manifest = fs::read_to_string(crate_folder().join("Cargo.toml")).unwrap_or_default();
    entries(&manifest)
        .iter()
        .any(|(path, _)| dependency(path) == Some(name))
}

pub fn core_name() -> String {
    let folder = crate_folder();
    let manifests = folder
        .ancestors()
        .filter_map(|folder| fs::read_to_string(folder.join("Cargo.toml")).ok());
    name_in(manifests).replace('-', "_")
}

/// `manifests` are the crate's own, and then the manifests above it, from which it may inherit.
fn name_in(mut manifests: impl Iterator<Item = String>) -> String {
    let own = entries(&manifests.next().unwrap_or_default());
    let depends_on = |name: &str| own.iter().any(|(path, _)| dependency(path) == Some(name));
    if depends_on(PACKAGE) {
        return PACKAGE.to_owned();
    }
    let above = manifests.flat_map(|manifest| entries(&manifest));
    let mut renamed = own
        .iter()
        .cloned()
        .chain(above)
        .filter_map(|(path, value)| {
            let is_ours = path.last()? == "package" && value == PACKAGE;
            dependency(&path)
                .filter(|name| is_ours && depends_on(name))
                .map(str::to_owned)
        });
    renamed.next().unwrap_or_else(|| PACKAGE.to_owned())
}

/// The dependency that a key belongs to.
fn dependency(path: &[String]) -> Option<&str> {
    let table = path.iter().position(|key| key.ends_with("dependencies"))?;
    path.get(table + 1).map(String::as_str)
}

/// Each value with its whole key: `[a]` and `b = { c = "d" }` give `a.b.c` and `d`.
fn entries(manifest: &str) -> Vec<(Vec<String>, String)> {
    let word = |text: &str| text.trim().trim_matches(['"', '\'', '[', ']']).to_owned();
    let keys = |text: &str| text.split('.').map(word).collect::<Vec<_>>();
    let (mut tables, mut found) = (Vec::new(), Vec::new());
    for line in manifest.lines() {
        let line = line.split('#').next().unwrap_or_default().trim();
        if line.starts_with('[') {
            tables = vec![keys(line)];
            continue;
        }
        for piece in line.split_inclusive(['{', ',', '}']) {
            match piece.trim_end_matches([',', '}']).split_once('=') {
                Some((key, value)) if value.trim() == "{" => tables.push(keys(key)),
                Some((key, value)) => {
                    found.push(([tables.concat(), keys(key)].concat(), word(value)));
                }
                None => {}
            }
            if piece.ends_with('}') && tables.len() > 1 {
                tables.pop();
            }
        }
    }
    found
}

#[cfg(test)]
mod tests {
    fn name_in(manifests: &[&str]) -> String {
        super::name_in(manifests.iter().map(ToString::to_string))
    }

    #[test]
    fn a_renamed_dependency_is_found_however_it_is_written() {
        for manifest in [
            "[dependencies]\na = { version = \"1\" }\nguard = { features = [\"url\", \"uuid\"], package = \"contract-core\" }",
            "[dependencies]\r\n\"guard\"={package='contract-core',git='file:///a'} # why\r\n",
            "[dependencies]\nguard = {\n  version = \"0.1\",\n  package = \"contract-core\",\n}",
            "[dev-dependencies.guard]\nversion = \"0.1\"\npackage = \"contract-core\"",
            "[target.'cfg(unix)'.dependencies]\nguard.package = \"contract-core\"",
        ] {
            assert_eq!(name_in(&[manifest]), "guard", "{manifest}");
        }
    }

    #[test]
    fn a_workspace_renames_it_only_for_members_that_inherit() {
        let root = "[workspace.dependencies]\nguard = { package = \"contract-core\" }";
        assert_eq!(
            name_in(&["[dependencies]\nguard.workspace = true", root]),
            "guard"
        );
        for member in [
            "[dependencies]\ncontract-core = \"0.1\"\n# old = { package = \"contract-core\" }",
            "[package]\nname = \"contract-core\"",
        ] {
            assert_eq!(name_in(&[member, root]), "contract-core");
        }
    }
}
