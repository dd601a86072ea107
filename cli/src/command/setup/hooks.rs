//! Our hooks in an agent's settings. An event lists handlers in Cursor, and groups of them elsewhere.

use clap::ValueEnum;
use memlace_api::Result;
use serde_json::{Value, json};

use super::agent::{Agent, Moment};
use super::json::{self, wrong_type};
use super::launch::Launch;
use super::scope::Scope;

const HOOKS: &str = "hooks";

/// `text` with the hooks of ours that `launch` calls for, and no others of ours.
pub(super) fn install(text: &str, launch: &Launch) -> Result<String> {
    let text = match launch.agent {
        Agent::Cursor => json::with_default(text, "version", &json!(1))?,
        _ => text.to_owned(),
    };
    json::edit(&text, HOOKS, |hooks| {
        for (moment, event) in events(launch.agent) {
            if !launch.captures && !launch.agent.takes_context(moment) {
                hooks.retain(|name, items| name != event || !is_emptied(items, launch));
                continue;
            }
            let command = launch.hook_command(moment)?;
            let items = hooks.entry(event).or_insert(json!([]));
            let items = items.as_array_mut().ok_or_else(|| wrong_type(event, "a list"))?;
            if !repoint(items, launch, &command) {
                items.push(launch.agent.hook_item(&command));
            }
        }
        Ok(())
    })
}

/// Points the hooks that are installed at the server's store and namespace, and adds none.
pub(super) fn refresh(text: &str, launch: &Launch) -> Result<String> {
    json::edit(text, HOOKS, |hooks| {
        for (moment, event) in events(launch.agent) {
            if let Some(items) = hooks.get_mut(event).and_then(Value::as_array_mut) {
                repoint(items, launch, &launch.hook_command(moment)?);
            }
        }
        Ok(())
    })
}

pub(super) fn remove(text: &str, launch: &Launch) -> Result<String> {
    json::edit(text, HOOKS, |hooks| {
        hooks.retain(|_, items| !is_emptied(items, launch));
        Ok(())
    })
}

/// The flags of an installed hook that stores turns, if there is one.
pub(super) fn capturing(text: &str, launch: &Launch) -> Option<Scope> {
    let hooks = json::member(text, HOOKS)?;
    let items = hooks.as_object()?.values().filter_map(Value::as_array).flatten();
    let handlers = items.flat_map(|item| item[HOOKS].as_array().into_iter().flatten().chain([item]));
    let lines = handlers
        .filter(|item| is_ours(item, launch))
        .filter_map(|item| shlex::split(item["command"].as_str()?));
    lines.map(|words| Scope::of(&words)).find(|scope| scope.captures)
}

fn events(agent: Agent) -> impl Iterator<Item = (Moment, &'static str)> {
    Moment::value_variants().iter().filter_map(move |&moment| Some((moment, agent.event(moment)?)))
}

fn is_ours(item: &Value, launch: &Launch) -> bool {
    item["command"].as_str().is_some_and(|command| launch.is_hook(command))
}

/// Changes only the command, so that the user's timeout, matcher and order stay. Says whether there
/// was a hook of ours.
fn repoint(items: &mut [Value], launch: &Launch, command: &str) -> bool {
    let mut is_found = false;
    for item in items {
        if is_ours(item, launch) {
            item["command"] = json!(command);
            is_found = true;
        } else if let Some(group) = item.get_mut(HOOKS).and_then(Value::as_array_mut) {
            is_found |= repoint(group, launch, command);
        }
    }
    is_found
}

/// Takes our hooks out of a list, and says whether they were all that it held.
fn is_emptied(items: &mut Value, launch: &Launch) -> bool {
    let Some(items) = items.as_array_mut().filter(|items| !items.is_empty()) else { return false };
    items.retain_mut(|item| {
        !is_ours(item, launch) && !item.get_mut(HOOKS).is_some_and(|group| is_emptied(group, launch))
    });
    items.is_empty()
}
