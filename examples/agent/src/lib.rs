//! The HTTP client that both examples use. Any other would do: contract-core takes and gives JSON.

use std::io::{BufRead, BufReader};
use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};
use contract_core::Dialect;
use serde_json::{Map, Value, json};
use ureq::tls::{RootCerts, TlsConfig};

/// The command-line options that choose a model.
#[derive(clap::Args)]
pub struct Model {
    /// The API's base URL, such as `http://localhost:8080/v1`, or `http://localhost:11434` for ollama.
    #[arg(long)]
    url: String,
    /// The model's name.
    #[arg(long)]
    model: String,
    /// The API: openai-chat, llama-cpp or ollama.
    #[arg(long, default_value = "openai-chat")]
    pub dialect: Dialect,
    /// The API key, if the server wants one.
    #[arg(long, env = "OPENAI_API_KEY", hide_env_values = true)]
    key: Option<String>,
    /// More fields for each request, such as `{"temperature": 0}`.
    #[arg(long, value_name = "JSON", default_value = "{}", value_parser = object)]
    with: Map<String, Value>,
}

fn object(text: &str) -> serde_json::Result<Map<String, Value>> {
    serde_json::from_str(text)
}

impl Model {
    /// Sends a conversation with more `fields`, and gives the response.
    ///
    /// # Errors
    /// If the server cannot be reached, or refuses the request.
    pub fn ask(&self, messages: &[Value], fields: &Value) -> Result<Value> {
        let body = self.post(messages, fields, json!({"stream": false}))?;
        serde_json::from_reader(body).context("the response is not JSON")
    }

    /// [`ask`](Self::ask), with the response as its events. A lost connection just ends them:
    /// whoever reads them sees that the last is missing.
    ///
    /// # Errors
    /// As `ask`. An event is an error if it is not JSON.
    pub fn stream(
        &self,
        messages: &[Value],
        fields: &Value,
    ) -> Result<impl Iterator<Item = Result<Value>>> {
        let body = self.post(messages, fields, json!({"stream": true}))?;
        Ok(body.lines().map_while(Result::ok).filter_map(|line| {
            // Ollama sends a JSON object a line; the others put `data:` before it.
            let event = line.strip_prefix("data:").unwrap_or(&line).trim();
            let parse = || serde_json::from_str(event).context("an event is not JSON");
            event.starts_with('{').then(parse)
        }))
    }

    fn post(
        &self,
        messages: &[Value],
        fields: &Value,
        mut request: Value,
    ) -> Result<impl BufRead + use<>> {
        let path = match self.dialect {
            Dialect::OpenAiChat | Dialect::LlamaCpp => "chat/completions",
            Dialect::Ollama => "api/chat",
            other => bail!("this example speaks openai-chat, llama-cpp and ollama, not {other}"),
        };
        request["model"] = json!(self.model);
        request["messages"] = json!(messages);
        for (key, value) in fields.as_object().into_iter().flatten().chain(&self.with) {
            request[key] = value.clone();
        }
        let url = format!("{}/{path}", self.url.trim_end_matches('/'));
        let mut post = client().post(&url).content_type("application/json");
        if let Some(key) = &self.key {
            post = post.header("authorization", format!("Bearer {key}"));
        }
        let sent = post.send(request.to_string());
        let mut response = sent.with_context(|| format!("cannot reach {url}"))?;
        let status = response.status();
        ensure!(
            status.is_success(),
            "{url} answered {status}: {}",
            response.body_mut().read_to_string()?
        );
        Ok(BufReader::new(response.into_body().into_reader()))
    }
}

fn client() -> ureq::Agent {
    #[allow(deprecated, reason = "the other provider is a long C build")]
    let cryptography = Arc::new(rustls::crypto::ring::default_provider());
    let tls = TlsConfig::builder()
        .root_certs(RootCerts::PlatformVerifier)
        .unversioned_rustls_crypto_provider(cryptography);
    let config = ureq::Agent::config_builder().http_status_as_error(false);
    config.tls_config(tls.build()).build().into()
}
