//! Typed answers among thinking, fences and prose. The input is what the model said.
#![cfg_attr(fuzzing, no_main)]

use std::fmt::Debug;
use std::sync::LazyLock;

use contract_core::{AnswerError, Contract, Dialect, Options, ResponseFormat};
use contract_fuzz::Call;
use serde_json::json;

contract_fuzz::target!(check);

/// Exact, and lenient.
type Formats<T> = LazyLock<[ResponseFormat<T>; 2]>;

static OBJECT: Formats<Call> = LazyLock::new(formats);
static LIST: Formats<Vec<Call>> = LazyLock::new(formats);

fn formats<T: Contract>() -> [ResponseFormat<T>; 2] {
    [Options::default(), Options::lenient()]
        .map(|options| ResponseFormat::new(Dialect::OpenAiChat).with_options(options))
}

fn read<T>(format: &ResponseFormat<T>, text: &str) -> Result<T, AnswerError> {
    let choice = json!({"message": {"content": text}, "finish_reason": "stop"});
    Ok(format.read(&json!({"choices": [choice]}))?.value)
}

fn check(text: &str) {
    check_formats(&OBJECT, text, r#"{"i": 7}"#);
    check_formats(&LIST, text, r#"{"value": [{"i": 7}]}"#);
}

fn check_formats<T: Debug + PartialEq>(formats: &[ResponseFormat<T>; 2], text: &str, answer: &str) {
    let [exact, lenient] = formats;
    if let Ok(value) = read(exact, text) {
        assert_eq!(read(lenient, text), Ok(value));
    }
    for format in formats {
        let (mut stream, mut has_issues) = (format.stream(), false);
        for piece in text.split_inclusive(['"', 'n', '|']) {
            stream.push(&json!({"choices": [{"delta": {"content": piece}}]}));
            has_issues |= !stream.issues().is_empty();
        }
        stream.push(&json!({"choices": [{"delta": {}, "finish_reason": "stop"}]}));
        let streamed = stream.finish().map(|answer| answer.value).ok();
        assert!(!has_issues || streamed.is_none());
        assert_eq!(streamed, read(format, text).ok());
    }
    // Whatever the thinking holds, it is not the answer and does not hide it.
    if !text.contains("</think>") {
        let thinking = format!("<think>{text}");
        let mut stream = lenient.stream();
        stream.push(&json!({"choices": [{"delta": {"content": thinking}}]}));
        assert!(stream.partial().is_null() && read(lenient, &thinking).is_err());
        assert_eq!(
            read(lenient, &format!("{thinking}</think>{answer}")),
            read(exact, answer)
        );
    }
}
