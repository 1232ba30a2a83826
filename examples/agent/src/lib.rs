//! The HTTP client that both examples use. Any other would do: contract-core takes and gives JSON.

mod events;

use std::io::BufReader;
use std::sync::{Arc, LazyLock};
use std::time::{Duration, SystemTime};

use anyhow::{Context, Result, bail, ensure};
use contract_core::{Dialect, Request, RequestBuilder, Toolset};
use serde_json::{Map, Value};
use ureq::http::Response;
use ureq::tls::{RootCerts, TlsConfig};

/// One client for all requests, so that its connection is used again.
static CLIENT: LazyLock<ureq::Agent> = LazyLock::new(|| {
    #[allow(deprecated, reason = "the other provider is a long C build")]
    let cryptography = Arc::new(rustls::crypto::ring::default_provider());
    let tls = TlsConfig::builder()
        .root_certs(RootCerts::PlatformVerifier)
        .unversioned_rustls_crypto_provider(cryptography);
    let config = ureq::Agent::config_builder().http_status_as_error(false);
    config.tls_config(tls.build()).build().into()
});

const RETRIES: u32 = 4;
const LONGEST_WAIT: Duration = Duration::from_secs(120);

/// The command-line options that choose a model.
#[derive(clap::Args)]
pub struct Model {
    /// The API's base URL, such as `https://api.anthropic.com/v1`, or `http://localhost:11434` for ollama.
    #[arg(long)]
    url: String,
    /// The model's name.
    #[arg(long)]
    model: String,
    /// The API, such as openai-responses, anthropic, gemini, bedrock, llama-cpp or ollama.
    #[arg(long, default_value = "openai-chat")]
    pub dialect: Dialect,
    /// The API key, if the server wants one.
    #[arg(long, env = "API_KEY", hide_env_values = true)]
    key: Option<String>,
    /// The most tokens of one turn.
    #[arg(long, default_value_t = 4096)]
    max_tokens: u32,
    /// Show what the model says as it arrives.
    #[arg(long)]
    pub stream: bool,
    /// More fields for each request, such as `{"temperature": 0}`.
    #[arg(long, value_name = "JSON", default_value = "{}", value_parser = object)]
    with: Map<String, Value>,
}

fn object(text: &str) -> serde_json::Result<Map<String, Value>> {
    serde_json::from_str(text)
}

impl Model {
    /// Starts a request to this model.
    pub fn request<'t, C>(&self, tools: &'t Toolset<C>) -> RequestBuilder<'t> {
        tools
            .request(self.dialect)
            .model(&self.model)
            .max_tokens(self.max_tokens)
            .stream(self.stream)
    }

    /// The path, and the header for the key with the text before the key. Only the URL and the
    /// headers depend on the dialect.
    fn endpoint(&self) -> Result<(String, [&str; 2])> {
        const BEARER: [&str; 2] = ["authorization", "Bearer "];
        const GOOGLE: [&str; 2] = ["x-goog-api-key", ""];
        let (model, stream) = (&self.model, self.stream);
        Ok(match self.dialect {
            Dialect::OpenAiChat | Dialect::LlamaCpp => ("chat/completions".into(), BEARER),
            Dialect::OpenAiResponses => ("responses".into(), BEARER),
            Dialect::Anthropic => ("messages".into(), ["x-api-key", ""]),
            Dialect::Gemini | Dialect::GeminiOpenApi if stream => (
                format!("models/{model}:streamGenerateContent?alt=sse"),
                GOOGLE,
            ),
            Dialect::Gemini | Dialect::GeminiOpenApi => {
                (format!("models/{model}:generateContent"), GOOGLE)
            }
            Dialect::GeminiInteractions => ("interactions".into(), GOOGLE),
            Dialect::Bedrock if stream => (format!("model/{model}/converse-stream"), BEARER),
            Dialect::Bedrock => (format!("model/{model}/converse"), BEARER),
            Dialect::Ollama => ("api/chat".into(), BEARER),
            other => bail!("{other} is not a model's API"),
        })
    }

    /// OpenAI's own variable serves too, for its API and for servers that imitate it.
    fn key(&self) -> Option<String> {
        use Dialect::{LlamaCpp, OpenAiChat, OpenAiResponses};
        let is_openai = matches!(self.dialect, OpenAiChat | OpenAiResponses | LlamaCpp);
        let openai_key = std::env::var("OPENAI_API_KEY").ok().filter(|_| is_openai);
        self.key.clone().or(openai_key)
    }

    /// Sends a conversation, and gives the whole response.
    ///
    /// # Errors
    /// If the server cannot be reached, or refuses the request.
    pub fn ask(&self, request: &Request, history: &[Value]) -> Result<Value> {
        let body = self.post(request, history)?.into_body().into_reader();
        serde_json::from_reader(BufReader::new(body)).context("the response is not JSON")
    }

    /// [`ask`](Self::ask), with each event of the response given to `each`. A lost connection just
    /// ends the events: whoever reads them sees that the last is missing.
    ///
    /// # Errors
    /// As `ask`, and if an event is not JSON.
    pub fn follow(
        &self,
        request: &Request,
        history: &[Value],
        mut each: impl FnMut(Value),
    ) -> Result<()> {
        let body = self.post(request, history)?.into_body();
        let media_type = body.mime_type().unwrap_or_default().to_ascii_lowercase();
        events::read(&media_type, BufReader::new(body.into_reader()), &mut each)
    }

    fn post(&self, request: &Request, history: &[Value]) -> Result<Response<ureq::Body>> {
        let mut body = request.body(history);
        self.with
            .iter()
            .for_each(|(key, value)| body[key] = value.clone());
        let ((path, [header, prefix]), body) = (self.endpoint()?, body.to_string());
        let url = format!("{}/{path}", self.url.trim_end_matches('/'));
        let mut failures = 0;
        loop {
            // Only Anthropic reads its version header, and the others pass over it.
            let mut post = CLIENT
                .post(&url)
                .content_type("application/json")
                .header("anthropic-version", "2023-06-01");
            if let Some(key) = self.key() {
                post = post.header(header, format!("{prefix}{key}"));
            }
            let mut response = match post.send(&body) {
                // A server may close a kept connection just as it is used again.
                Err(ureq::Error::Io(_)) if failures == 0 => {
                    failures += 1;
                    continue;
                }
                sent => sent.with_context(|| format!("cannot reach {url}"))?,
            };
            let status = response.status();
            if status.is_success() {
                return Ok(response);
            }
            let wait = retry_after(&response).unwrap_or(Duration::from_secs(1 << failures));
            let may_pass = [429, 502, 503, 529].contains(&status.as_u16());
            let complaint = format!(
                "{url} answered {status}: {}",
                response.body_mut().read_to_string()?
            );
            ensure!(
                may_pass && failures < RETRIES && wait <= LONGEST_WAIT,
                complaint
            );
            eprintln!("{complaint}\nAsking again in {wait:.0?}.");
            std::thread::sleep(wait);
            failures += 1;
        }
    }
}

/// The header has a number of seconds, or a date.
fn retry_after<B>(response: &Response<B>) -> Option<Duration> {
    let text = response.headers().get("retry-after")?.to_str().ok()?;
    match text.parse() {
        Ok(seconds) => Duration::try_from_secs_f64(seconds).ok(),
        Err(_) => Some(
            httpdate::parse_http_date(text)
                .ok()?
                .duration_since(SystemTime::now())
                .unwrap_or_default(),
        ),
    }
}
