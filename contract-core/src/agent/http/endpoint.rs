//! The URL and the headers of a request.

use http::header::{CONTENT_TYPE, HeaderMap, HeaderValue};
use http::{Method, Uri};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

/// Where one provider takes its requests, below the base URL.
#[derive(Clone, Copy)]
pub(crate) struct ApiRoute {
    /// The segment, such as `v1`, that the provider's SDK adds to a base URL.
    pub version: Option<&'static str>,
    /// The rest of the path, for a model and for whether to stream. It may have a query. `None` if
    /// the path names the model, and there is none.
    pub path: fn(Option<&str>, bool) -> Option<String>,
    /// The key's header, and the text before the key.
    pub key_header: (&'static str, &'static str),
    pub headers: &'static [(&'static str, &'static str)],
}

impl ApiRoute {
    /// A route that takes its key as a bearer token.
    pub const fn bearer(path: fn(Option<&str>, bool) -> Option<String>) -> Self {
        Self {
            version: None,
            path,
            key_header: ("authorization", "Bearer "),
            headers: &[],
        }
    }
}

/// Percent-encodes a model's name, which may be an ARN with `/` and `:` in it.
pub(crate) fn path_segment(name: &str) -> String {
    const RESERVED: &AsciiSet = &NON_ALPHANUMERIC
        .remove(b'-')
        .remove(b'.')
        .remove(b'_')
        .remove(b'~');
    utf8_percent_encode(name, RESERVED).to_string()
}

/// A URL, and the headers that go to that URL alone.
#[derive(Clone)]
pub(crate) struct Endpoint {
    uri: Uri,
    headers: HeaderMap,
}

impl Endpoint {
    /// An error repeats neither the URL nor the key, as the two may have been swapped.
    pub fn new(
        route: &ApiRoute,
        base_url: &str,
        key: Option<&str>,
        model: Option<&str>,
        streams: bool,
    ) -> Result<Self, &'static str> {
        const NOT_A_URL: &str = "the endpoint must be a URL that starts with https:// or http://";
        let base: Uri = base_url.trim().parse().map_err(|_| NOT_A_URL)?;
        let (Some(scheme @ ("http" | "https")), Some(authority)) =
            (base.scheme_str(), base.authority())
        else {
            return Err(NOT_A_URL);
        };
        if authority.as_str().contains('@') {
            return Err("the endpoint's URL has a user name or a password: give a key instead");
        }
        let own = (route.path)(model.filter(|name| !name.is_empty()), streams)
            .ok_or("this provider has the model in its URL, so the request needs a model")?;
        let (own_path, own_query) = own.split_once('?').unwrap_or((&own, ""));

        let mut url = format!(
            "{scheme}://{authority}{}",
            full_path(route, &base, own_path)
        );
        let queries = [own_query, base.query().unwrap_or_default()];
        for (mark, query) in ['?', '&']
            .iter()
            .zip(queries.iter().filter(|it| !it.is_empty()))
        {
            url.push(*mark);
            url.push_str(query);
        }
        Ok(Self {
            uri: url.parse().map_err(|_| NOT_A_URL)?,
            headers: headers(route, key)?,
        })
    }

    /// Whether the host is OpenAI's, or Azure's, which serves OpenAI's models.
    pub fn is_openai(&self) -> bool {
        let host = self.uri.host().unwrap_or_default().to_ascii_lowercase();
        [".openai.com", ".azure.com", ".azure.us", ".azure.cn"]
            .iter()
            .any(|domain| host.ends_with(domain))
    }

    pub fn key(&self) -> Option<&str> {
        let value = self.headers.values().find(|value| value.is_sensitive())?;
        Some(value.to_str().ok()?.trim_start_matches("Bearer "))
    }

    pub fn post(&self, body: String) -> http::Request<String> {
        let mut request = http::Request::new(body);
        *request.method_mut() = Method::POST;
        *request.uri_mut() = self.uri.clone();
        *request.headers_mut() = self.headers.clone();
        request
    }
}

/// The base URL's path, and then what it lacks of the provider's own.
fn full_path(route: &ApiRoute, base: &Uri, own_path: &str) -> String {
    let path = base.path().trim_end_matches('/');
    let path = path.strip_suffix(&format!("/{own_path}")).unwrap_or(path);
    let last = path.rsplit('/').next().unwrap_or_default();
    let is_numbered = matches!(last.as_bytes(), [b'v', b'0'..=b'9', ..]);
    // Vertex AI has its version further up.
    let has_version = is_numbered || route.version == Some(last) || path.contains("/publishers/");
    match route.version.filter(|_| !has_version) {
        Some(version) => format!("{path}/{version}/{own_path}"),
        None => format!("{path}/{own_path}"),
    }
}

fn headers(route: &ApiRoute, key: Option<&str>) -> Result<HeaderMap, &'static str> {
    let mut headers = HeaderMap::new();
    headers.insert(CONTENT_TYPE, HeaderValue::from_static("application/json"));
    for (name, value) in route.headers {
        headers.insert(*name, HeaderValue::from_static(value));
    }
    // A key that was read from a file often ends in a line break.
    if let Some(key) = key.map(str::trim).filter(|key| !key.is_empty()) {
        let (name, prefix) = route.key_header;
        let mut value = HeaderValue::try_from(format!("{prefix}{key}"))
            .ok()
            .filter(|_| key.is_ascii())
            .ok_or("the key has a character that a header cannot hold")?;
        value.set_sensitive(true);
        headers.insert(name, value);
    }
    Ok(headers)
}
