//! How a REST route is described once, and then both served and documented.

use std::collections::BTreeMap;
use std::io::Seek;
use std::sync::Arc;

use axum::body::{Body, Bytes};
use axum::extract::{Extension, Path, Request};
use axum::http::{Method, header};
use axum::response::{IntoResponse, Response};
use axum::routing::{MethodFilter, on};
use axum::{Json, Router};
use memlace_api::{Error, ExportRequest, Result};
use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};
use tokio_util::io::ReaderStream;

use super::request::{HttpError, add_field, form, json_object, read_body};

use crate::arguments::{flat_schema, read, take_flag, take_text};
use crate::caller::Caller;

/// The argument with which a write does not wait for the models.
pub(super) const DEFER: &str = "defer";

/// A request, as a route's code sees it.
pub(super) struct RouteRequest<I> {
    pub caller: Caller,
    /// The id or name in the URL's path.
    pub path_value: String,
    pub input: I,
    /// The body of a route that takes a file.
    pub file: Bytes,
}

/// Where a route's arguments are.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum InputPlace {
    Query,
    Json,
    /// In the query, while the body is a file.
    QueryAndFile,
}

type Describe = fn(&mut SchemaGenerator) -> Schema;
type Handler = dyn Fn(RouteRequest<Map<String, Value>>, &Value) -> Result<Response> + Send + Sync;

pub(super) struct Route {
    pub method: Method,
    pub path: &'static str,
    pub name: &'static str,
    pub summary: &'static str,
    pub input_place: InputPlace,
    /// Whether it takes [`DEFER`], in the query or the body.
    pub is_deferrable: bool,
    pub flat_input: Value,
    pub input: Describe,
    /// A JSON reply, and the field that it goes under, if any. `None` for a file.
    pub reply: Option<(Describe, &'static str)>,
    handler: Box<Handler>,
}

/// A route's method, path, name and summary.
pub(super) struct Endpoint(pub Method, pub &'static str, pub &'static str, pub &'static str);

impl Endpoint {
    /// A route that replies with JSON: the value, or an object with the value under `field`.
    pub fn json<I, O>(self, field: &'static str, run: fn(RouteRequest<I>) -> Result<O>) -> Route
    where
        I: DeserializeOwned + JsonSchema + 'static,
        O: Serialize + JsonSchema + 'static,
    {
        self.route(Some((SchemaGenerator::subschema_for::<O>, field)), move |request| {
            let reply = run(request)?;
            Ok(if field.is_empty() {
                Json(reply).into_response()
            } else {
                Json(BTreeMap::from([(field, reply)])).into_response()
            })
        })
    }

    /// A route that replies with an export. It is written out first, so that a slow reader holds
    /// nothing up, and a failure is not mistaken for a short file.
    pub fn export<I: DeserializeOwned + JsonSchema + 'static>(
        self,
        choose: fn(I) -> Result<ExportRequest>,
    ) -> Route {
        self.route(None, move |RouteRequest { caller, input, .. }| {
            let (request, mut file) = (choose(input)?, tempfile::tempfile().map_err(Error::output)?);
            caller.export(request, &mut file)?;
            file.rewind().map_err(Error::output)?;
            let headers = [
                (header::CONTENT_TYPE, request.format.media_type()),
                (header::CONTENT_DISPOSITION, "attachment"),
            ];
            Ok((headers, Body::from_stream(ReaderStream::new(tokio::fs::File::from_std(file))))
                .into_response())
        })
    }

    fn route<I: DeserializeOwned + JsonSchema>(
        self,
        reply: Option<(Describe, &'static str)>,
        run: impl Fn(RouteRequest<I>) -> Result<Response> + Send + Sync + 'static,
    ) -> Route {
        let Self(method, path, name, summary) = self;
        let flat_input = flat_schema::<I>();
        let handler = Box::new(move |RouteRequest { caller, path_value, input, file }, schema: &Value| {
            run(RouteRequest { caller, path_value, input: read(schema, input)?, file })
        });
        let input_place = if [Method::GET, Method::DELETE].contains(&method) {
            InputPlace::Query
        } else {
            InputPlace::Json
        };
        Route {
            method,
            path,
            name,
            summary,
            input_place,
            is_deferrable: false,
            flat_input,
            input: SchemaGenerator::subschema_for::<I>,
            reply,
            handler,
        }
    }
}

impl Route {
    pub fn taking_a_file(self) -> Self {
        Self { input_place: InputPlace::QueryAndFile, ..self }
    }

    pub fn deferrable(self) -> Self {
        Self { is_deferrable: true, ..self }
    }

    async fn serve(
        self: Arc<Self>,
        mut caller: Caller,
        path_value: String,
        request: Request,
    ) -> std::result::Result<Response, HttpError> {
        let (head, body) = request.into_parts();
        let query = form(head.uri.query().unwrap_or_default().as_bytes())?;
        let mut input = Map::new();
        for (name, value) in query.into_iter().filter(|(name, _)| name != "namespace") {
            add_field(&mut input, name, value.into());
        }
        let file = read_body(body, &caller.limits()?).await?;
        if self.input_place == InputPlace::Json && !file.is_empty() {
            input.extend(json_object(&head.headers, &file)?);
            caller = caller.within(take_text(&mut input, "namespace")?);
        }
        if self.is_deferrable {
            caller = caller.deferring(take_flag(&mut input, DEFER)?);
        }
        let run =
            move |caller| (self.handler)(RouteRequest { caller, path_value, input, file }, &self.flat_input);
        Ok(caller.unblock(run).await?)
    }
}

pub(super) fn router(routes: Vec<Route>) -> Router {
    routes.into_iter().fold(Router::new(), |router, route| {
        let (path, filter) =
            (route.path, MethodFilter::try_from(route.method.clone()).unwrap_or(MethodFilter::GET));
        let route = Arc::new(route);
        let serve = move |Extension(caller): Extension<Caller>,
                          path_value: Option<Path<String>>,
                          request: Request| {
            route.serve(caller, path_value.map(|Path(path_value)| path_value).unwrap_or_default(), request)
        };
        router.route(path, on(filter, serve))
    })
}
