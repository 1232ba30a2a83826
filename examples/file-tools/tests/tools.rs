//! The tools on real files.

use std::fs;
use std::process::Command;
use std::sync::mpsc::{Sender, channel};

use contract_core::{Call, Content, Host};
use file_tools::{Workspace, toolset};
use serde_json::{Value, json};
use tempfile::TempDir;

fn folder(files: &[(&str, &str)]) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in files {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    folder
}

fn call_in(workspace: &Workspace, tool: &str, arguments: Value) -> Result<Value, String> {
    let outcome = pollster::block_on(toolset().unwrap().call(workspace, tool, &arguments));
    outcome
        .output()
        .map(|output| output.value().clone())
        .ok_or_else(|| outcome.text())
}

fn call(folder: &TempDir, tool: &str, arguments: Value) -> Result<Value, String> {
    call_in(&Workspace::new(folder.path()).unwrap(), tool, arguments)
}

/// The file after the edit, or the error, which must have left it as it was.
fn edited(text: &str, old: &str, new: &str, all: bool) -> Result<String, String> {
    let folder = folder(&[("a.txt", text)]);
    let result = call(
        &folder,
        "edit_file",
        json!({"file_path": "a.txt", "old_string": old, "new_string": new, "replace_all": all}),
    );
    let after = fs::read_to_string(folder.path().join("a.txt")).unwrap();
    assert!((result.is_ok() || after == text) && fs::read_dir(&folder).unwrap().count() == 1);
    result.map(|_| after)
}

#[test]
fn an_edit_gives_its_patch() {
    let folder = folder(&[("a.txt", "1\n2\n3\n4\nHelo\n6\n")]);
    let output = call(
        &folder,
        "edit_file",
        json!({"file_path": "./a.txt", "old_string": "Helo", "new_string": "Hello\nall", "replace_all": "true"}),
    );
    let hunk = json!({"oldStart": 2, "oldLines": 5, "newStart": 2, "newLines": 6, "lines": [" 2", " 3", " 4", "-Helo", "+Hello", "+all", " 6"]});
    assert_eq!(
        output,
        Ok(
            json!({"filePath": "./a.txt", "oldString": "Helo", "newString": "Hello\nall", "userModified": false, "structuredPatch": [hunk]})
        )
    );
}

#[test]
fn an_edit_needs_one_match_or_replace_all() {
    assert!(
        edited("a b", "c", "d", true)
            .unwrap_err()
            .contains("does not occur")
    );
    assert!(
        edited("a a a", "a", "b", false)
            .unwrap_err()
            .contains("occurs 3 times")
    );
    assert!(edited("aaa", "aa", "b", false).is_err() && edited("a", "", "b", true).is_err());
    assert_eq!(edited("a a a", "a", "b", true).unwrap(), "b b b");
}

#[test]
fn an_edit_keeps_line_ends() {
    assert_eq!(
        edited("\u{feff}a\r\nb\r\nc", "a\nb", "x\ny\nz", false).unwrap(),
        "\u{feff}x\r\ny\r\nz\r\nc"
    );
    assert_eq!(
        edited("a\r\nb\r\n", "\nb", "\nc", false).unwrap(),
        "a\r\nc\r\n"
    );
    assert_eq!(
        edited("a\nb\r\nc\n", "a", "x\r\ny", false).unwrap(),
        "x\ny\nb\r\nc\n"
    );
    assert_eq!(
        edited("a\nb\r\nc\n", "b\nc", "x\ny", false).unwrap(),
        "a\nx\r\ny\n"
    );
}

#[cfg(unix)]
#[test]
fn permissions_stay_and_links_lead_nowhere_outside() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let (inside, outside) = (folder(&[("run.sh", "a")]), folder(&[("secret.sh", "a")]));
    let script = inside.path().join("run.sh");
    fs::set_permissions(&script, fs::Permissions::from_mode(0o750)).unwrap();
    symlink(&script, inside.path().join("alias.sh")).unwrap();
    symlink(outside.path(), inside.path().join("door")).unwrap();
    symlink(
        outside.path().join("secret.sh"),
        inside.path().join("window.sh"),
    )
    .unwrap();
    let edit = |path: &str| {
        call(
            &inside,
            "edit_file",
            json!({"file_path": path, "old_string": "a", "new_string": "b"}),
        )
    };

    assert!(edit("alias.sh").is_ok() && inside.path().join("alias.sh").is_symlink());
    assert_eq!(
        (
            fs::read_to_string(&script).unwrap(),
            script.metadata().unwrap().permissions().mode() & 0o777
        ),
        ("b".into(), 0o750)
    );
    for path in [
        "window.sh",
        "door/secret.sh",
        "door/none.sh",
        "../x",
        outside.path().join("secret.sh").to_str().unwrap(),
    ] {
        assert!(
            edit(path)
                .unwrap_err()
                .contains("outside the working folder"),
            "{path}"
        );
    }
    assert!(edit("none/x").unwrap_err().contains("does not exist"));
    assert_eq!(
        call(&inside, "glob", json!({"pattern": "**/*.sh"})).unwrap()["filenames"],
        json!(["alias.sh", "run.sh"])
    );
    assert!(
        call(&inside, "glob", json!({"pattern": "*", "path": "door"})).is_err()
            && call(&inside, "glob", json!({"pattern": "../*"})).is_err()
    );
    assert_eq!(
        call(&inside, "list_resources", json!({}))
            .unwrap()
            .as_array()
            .unwrap()
            .len(),
        2
    );
}

