//! Storing messages. No model rewrites them: a turn becomes a memory as it stands, less any secrets.

use std::collections::HashSet;

use memlace_api::{Added, Error, Mem0Owner, NewMemory, Operation, Result, Role, Time};
use memlace_engine::capture::without_secrets;
use memlace_engine::time::{self, Timezone, WrittenTime};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value};

use super::MOST_ITEMS;
use super::event::{self, Outcome};
use super::filter::items;
use super::ids::{IdKind, no_id_given, parse_id};
use super::request::Mem0Request;
use crate::caller::Caller;

const ASSISTANT: &str = "assistant";

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
struct Add {
    messages: Value,
    /// The typed options of the Python client put the ids here.
    filters: Map<String, Value>,
    metadata: Map<String, Value>,
    categories: Vec<String>,
    infer: Option<bool>,
    #[serde(deserialize_with = "time::optional")]
    timestamp: Option<Time>,
    /// Two other ways to say when the conversation took place.
    observation_datetime: Option<String>,
    observation_date: Option<String>,
    timezone: Option<Timezone>,
    #[serde(deserialize_with = "time::optional_until")]
    expiration_date: Option<Time>,
}

struct Turn {
    text: String,
    speaker: Option<String>,
    is_assistants: bool,
}

pub(super) fn add(mut request: Mem0Request) -> Result<Value> {
    let given = IdKind::ALL.map(|kind| request.arguments.remove(kind.argument()));
    let mut add: Add = request.remaining_arguments()?;
    let (mut user, mut template) = (None, NewMemory::default());
    for (kind, given) in IdKind::ALL.into_iter().zip(given) {
        let name = kind.argument();
        let in_metadata = IdKind::IN_METADATA.contains(&kind).then(|| add.metadata.remove(name)).flatten();
        let id = one_id([given, add.filters.remove(name), in_metadata]).map_err(|error| error.at(name))?;
        match kind {
            IdKind::User => user = id,
            IdKind::Run => template.session = id,
            IdKind::Agent | IdKind::App => {
                template.metadata.extend(id.map(|id| (name.to_owned(), id.into())))
            }
        }
    }
    if let Some(name) = add.filters.keys().next() {
        return Err(Error::invalid(format!("an add has no filter on {name:?}; give only ids in `filters`")));
    }
    if user.is_none() && template.session.is_none() && template.metadata.is_empty() {
        return Err(no_id_given());
    }
    template.mem0_owner = Some(if user.is_some() { Mem0Owner::User } else { Mem0Owner::Agent });
    template.metadata.extend(add.metadata);
    let observed = add.observation_datetime.or(add.observation_date).filter(|_| add.timestamp.is_none());
    let observed = observed.map(|text| WrittenTime::read(&text, add.timezone)).transpose()?;
    template.created_at = add.timestamp.or(observed.map(|observed| observed.time));
    template.timezone = add.timezone.or(observed.and_then(|observed| observed.timezone));
    (template.expires_at, template.tags) = (add.expiration_date, add.categories);

    let mut turns = turns(&add.messages)?;
    if add.infer != Some(false) {
        turns.iter_mut().for_each(|turn| turn.text = without_secrets(&turn.text));
    }
    let caller = request.caller.clone().within(user);
    let mut seen = HashSet::new();
    turns.retain(|turn| seen.insert((turn.speaker.clone(), turn.text.clone())));
    let memories = turns.into_iter().map(|turn| {
        let mut memory = caller.attributed(template.clone());
        (memory.content, memory.speaker) = (turn.text, turn.speaker);
        memory.role = turn.is_assistants.then_some(Role::Assistant);
        memory
    });
    Ok(request.in_expected_form(event::added(&store(&caller, memories.collect())?)))
}

/// An id may be given in several places, if they agree.
fn one_id(places: [Option<Value>; 3]) -> Result<Option<String>> {
    let given = places.iter().flatten().filter(|value| !value.is_null());
    let mut ids = given.map(parse_id).collect::<Result<Vec<_>>>()?;
    ids.dedup();
    match ids.as_slice() {
        [_, _, ..] => Err(Error::invalid("it is given twice, differently; give it once")),
        [id] if id == "*" => Err(Error::invalid("\"*\" stands for everybody; name one")),
        _ => Ok(ids.pop()),
    }
}

/// The turns that have text, without system instructions and tools' output.
fn turns(messages: &Value) -> Result<Vec<Turn>> {
    if items(messages).len() > MOST_ITEMS {
        return Err(Error::invalid(format!("there are over {MOST_ITEMS} messages; send them in parts")));
    }
    let mut turns = Vec::new();
    for message in items(messages) {
        let text = text_in(message.get("content").unwrap_or(message)).trim().to_owned();
        let name = message["name"].as_str().filter(|name| !name.trim().is_empty());
        let role = message["role"].as_str().unwrap_or("user");
        let (speaker, is_assistants) = match role.to_lowercase().as_str() {
            "system" | "developer" | "tool" | "function" => continue,
            "user" | "human" => (name, false),
            ASSISTANT | "ai" | "model" => (name.or(Some(ASSISTANT)), true),
            _ => (name.or(Some(role)), false),
        };
        if !text.is_empty() {
            turns.push(Turn { text, speaker: speaker.map(str::to_owned), is_assistants });
        }
    }
    if turns.is_empty() {
        return Err(Error::invalid(
            "`messages` has no text of a user or an assistant; send some, as images and files are not read",
        ));
    }
    Ok(turns)
}

fn text_in(content: &Value) -> String {
    let texts = items(content).iter().filter_map(|part| part.as_str().or_else(|| part["text"].as_str()));
    texts.collect::<Vec<_>>().join("\n")
}

fn store(caller: &Caller, memories: Vec<NewMemory>) -> Result<Vec<Outcome>> {
    let texts: Vec<_> = memories.iter().map(|memory| memory.content.clone()).collect();
    let added = caller.call(Operation::add_batch(memories))?;
    let outcome = |(added, text): (Added, _)| Outcome { id: added.id, text, is_repeat: added.duplicate };
    Ok(added.into_iter().zip(texts).map(outcome).collect())
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn only_what_people_and_assistants_say_is_a_turn() {
        let messages = json!([
            { "role": "system", "content": "Be brief." },
            { "role": "User", "content": [{ "type": "text", "text": "Hello." }, { "type": "image_url" }] },
            { "role": "ai", "content": " Hi. " },
            { "role": "user", "name": "Ann", "content": "" },
        ]);
        let found = turns(&messages).expect("two turns");
        let found: Vec<_> = found.iter().map(|turn| (turn.speaker.as_deref(), turn.text.as_str())).collect();
        assert_eq!(found, [(None, "Hello."), (Some(ASSISTANT), "Hi.")]);
        assert!(turns(&json!([{ "role": "tool", "content": "42" }])).is_err());
    }

    #[test]
    fn an_id_that_is_given_twice_must_agree() {
        assert_eq!(
            one_id([Some(json!(7)), Some(Value::Null), Some(json!("7"))]).ok(),
            Some(Some("7".to_owned()))
        );
        assert!(one_id([Some(json!("a")), None, Some(json!("b"))]).is_err());
        assert!(one_id([Some(json!("*")), None, None]).is_err());
    }
}
