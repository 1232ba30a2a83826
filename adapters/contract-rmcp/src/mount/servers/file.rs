//! Reads an `mcpServers` file. No message quotes a value, as any of them may be a key.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use jsonc_parser::ParseOptions;
use reqwest::Url;
use reqwest::header::{HeaderMap, HeaderName, HeaderValue};
use serde_json::{Map, Value};

use super::variables::Variables;
use super::{Address, Entry};
use crate::mount::connection::{Endpoint, Program};

const MAX_BYTES: u64 = 16 << 20;
/// Where the servers stand: for Claude Desktop and Cursor, for VS Code, and in VS Code's settings.
const PLACES: [&str; 3] = ["/mcpServers", "/servers", "/mcp/servers"];
/// What VS Code takes: comments, and a comma after the last item.
const SYNTAX: ParseOptions = ParseOptions {
    allow_comments: true,
    allow_trailing_commas: true,
    allow_loose_object_property_names: false,
    allow_missing_commas: false,
    allow_single_quoted_strings: false,
    allow_hexadecimal_numbers: false,
    allow_unary_plus_numbers: false,
    allow_bare_decimal_point_numbers: false,
    allow_non_finite_numbers: false,
    allow_extended_string_escapes: false,
};

/// A server's name, with its entry or the reason why that cannot be used.
type NamedEntry = (String, Result<Entry, String>);

/// Each server that is not disabled, by its name, or what is wrong with its entry.
pub(super) fn read(path: &Path) -> Result<Vec<NamedEntry>, String> {
    let file: Value = jsonc_parser::parse_to_serde_value(&text_of(path)?, &SYNTAX)
        .map_err(|cause| format!("it is not JSON: {cause}"))?;
    let mut places = PLACES.iter().filter_map(|place| file.pointer(place));
    let servers = match (places.next(), places.next()) {
        (Some(Value::Object(servers)), None) => servers,
        (Some(_), Some(_)) => return Err("it has both \"mcpServers\" and \"servers\"".into()),
        _ => return Err("it has no object \"mcpServers\" or \"servers\"".into()),
    };
    let variables = Variables::for_file(path);
    let entries = servers.iter().filter_map(|(name, entry)| {
        let entry = match entry {
            Value::Object(fields) => Fields(fields, &variables).entry(),
            _ => Err("its entry is not an object".into()),
        };
        Some((name.clone(), entry.transpose()?))
    });
    Ok(entries.collect())
}

fn text_of(path: &Path) -> Result<String, String> {
    let mut bytes = Vec::new();
    let read = File::open(path).and_then(|file| file.take(MAX_BYTES + 1).read_to_end(&mut bytes));
    if read.map_err(|cause| cause.to_string())? as u64 > MAX_BYTES {
        return Err(format!("it is longer than {} MiB", MAX_BYTES >> 20));
    }
    match encoding_rs::UTF_8.decode(&bytes) {
        (text, _, false) if !text.contains('\0') => Ok(text.into_owned()),
        _ => Err("its encoding is unknown: save it as UTF-8".into()),
    }
}

/// One server's entry. Keys that are not read here are other programs' settings.
struct Fields<'a>(&'a Map<String, Value>, &'a Variables);

impl Fields<'_> {
    /// `None` if the server is disabled.
    fn entry(&self) -> Result<Option<Entry>, String> {
        if self.flag("disabled")? == Some(true) || self.flag("enabled")? == Some(false) {
            return Ok(None);
        }
        let url = self.text("url")?.or(self.text("serverUrl")?);
        let address = match (self.text("command")?, url) {
            (Some(command), None) => Address::Program(self.program(command)?),
            (None, Some(url)) => Address::Url(self.endpoint(&url)?),
            (Some(_), Some(_)) => return Err("it has both a \"command\" and a \"url\"".into()),
            (None, None) => return Err("it has no \"command\" and no \"url\"".into()),
        };
        Ok(Some(Entry {
            address,
            trusts_hints: self.flag("trustHints")? == Some(true),
            disabled_tools: self.list("disabledTools")?,
        }))
    }

    fn program(&self, command: String) -> Result<Program, String> {
        let mut environment = Vec::new();
        if let Some(path) = self.text("envFile")? {
            let in_file = |cause| format!("its \"envFile\" cannot be read: {cause}");
            let text = text_of(&self.1.workspace.join(path)).map_err(in_file)?;
            for variable in dotenvy::from_read_iter(text.as_bytes()) {
                let (name, value) =
                    variable.map_err(|_| in_file("a line is not NAME=value".into()))?;
                environment.push((name.into(), Some(value.into())));
            }
        }
        for (name, value) in self.table("env")? {
            environment.push((name.into(), value.map(Into::into)));
        }
        Ok(Program {
            name: command.into(),
            arguments: self.list("args")?.into_iter().map(Into::into).collect(),
            environment,
            folder: self
                .text("cwd")?
                .map(|folder| self.1.workspace.join(folder)),
        })
    }

    fn endpoint(&self, url: &str) -> Result<Endpoint, String> {
        let url = Url::parse(url)
            .ok()
            .filter(|url| matches!(url.scheme(), "http" | "https"));
        let url = url.ok_or("its \"url\" is no http or https URL")?;
        let mut headers = HeaderMap::new();
        for (name, value) in self.table("headers")? {
            let Some(value) = value else { continue };
            let header = HeaderName::try_from(&name)
                .ok()
                .zip(HeaderValue::try_from(value).ok());
            let (name, mut value) =
                header.ok_or(format!("its header \"{name}\" is not valid in HTTP"))?;
            value.set_sensitive(true);
            headers.insert(name, value);
        }
        Ok(Endpoint { url, headers })
    }

    fn get(&self, key: &str) -> Option<&Value> {
        self.0.get(key).filter(|value| !value.is_null())
    }

    fn flag(&self, key: &str) -> Result<Option<bool>, String> {
        let flag = self.get(key).map(|value| {
            value
                .as_bool()
                .ok_or_else(|| expected(key, "true or false"))
        });
        flag.transpose()
    }

    fn text(&self, key: &str) -> Result<Option<String>, String> {
        self.get(key)
            .map(|value| self.expanded(key, value))
            .transpose()
    }

    fn list(&self, key: &str) -> Result<Vec<String>, String> {
        match self.get(key) {
            None => Ok(Vec::new()),
            Some(Value::Array(items)) => {
                items.iter().map(|item| self.expanded(key, item)).collect()
            }
            Some(_) => Err(expected(key, "a list")),
        }
    }

    fn table(&self, key: &str) -> Result<Vec<(String, Option<String>)>, String> {
        let row = |(name, value): (&String, &Value)| {
            let value = (!value.is_null()).then(|| self.expanded(name, value));
            Ok((name.clone(), value.transpose()?))
        };
        match self.get(key) {
            None => Ok(Vec::new()),
            Some(Value::Object(rows)) => rows.iter().map(row).collect(),
            Some(_) => Err(expected(key, "an object")),
        }
    }

    /// People write a port or a switch without quotes. A fraction would lose its spelling: `3.10`.
    fn expanded(&self, key: &str, value: &Value) -> Result<String, String> {
        match value {
            Value::String(text) => self.1.expand(text),
            Value::Bool(flag) => Ok(flag.to_string()),
            Value::Number(number) if !number.is_f64() => Ok(number.to_string()),
            _ => Err(expected(key, "text in quotes")),
        }
    }
}

fn expected(key: &str, what: &str) -> String {
    format!("its \"{key}\" must hold {what}")
}