fn a_to_b(path: &str) -> Value {
    json!({"file_path": path, "old_string": "a a", "new_string": "b"})
}

#[test]
fn a_read_only_file_and_an_overlong_path_are_refused() {
    let folder = folder(&[("a.txt", "a a")]);
    let path = folder.path().join("a.txt");
    let mut permissions = path.metadata().unwrap().permissions();
    permissions.set_readonly(true);
    fs::set_permissions(&path, permissions).unwrap();
    let refusal = |path: &str| call(&folder, "edit_file", a_to_b(path)).unwrap_err();
    assert_eq!(refusal("a.txt"), r#"cannot edit "a.txt": it is read-only"#);
    assert_eq!(fs::read_to_string(path).unwrap(), "a a");
    assert_eq!(
        refusal(&"a/".repeat(200_000)),
        "the path has 400000 bytes, and may have 4096"
    );
}

#[cfg(unix)]
#[test]
fn an_edit_keeps_the_owner_and_hard_links() {
    use std::os::unix::fs::{MetadataExt, chown};
    let folder = folder(&[("linked", "a a"), ("alone", "a a")]);
    let path = |name| folder.path().join(name);
    fs::hard_link(path("linked"), path("twin")).unwrap();
    for name in ["linked", "alone"] {
        // Only root may give a file away. For other users it stays their own.
        chown(path(name), Some(1234), Some(5678)).ok();
        let owner = || {
            path(name)
                .metadata()
                .map(|it| (it.uid(), it.gid()))
                .unwrap()
        };
        let before = owner();
        call(&folder, "edit_file", a_to_b(name)).unwrap();
        assert_eq!(owner(), before);
    }
    for name in ["linked", "twin", "alone"] {
        assert_eq!(fs::read_to_string(path(name)).unwrap(), "b");
    }
}

#[test]
fn an_edit_that_is_cancelled_while_it_waits_for_the_lock_writes_nothing() {
    let folder = folder(&[("a.txt", "a a")]);
    let (path, call) = (folder.path().join("a.txt"), Call::new());
    let (tools, workspace) = (toolset().unwrap(), Workspace::new(folder.path()).unwrap());
    let (lock, arguments) = (fs::File::open(&path).unwrap(), a_to_b("a.txt"));
    fs4::FileExt::lock(&lock).unwrap();
    let outcome = std::thread::scope(|scope| {
        let edit =
            || pollster::block_on(tools.call_with(&workspace, "edit_file", &arguments, &call));
        let editing = scope.spawn(edit);
        std::thread::sleep(std::time::Duration::from_millis(50));
        call.cancel();
        drop(lock);
        editing.join().unwrap()
    });
    assert_eq!(outcome.as_str(), "cancelled");
    assert_eq!(fs::read_to_string(path).unwrap(), "a a");
}

#[test]
fn glob_lists_at_most_a_hundred() {
    let names = Vec::from_iter((0..101).map(|index| format!("many/{index:03}.md")));
    let folder = folder(&Vec::from_iter(
        names
            .iter()
            .map(|name| (name.as_str(), ""))
            .chain([("top.md", "")]),
    ));
    let found = |arguments| {
        call(&folder, "glob", arguments)
            .map(|found| json!([found["filenames"][0], found["numFiles"], found["truncated"]]))
    };
    assert_eq!(
        found(json!({"pattern": "*.md"})),
        Ok(json!(["top.md", 1, false]))
    );
    assert_eq!(
        found(json!({"pattern": "**/*.md"})),
        Ok(json!(["many/000.md", 100, true]))
    );
    assert_eq!(
        found(json!({"pattern": "0*.md", "path": "many"})),
        Ok(json!(["many/000.md", 100, false]))
    );
    assert!(
        found(json!({"pattern": "[a"}))
            .unwrap_err()
            .contains("unclosed")
    );
    assert!(
        found(json!({"pattern": "*", "recursive": true}))
            .unwrap_err()
            .contains("/recursive: unknown key")
    );
}

#[test]
fn each_folder_is_a_server() {
    let (notes, data) = (folder(&[("a b.md", "hi")]), folder(&[("deep/raw", "")]));
    let workspace = Workspace::with_servers(
        notes.path(),
        &[("notes", notes.path()), ("data", data.path())],
    )
    .unwrap();
    let all = call_in(&workspace, "list_resources", json!({"cursor": 1})).unwrap();
    assert_eq!(
        (&all[0]["name"], &all[0]["server"], all[0].get("mimeType")),
        (&json!("deep/raw"), &json!("data"), None)
    );
    assert!(
        all[1]["uri"].as_str().unwrap().ends_with("/a%20b.md")
            && all[1]["mimeType"] == "text/markdown"
    );
    assert_eq!(
        call_in(&workspace, "list_resources", json!({"server": "notes"})),
        Ok(json!([all[1]]))
    );
    assert!(
        call_in(&workspace, "list_resources", json!({"server": "x"}))
            .unwrap_err()
            .contains(r#"["data", "notes"]"#)
    );
}

#[test]
fn the_programs_run() {
    let run = |program: &str, arguments: &[&str]| {
        let folder = folder(&[("a.md", "")]);
        let output = Command::new(program)
            .args(arguments)
            .current_dir(folder.path())
            .output()
            .unwrap();
        (
            output.status.success(),
            String::from_utf8([output.stdout, output.stderr].concat()).unwrap(),
        )
    };
    let (tools, streaming) = (
        env!("CARGO_BIN_EXE_file-tools"),
        env!("CARGO_BIN_EXE_streaming"),
    );
    let (is_fine, shown) = run(tools, &[]);
    assert!(
        is_fine
            && shown.contains("Did you mean \"file_path\"?")
            && shown.contains("holds \"Hello, world!\\n\"\n")
            && shown.contains("Rename it to \"server\""),
        "{shown}"
    );
    let rows = shown.lines().map(|line| line.len().div_ceil(80).max(1));
    assert!(rows.sum::<usize>() <= 24, "not one screen:\n{shown}");
    let listing: Value = serde_json::from_str(&run(tools, &["--list"]).1).unwrap();
    assert_eq!(listing[0]["name"], "edit_file");
    assert!(
        run(tools, &["glob", r#"{"pattern": "*.md"}"#])
            .1
            .starts_with(r#"{"filenames":["a.md"]"#)
    );
    assert!(!run(tools, &["glob", "{}"]).0);
    assert!(
        run(streaming, &[])
            .1
            .contains("stopped early, as no later text can mend this: /file_path")
    );
}

#[test]
fn read_gives_text_or_an_image_by_what_the_file_holds() {
    let folder = folder(&[]);
    let workspace = Workspace::new(folder.path()).unwrap();
    let read = |bytes: &[u8]| {
        fs::write(folder.path().join("a.jpg"), bytes).unwrap();
        let (tools, arguments) = (toolset().unwrap(), json!({"file_path": "a.jpg"}));
        let outcome = pollster::block_on(tools.call(&workspace, "read", &arguments));
        let content = outcome.output().map(|output| output.content().to_vec());
        content.ok_or_else(|| outcome.text())
    };
    let png = b"\x89PNG\r\n\x1a\n\0\0";
    assert_eq!(read(png), Ok(vec![Content::image(*png, "image/png")]));
    let text = |text| Ok(vec![Content::text(text)]);
    assert_eq!(read("\u{feff}é\r\n".as_bytes()), text("é\r\n"));
    assert_eq!(read(b""), text("[The file is empty.]"));
    for (bytes, cause) in [
        (b"\xff\xfea\0".to_vec(), "UTF-16"),
        (b"caf\xe9".to_vec(), "neither UTF-8"),
        (b"a\0b\0".to_vec(), "neither UTF-8"),
        (vec![b'a'; (1 << 20) + 1], "more than 1 MiB"),
        ([&png[..], &vec![0; 5 << 20]].concat(), "more than 5 MiB"),
    ] {
        assert!(read(&bytes).unwrap_err().contains(cause), "{cause}");
    }
    let outside = call(&folder, "read", json!({"file_path": "../a.jpg"}));
    assert!(outside.unwrap_err().contains("outside the working folder"));
}

#[test]
fn glob_reports_progress_and_stops_when_cancelled() {
    struct Watcher(Sender<f64>, Option<Call>);

    impl Host for Watcher {
        fn progress(&self, done: f64, _: Option<f64>, _: &str) {
            self.0.send(done).unwrap();
            self.1.iter().for_each(Call::cancel);
        }
    }

    let names = Vec::from_iter((0..1100).map(|number| format!("{number}.txt")));
    let folder = folder(&Vec::from_iter(names.iter().map(|name| (&**name, ""))));
    let (tools, workspace) = (toolset().unwrap(), Workspace::new(folder.path()).unwrap());
    for (cancels, ending, expected) in [
        (false, "success", &[500.0, 1000.0][..]),
        (true, "cancelled", &[500.0]),
    ] {
        let (call, (sender, reports)) = (Call::new(), channel());
        let call = call
            .clone()
            .with_host(Watcher(sender, cancels.then_some(call)));
        let running = tools.call_with(&workspace, "glob", r#"{"pattern": "*.md"}"#, &call);
        assert_eq!(pollster::block_on(running).as_str(), ending);
        assert_eq!(Vec::from_iter(reports.try_iter()), expected);
    }
}
