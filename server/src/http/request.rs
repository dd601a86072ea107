//! Reading the parts of a request, and the error that refuses one.

use axum::Json;
use axum::body::{Body, Bytes};
use axum::http::header::{self, AsHeaderName};
use axum::http::{HeaderMap, HeaderValue, StatusCode, Uri};
use axum::response::{IntoResponse, Response};
use futures::TryStreamExt;
use memlace_api::{Error, ErrorKind, Result};
use memlace_engine::{Limits, json};
use percent_encoding::percent_decode;
use serde_json::{Map, Value, json};

/// A status, and the message that names the cause and the remedy.
pub(super) struct HttpError {
    pub status: StatusCode,
    kind: String,
    pub message: String,
}

impl HttpError {
    pub fn new(status: StatusCode, kind: &str, message: &str) -> Self {
        Self { status, kind: kind.to_owned(), message: message.to_owned() }
    }

    pub fn no_such_route() -> Self {
        Self::new(StatusCode::NOT_FOUND, "not_found", "nothing is here; /openapi.json lists the routes")
    }

    pub fn no_such_method() -> Self {
        Self::new(
            StatusCode::METHOD_NOT_ALLOWED,
            "invalid_input",
            "this route takes other methods; /openapi.json lists them",
        )
    }

    pub fn wrong_media_type(wanted: &str) -> Self {
        let problem = format!("the body has no known type; send it with `Content-Type: {wanted}`");
        Self::new(StatusCode::UNSUPPORTED_MEDIA_TYPE, "invalid_input", &problem)
    }
}

impl From<Error> for HttpError {
    fn from(error: Error) -> Self {
        let status = match error.kind() {
            ErrorKind::InvalidInput | ErrorKind::OverLimit => StatusCode::BAD_REQUEST,
            ErrorKind::NotFound => StatusCode::NOT_FOUND,
            ErrorKind::Forbidden => StatusCode::FORBIDDEN,
            ErrorKind::UnsupportedFormat => StatusCode::NOT_ACCEPTABLE,
            ErrorKind::Model | ErrorKind::Unavailable => StatusCode::SERVICE_UNAVAILABLE,
            _ => StatusCode::INTERNAL_SERVER_ERROR,
        };
        Self::new(status, json!(error.kind()).as_str().unwrap_or_default(), &error.to_string())
    }
}

impl IntoResponse for HttpError {
    fn into_response(self) -> Response {
        let mut response =
            (self.status, Json(json!({ "error": { "kind": self.kind, "message": self.message } })))
                .into_response();
        if self.status == StatusCode::UNAUTHORIZED {
            response.headers_mut().insert(header::WWW_AUTHENTICATE, HeaderValue::from_static("Bearer"));
        }
        response
    }
}

pub(super) fn text(headers: &HeaderMap, name: impl AsHeaderName) -> &str {
    headers.get(name).and_then(|value| value.to_str().ok()).unwrap_or_default()
}

/// The body's media type, without its parameters.
pub(super) fn media_type(headers: &HeaderMap) -> String {
    text(headers, header::CONTENT_TYPE).split(';').next().unwrap_or_default().trim().to_ascii_lowercase()
}

pub(super) async fn read_body(body: Body, limits: &Limits) -> std::result::Result<Bytes, HttpError> {
    let broken_off = |_| {
        let problem = "the request's body stopped before its end; send it again, without a pause";
        HttpError::new(StatusCode::REQUEST_TIMEOUT, "invalid_input", problem)
    };
    let too_large =
        |error: Error| HttpError::new(StatusCode::PAYLOAD_TOO_LARGE, "over_limit", &error.to_string());
    let (mut parts, mut bytes) = (body.into_data_stream(), Vec::new());
    while let Some(part) = parts.try_next().await.map_err(broken_off)? {
        limits.check_request(bytes.len() + part.len()).map_err(too_large)?;
        bytes.extend_from_slice(&part);
    }
    Ok(bytes.into())
}

/// The fields of a body that must be a JSON object.
pub(super) fn json_object(
    headers: &HeaderMap,
    body: &[u8],
) -> std::result::Result<Map<String, Value>, HttpError> {
    if media_type(headers) != "application/json" {
        return Err(HttpError::wrong_media_type("application/json"));
    }
    json::parse(body).map_err(|error| {
        Error::invalid(format!("the body is not a JSON object ({error}); correct it")).into()
    })
}

pub(super) fn utf8(bytes: Vec<u8>) -> Result<String> {
    String::from_utf8(bytes).map_err(|_| Error::invalid("the request is not valid UTF-8; send it as UTF-8"))
}

/// A form's fields. The usual parsers would turn bytes that are not UTF-8 into U+FFFD, in silence.
pub(super) fn form(encoded: &[u8]) -> Result<Vec<(String, String)>> {
    let decode = |part: &[u8]| {
        let spaced: Vec<_> = part.iter().map(|&byte| if byte == b'+' { b' ' } else { byte }).collect();
        utf8(percent_decode(&spaced).collect())
    };
    let pairs = encoded.split(|&byte| byte == b'&').filter(|pair| !pair.is_empty()).map(|pair| {
        let mut parts = pair.splitn(2, |&byte| byte == b'=');
        Ok((decode(parts.next().unwrap_or_default())?, decode(parts.next().unwrap_or_default())?))
    });
    pairs.collect()
}

/// The namespace that a request's query names.
pub(super) fn namespace_in(uri: &Uri) -> Result<Option<String>> {
    let fields = form(uri.query().unwrap_or_default().as_bytes())?;
    Ok(fields.into_iter().rfind(|(name, _)| name == "namespace").map(|(_, value)| value))
}

/// Adds a field of a query to some arguments. One that is repeated becomes a list.
pub(super) fn add_field(arguments: &mut Map<String, Value>, name: String, value: Value) {
    match arguments.get_mut(&name) {
        Some(Value::Array(earlier)) => earlier.push(value),
        Some(first) => *first = json!([first.take(), value]),
        None => drop(arguments.insert(name, value)),
    }
}

#[cfg(test)]
mod tests {
    use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn a_form_has_pluses_for_spaces_and_must_be_utf_8() {
        let fields = form(b"a=b+c%2B&&d&e=f=g").expect("a form");
        let wanted =
            [("a", "b c+"), ("d", ""), ("e", "f=g")].map(|(name, value)| (name.to_owned(), value.to_owned()));
        assert_eq!(fields, wanted);
        assert!(form(b"a=%FF").is_err());
    }

    proptest! {
        #![proptest_config(crate::seeded(128))]

        #[test]
        fn any_fields_survive_encoding(fields in prop::collection::vec((".{0,8}", ".{0,8}"), 0..4)) {
            let encode = |text: &str| utf8_percent_encode(text, NON_ALPHANUMERIC).to_string();
            let pairs: Vec<_> = fields.iter().map(|(name, value)| encode(name) + "=" + &encode(value)).collect();
            prop_assert_eq!(form(pairs.join("&").as_bytes()).ok(), Some(fields));
        }
    }
}
