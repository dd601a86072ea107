//! `memlace serve`: the SPARQL endpoint, on loopback.

use std::io;
use std::net::{IpAddr, SocketAddr, TcpListener};
use std::sync::Arc;

use axum::body::to_bytes;
use axum::extract::{Request, State};
use axum::http::{HeaderMap, Method, StatusCode, Uri, header};
use axum::middleware::{self, Next};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use axum::{Json, Router};
use percent_encoding::percent_decode;

use super::Shared;
use crate::{Error, ErrorKind, Result, Sparql, parse_time};

struct Server {
    shared: Arc<Shared>,
    /// The namespace of requests that name none.
    namespace: String,
}

/// A status, and a message in plain text.
struct Refusal(StatusCode, String);

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        (self.0, self.1 + "\n").into_response()
    }
}

impl From<Error> for Refusal {
    fn from(error: Error) -> Self {
        let status = match error.kind() {
            ErrorKind::InvalidInput | ErrorKind::OverLimit => StatusCode::BAD_REQUEST,
            ErrorKind::NotFound => StatusCode::NOT_FOUND,
            _ => StatusCode::INTERNAL_SERVER_ERROR,
        };
        Self(status, error.to_string())
    }
}

pub(super) fn listen(address: SocketAddr) -> Result<TcpListener> {
    if !address.ip().is_loopback() {
        return Err(Error::invalid(format!(
            "{address} can be reached from other machines, and memlace asks for no password; listen on 127.0.0.1"
        )));
    }
    TcpListener::bind(address).map_err(|error| {
        Error::invalid(format!("cannot listen on {address}: {error}; choose another port with --listen"))
    })
}

pub(super) fn serve(
    listener: TcpListener,
    shared: Arc<Shared>,
    namespace: String,
) -> io::Result<impl Future<Output = io::Result<()>>> {
    listener.set_nonblocking(true)?;
    eprintln!("Serving {} at http://{}/sparql", shared.address.store.display(), listener.local_addr()?);
    let routes = Router::new()
        .route("/sparql", get(sparql).post(sparql))
        .route("/health", get(async || Json(serde_json::json!({ "status": "ok" }))))
        .fallback(async || {
            Refusal(StatusCode::NOT_FOUND, "nothing is here; send SPARQL queries to /sparql".to_owned())
        })
        .layer(middleware::from_fn(only_from_this_machine))
        .with_state(Arc::new(Server { shared, namespace }));
    Ok(axum::serve(tokio::net::TcpListener::from_std(listener)?, routes).into_future())
}

/// A web page can make a browser call loopback, directly or by pointing its own name there. The
/// first shows in `Origin`, and the second in `Host`.
async fn only_from_this_machine(request: Request, next: Next) -> Response {
    let host = text(request.headers(), header::HOST).parse::<Uri>().ok();
    let is_loopback = |name: &str| {
        name.eq_ignore_ascii_case("localhost")
            || name.trim_matches(['[', ']']).parse().is_ok_and(|ip: IpAddr| ip.is_loopback())
    };
    let origin = request.headers().get(header::ORIGIN);
    let is_own_origin =
        origin.is_none_or(|origin| *origin == format!("http://{}", text(request.headers(), header::HOST)));
    if !host.as_ref().and_then(Uri::host).is_some_and(is_loopback) || !is_own_origin {
        let problem =
            "requests from web pages and under other host names are refused; call 127.0.0.1 directly";
        return Refusal(StatusCode::FORBIDDEN, problem.to_owned()).into_response();
    }
    let mut response = next.run(request).await;
    response
        .headers_mut()
        .insert(header::X_CONTENT_TYPE_OPTIONS, header::HeaderValue::from_static("nosniff"));
    response
}

fn text(headers: &HeaderMap, name: header::HeaderName) -> &str {
    headers.get(name).and_then(|value| value.to_str().ok()).unwrap_or_default()
}

fn utf8(bytes: Vec<u8>) -> Result<String> {
    String::from_utf8(bytes).map_err(|_| Error::invalid("the request is not valid UTF-8; send it as UTF-8"))
}

