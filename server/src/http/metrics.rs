//! Counts and timings for Prometheus, and the log of failed requests. Neither holds a namespace or any user's text.

use std::sync::Arc;

use axum::extract::{Extension, MatchedPath, Request, State};
use axum::http::{StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use memlace_api::Error;
use prometheus::core::Collector;
use prometheus::{
    HistogramVec, IntCounterVec, IntGauge, Registry, TEXT_FORMAT, TextEncoder, histogram_opts, opts,
};

use super::request::HttpError;
use crate::caller::Caller;

pub(super) struct Metrics {
    registry: Registry,
    requests: IntCounterVec,
    seconds: HistogramVec,
}

impl Metrics {
    pub fn new() -> prometheus::Result<Self> {
        let metrics = Self {
            registry: Registry::new_custom(Some("memlace".to_owned()), None)?,
            requests: IntCounterVec::new(
                opts!("http_requests_total", "Requests answered"),
                &["route", "status"],
            )?,
            seconds: HistogramVec::new(
                histogram_opts!("http_request_duration_seconds", "Time to answer"),
                &["route"],
            )?,
        };
        metrics.registry.register(Box::new(metrics.requests.clone()))?;
        metrics.registry.register(Box::new(metrics.seconds.clone()))?;
        Ok(metrics)
    }
}

pub(super) async fn count(State(metrics): State<Arc<Metrics>>, request: Request, next: Next) -> Response {
    let route = request.extensions().get::<MatchedPath>().map_or("other", MatchedPath::as_str).to_owned();
    let _timer = metrics.seconds.with_label_values(&[&route]).start_timer();
    let response = next.run(request).await;
    if response.status().is_client_error() || response.status().is_server_error() {
        tracing::warn!(%route, status = response.status().as_u16(), "a request failed");
    }
    metrics.requests.with_label_values(&[route.as_str(), response.status().as_str()]).inc();
    response
}

pub(super) async fn report(
    State(metrics): State<Arc<Metrics>>,
    Extension(caller): Extension<Caller>,
    Extension(reach): Extension<SeesAllNamespaces>,
) -> Result<Response, HttpError> {
    if !reach.0 {
        let problem = "the metrics cover every namespace; use a token made with --all-namespaces";
        return Err(HttpError::new(StatusCode::FORBIDDEN, "forbidden", problem));
    }
    let (namespaces, pending) =
        caller.unblock(|caller| Ok((caller.namespaces()?, caller.pending()?))).await?;
    let mut families = metrics.registry.gather();
    for (name, help, value) in [
        ("namespaces", "Namespaces that hold something", namespaces.len() as i64),
        ("memories", "Live memories", namespaces.iter().map(|namespace| namespace.memories as i64).sum()),
        ("ingest_backlog", "Memories that the models have yet to read", pending.backlog as i64),
        (
            "erasure_due",
            "1 while deleted text may still be in the files",
            pending.erasure_seconds.is_some().into(),
        ),
        (
            "erasure_wait_seconds",
            "How long the oldest of that text has waited",
            pending.erasure_seconds.unwrap_or(0),
        ),
    ] {
        let gauge = IntGauge::new(format!("memlace_{name}"), help).map_err(Error::output)?;
        gauge.set(value);
        families.extend(gauge.collect());
    }
    let text = TextEncoder::new().encode_to_string(&families).map_err(Error::output)?;
    Ok(([(header::CONTENT_TYPE, TEXT_FORMAT)], text).into_response())
}

/// Whether the caller's token reaches every namespace that this server serves.
#[derive(Clone, Copy)]
pub(super) struct SeesAllNamespaces(pub bool);
