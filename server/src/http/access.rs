//! Access control. Other sites' pages are always refused. Until the store has a token, only the user who
//! started the server is let in; after that, only the bearers of tokens.

use std::net::IpAddr;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use axum::body::HttpBody;
use axum::extract::{Request, State};
use axum::http::{HeaderMap, HeaderValue, StatusCode, Uri, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use memlace_api::blocking::StoreHandle;
use memlace_api::{Error, Result};
use memlace_engine::Scope;

use super::metrics::SeesAllNamespaces;
use super::peer::Peer;
use super::request::{HttpError, namespace_in, text};
use super::{Options, mem0};
use crate::caller::Caller;

pub(super) struct Authenticator {
    store: Arc<StoreHandle>,
    options: Options,
    /// This is never cleared, so that `token open` does not open a server that is already running.
    needs_token: AtomicBool,
}

impl Authenticator {
    pub fn new(store: StoreHandle, options: Options) -> Result<Self> {
        let has_tokens = store.engine().requires_token()?;
        if !has_tokens && !options.listen.ip().is_loopback() {
            return Err(Error::invalid(format!(
                "{} can be reached from other machines, and the store has no token; run `memlace token create`, or listen on 127.0.0.1",
                options.listen
            )));
        }
        Ok(Self { store: Arc::new(store), options, needs_token: has_tokens.into() })
    }

    fn needs_token(&self) -> Result<bool> {
        if !self.needs_token.load(Ordering::Relaxed) && self.store.engine().requires_token()? {
            self.needs_token.store(true, Ordering::Relaxed);
        }
        Ok(self.needs_token.load(Ordering::Relaxed))
    }

    fn authenticate(&self, request: &Request) -> std::result::Result<(Caller, SeesAllNamespaces), HttpError> {
        let refused = |problem: &str| HttpError::new(StatusCode::UNAUTHORIZED, "unauthorized", problem);
        // Mem0's clients do not start without a key, so any will do until the store has tokens.
        let takes_any_key = mem0::serves(request.uri()) && !self.needs_token()?;
        let (name, mut scope) = match secret(request.headers()).filter(|_| !takes_any_key) {
            Some(secret) => {
                let unknown =
                    || refused("the token is unknown or revoked; make one with `memlace token create`");
                let token = self.store.engine().authenticate(secret)?.ok_or_else(unknown)?;
                self.needs_token.store(true, Ordering::Relaxed);
                (token.name, token.scope)
            }
            None if self.needs_token()? => {
                return Err(refused(
                    "this server needs a token; send the header `Authorization: Bearer TOKEN`",
                ));
            }
            None if !request.extensions().get().is_some_and(Peer::is_same_user) => {
                let problem = "this store has no token, so it serves only the user who started the server; \
                    that user can let others in with `memlace token create`";
                return Err(HttpError::new(StatusCode::FORBIDDEN, "forbidden", problem));
            }
            None => ("http".to_owned(), Scope::FULL),
        };
        let mut sees_all = scope.namespaces.is_none();
        if self.options.is_pinned {
            sees_all = scope.reaches(&self.options.namespace);
            scope = scope.pinned_to(&self.options.namespace);
        }
        let caller = Caller::new(self.store.clone(), scope, &self.options.namespace, &name);
        Ok((caller.within(namespace_in(request.uri())?), SeesAllNamespaces(sees_all)))
    }
}

fn secret(headers: &HeaderMap) -> Option<&str> {
    let (scheme, secret) = text(headers, header::AUTHORIZATION).split_once(' ')?;
    // Mem0's clients say "Token".
    ["bearer", "token"].iter().any(|known| scheme.eq_ignore_ascii_case(known)).then_some(secret.trim())
}

/// Gives the request its [`Caller`].
pub(super) async fn identify(
    State(authenticator): State<Arc<Authenticator>>,
    mut request: Request,
    next: Next,
) -> Response {
    match authenticator.authenticate(&request) {
        Ok((caller, sees_all)) => {
            request.extensions_mut().insert(sees_all);
            request.extensions_mut().insert(caller);
            next.run(request).await
        }
        Err(error) if mem0::serves(request.uri()) => mem0::error_response(error),
        Err(error) => error.into_response(),
    }
}

/// A web page can make a browser call this server directly, which shows in `Origin` or
/// `Sec-Fetch-Site`, or by pointing its own name here, which shows in `Host`. A page has no token,
/// so a server that asks for one may go by any name.
pub(super) async fn refuse_web_pages(
    State(authenticator): State<Arc<Authenticator>>,
    request: Request,
    next: Next,
) -> Response {
    let (headers, host) = (request.headers(), text(request.headers(), header::HOST));
    let is_loopback = |name: &str| {
        name.eq_ignore_ascii_case("localhost")
            || name.trim_matches(['[', ']']).parse().is_ok_and(|ip: IpAddr| ip.is_loopback())
    };
    let is_own_name = host.parse::<Uri>().ok().as_ref().and_then(Uri::host).is_some_and(is_loopback)
        || authenticator.needs_token().unwrap_or(false);
    let is_own_origin = headers
        .get(header::ORIGIN)
        .is_none_or(|origin| ["http", "https"].iter().any(|scheme| *origin == format!("{scheme}://{host}")));
    // A link to the explorer may be followed from anywhere.
    let is_sent_by_another_site =
        text(headers, "sec-fetch-site").ends_with("-site") && request.uri().path() != "/";
    if !is_own_name || !is_own_origin || is_sent_by_another_site {
        let problem =
            "requests from web pages and under other host names are refused; call the server's own address";
        return closing(HttpError::new(StatusCode::FORBIDDEN, "forbidden", problem).into_response());
    }
    let has_body = !request.body().is_end_stream();
    let mut response = next.run(request).await;
    if has_body && response.status().is_client_error() {
        response = closing(response);
    }
    response.headers_mut().insert(header::X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff"));
    response.headers_mut().entry(header::CACHE_CONTROL).or_insert(HeaderValue::from_static("no-store"));
    response
}

/// A refused request's body may not have been read to its end, so its connection cannot be used again.
fn closing(mut response: Response) -> Response {
    response.headers_mut().insert(header::CONNECTION, HeaderValue::from_static("close"));
    response
}
