//! Shows arguments as they arrive: a path at once, a text as it grows, and an issue before the end.

use contract_core::{Options, Stream};
use file_tools::Edit;

fn show(arguments: &str) {
    println!("\n{arguments}");
    let mut stream = Stream::<Edit>::new(&Options::default());
    let characters: Vec<_> = arguments.chars().collect();
    for fragment in characters.chunks(12).map(String::from_iter) {
        stream.push(&fragment);
        let partial = stream.partial();
        println!(
            "  + {fragment:<12}  path: {}  text: {}",
            partial["file_path"], partial["new_string"]
        );
        if let Some(issue) = stream.issues().first() {
            println!("  stopped early, as no later text can mend this: {issue}");
            return;
        }
    }
    match stream.finish() {
        Ok(decoded) => println!("  only now is there an Edit: {:?}", decoded.value),
        Err(invalid) => println!("{invalid}"),
    }
}

fn main() {
    show(
        r#"{"file_path": "notes.md", "old_string": "TODO", "new_string": "Water the \ud83c\udf31\nand feed the cat."}"#,
    );
    show(
        r#"{"file_path": 42, "old_string": "TODO", "new_string": "A long text that is not worth waiting for."}"#,
    );
}