fn form(encoded: &[u8]) -> Result<Vec<(String, String)>> {
    let decode = |part: &[u8]| {
        let spaced: Vec<_> = part.iter().map(|&byte| if byte == b'+' { b' ' } else { byte }).collect();
        utf8(percent_decode(&spaced).collect())
    };
    let pairs = encoded.split(|&byte| byte == b'&').map(|pair| {
        let mut parts = pair.splitn(2, |&byte| byte == b'=');
        Ok((decode(parts.next().unwrap_or_default())?, decode(parts.next().unwrap_or_default())?))
    });
    pairs.collect()
}

/// The media types that a client accepts, those it likes best first.
fn accepted(headers: &HeaderMap) -> Vec<String> {
    let offers = text(headers, header::ACCEPT).split(',').filter_map(|offer| {
        let mut parts = offer.split(';').map(str::trim);
        let media_type = parts.next().filter(|media_type| !media_type.is_empty())?.to_ascii_lowercase();
        let quality = parts.find_map(|part| part.strip_prefix("q=")?.parse::<f32>().ok()).unwrap_or(1.0);
        (quality > 0.0).then_some((quality, media_type))
    });
    let mut offers: Vec<_> = offers.collect();
    offers.sort_by(|a, b| b.0.total_cmp(&a.0).then(a.1.contains('*').cmp(&b.1.contains('*'))));
    offers.into_iter().map(|(_, media_type)| media_type).collect()
}

async fn sparql(
    State(server): State<Arc<Server>>,
    request: Request,
) -> std::result::Result<Response, Refusal> {
    let leaving =
        || Refusal(StatusCode::SERVICE_UNAVAILABLE, "the server is stopping; start it again".to_owned());
    let limits = server.shared.begin().ok_or_else(leaving)?.store.config().limits.clone();
    let (head, body) = request.into_parts();
    let mut fields = form(head.uri.query().unwrap_or_default().as_bytes())?;
    if head.method == Method::POST {
        let Ok(body) = to_bytes(body, limits.request_bytes).await else {
            let problem = limits.check_request(usize::MAX).err().map(|error| error.to_string());
            return Err(Refusal(StatusCode::PAYLOAD_TOO_LARGE, problem.unwrap_or_default()));
        };
        match text(&head.headers, header::CONTENT_TYPE)
            .split(';')
            .next()
            .unwrap_or_default()
            .trim()
            .to_ascii_lowercase()
            .as_str()
        {
            "application/x-www-form-urlencoded" => fields.extend(form(&body)?),
            "application/sparql-query" | "application/sparql-update" => {
                fields.push(("query".to_owned(), utf8(body.into())?))
            }
            _ => {
                let problem = "the body has no known type; send application/sparql-query or application/x-www-form-urlencoded";
                return Err(Refusal(StatusCode::UNSUPPORTED_MEDIA_TYPE, problem.to_owned()));
            }
        }
    }
    let values = |names: &[&str]| -> Vec<String> {
        fields
            .iter()
            .filter(|(name, _)| names.contains(&name.as_str()))
            .map(|(_, value)| value.clone())
            .collect()
    };
    // An update goes to the parser too, which refuses it with the remedy.
    let [text] = &values(&["query", "update"])[..] else {
        return Err(Error::invalid("the request needs exactly one query; try /sparql?query=ASK{}").into());
    };
    let mut query = Sparql::from(text.as_str());
    query.formats = accepted(&head.headers);
    query.as_of = values(&["as-of"]).pop().map(|time| parse_time(&time)).transpose()?;
    let namespace = values(&["namespace"]).pop().unwrap_or_else(|| server.namespace.clone());

    let run = move || {
        Ok::<_, Refusal>(server.shared.begin().ok_or_else(leaving)?.namespace(namespace).sparql(query)?)
    };
    let answer = tokio::task::spawn_blocking(run).await.map_err(|_| leaving())??;
    Ok(([(header::CONTENT_TYPE, answer.media_type), (header::VARY, "Accept".to_owned())], answer.body)
        .into_response())
}
