//! A request of Mem0's clients: its arguments, and the form of reply that it expects.

use axum::extract::{RawPathParams, Request};
use axum::http::header;
use memlace_api::{Error, Result};
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};

use super::MOST_ITEMS;
use crate::arguments::{flat_schema, parse_embedded, read};
use crate::caller::Caller;
use crate::http::request::{HttpError, add_field, form, json_object, read_body, text};

const DEFAULT_PAGE_SIZE: usize = 100;

/// These address Mem0's accounts, steer its models, or ask for expired text.
/// Any other unknown argument is an error.
const IGNORED_ARGUMENTS: [&str; 21] = [
    "org_id",
    "project_id",
    "org_name",
    "project_name",
    "version",
    "api_version",
    "source",
    "async_mode",
    "custom_instructions",
    "agent_custom_instructions",
    "custom_categories",
    "structured_data_schema",
    "prompt_profile_id",
    "show_expired",
    "includes",
    "excludes",
    "immutable",
    "enable_graph",
    "keyword_search",
    "filter_memories",
    "temporal_reasoning",
];

pub(super) struct Mem0Request {
    pub caller: Caller,
    /// The id or name in the URL's path.
    pub path_value: String,
    /// The type of entity in the path.
    pub kind: String,
    /// The arguments of the query string and the body together.
    pub arguments: Map<String, Value>,
    pub is_v3: bool,
    /// The older routes reply with a bare list, unless asked for an object.
    wants_object: bool,
    /// The request's own address, up to where a page number would go.
    link: String,
}

impl Mem0Request {
    pub async fn read(
        caller: Caller,
        names: &RawPathParams,
        request: Request,
    ) -> std::result::Result<Self, HttpError> {
        let (head, body) = request.into_parts();
        let query = head.uri.query().unwrap_or_default();
        let mut arguments = Map::new();
        for (name, value) in form(query.as_bytes())?.into_iter().filter(|(name, _)| name != "namespace") {
            let value =
                if name == "filters" || name == "metadata" { object_in(&value)? } else { value.into() };
            add_field(&mut arguments, name, value);
        }
        let body = read_body(body, &caller.limits()?).await?;
        if !body.is_empty() {
            arguments.extend(json_object(&head.headers, &body)?);
        }
        arguments.retain(|name, _| !IGNORED_ARGUMENTS.contains(&name.as_str()));

        let named = |wanted| names.iter().find(|(name, _)| *name == wanted).unwrap_or_default().1.to_owned();
        let (path, host) = (head.uri.path(), text(&head.headers, header::HOST));
        let scheme = if text(&head.headers, "x-forwarded-proto") == "https" { "https" } else { "http" };
        let others = query.split('&').filter(|pair| !pair.is_empty() && !pair.starts_with("page="));
        let is_v3 = path.starts_with("/v3/");
        Ok(Self {
            caller,
            path_value: named("id"),
            kind: named("type"),
            wants_object: arguments.remove("output_format").is_some_and(|format| format == "v1.1") || is_v3,
            arguments,
            is_v3,
            link: format!(
                "{scheme}://{host}{path}?{}",
                String::from_iter(others.flat_map(|pair| [pair, "&"]))
            ),
        })
    }

    /// The arguments that have not been taken out.
    pub fn remaining_arguments<T: DeserializeOwned + JsonSchema>(&mut self) -> Result<T> {
        typed(std::mem::take(&mut self.arguments))
    }

    /// The whole reply, or only its `results` for a client that expects a bare list.
    pub fn in_expected_form(&self, mut reply: Value) -> Value {
        if self.wants_object { reply } else { reply["results"].take() }
    }

    pub fn paged(&self, page: Page, count: usize, results: Vec<Value>) -> Value {
        let link = |number: usize| format!("{}page={number}", self.link);
        json!({
            "count": count,
            "next": (page.offset().saturating_add(page.size) < count).then(|| link(page.number + 1)),
            "previous": (page.number > 1).then(|| link(page.number - 1)),
            "results": results,
        })
    }
}

pub(super) fn typed<T: DeserializeOwned + JsonSchema>(arguments: Map<String, Value>) -> Result<T> {
    read(&flat_schema::<T>(), arguments)
}

/// An object in a query, which the Python client writes as Python prints it.
fn object_in(text: &str) -> Result<Value> {
    parse_embedded(text).filter(Value::is_object).ok_or_else(|| {
        Error::invalid(
            "`filters` or `metadata` in the query cannot be read; give it as JSON, or give `user_id`",
        )
    })
}

#[derive(Clone, Copy)]
pub(super) struct Page {
    /// Pages are counted from 1.
    number: usize,
    pub size: usize,
}

impl Page {
    pub const WHOLE: Self = Self { number: 1, size: usize::MAX };

    pub fn new(number: Option<usize>, size: Option<usize>) -> Result<Self> {
        let page = Self { number: number.unwrap_or(1), size: size.unwrap_or(DEFAULT_PAGE_SIZE) };
        if page.number == 0 || !(1..=MOST_ITEMS).contains(&page.size) {
            return Err(Error::invalid(format!(
                "there is no such page; count pages from 1, and give a size from 1 to {MOST_ITEMS}"
            )));
        }
        Ok(page)
    }

    pub fn offset(self) -> usize {
        (self.number - 1).saturating_mul(self.size)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pages_are_counted_from_one_and_never_overflow() {
        let offset = |number, size| Page::new(Some(number), Some(size)).map(Page::offset).ok();
        assert_eq!(
            [offset(1, 10), offset(3, 10), offset(usize::MAX, 10)],
            [Some(0), Some(20), Some(usize::MAX)]
        );
        assert_eq!([offset(0, 10), offset(1, 0), offset(1, MOST_ITEMS + 1)], [None; 3]);
    }
}
