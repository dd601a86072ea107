//! The prompts and final replies in what agents and chat apps write to disk.
//!
//! None of these formats has a published schema, so a record or a field that is not known is passed over.

mod chatgpt;
mod claude_ai;
mod claude_code;
mod codex;
mod conversation;
mod detect;
mod gemini;

use std::collections::HashSet;
use std::io::BufRead;

use serde_json::Value;

use self::conversation::Conversation;
pub use self::detect::{Client, field_names};
use super::{Lines, Record, Records, json, lines};
use crate::import::input::Input;
use crate::{Limits, Result};

/// The longest record or conversation. It may hold pictures and tools' output, of which nothing is kept.
const LONGEST_RECORD: usize = 64 << 20;

/// A client that writes one conversation as a log of records. Any record may withdraw earlier turns.
trait Log {
    fn read(&mut self, record: &Value, conversation: &mut Conversation);

    /// For what had to wait for the last record.
    fn finish(&mut self, _: &mut Conversation) {}
}

pub fn records<'a>(client: Client, text: impl BufRead + 'a, input: &Input) -> Records<'a> {
    let records = match client {
        Client::ChatGpt | Client::ClaudeAi | Client::Gemini { is_one_object: true } => {
            json::records(text, LONGEST_RECORD)
        }
        _ => lines::records(Lines::new(
            text,
            &Limits { request_bytes: 3 * LONGEST_RECORD, ..Limits::default() },
        )),
    };
    let input = input.clone();
    match client {
        Client::ChatGpt => of_export(records, "chatgpt", chatgpt::read, input),
        Client::ClaudeAi => of_export(records, "claude-ai", claude_ai::read, input),
        Client::ClaudeCode => of_log(records, "claude-code", claude_code::Transcript::default(), &input),
        Client::Codex => of_log(records, "codex", codex::Rollout::default(), &input),
        Client::Gemini { .. } => {
            of_log(records, "gemini", gemini::Session::at(input.path.as_deref()), &input)
        }
    }
}

/// Each record is a whole conversation, and only one is held at a time.
fn of_export<'a>(
    records: Records<'a>,
    client: &'static str,
    read: fn(&Value, &mut Conversation),
    input: Input,
) -> Records<'a> {
    Box::new(records.flat_map(move |record| match record {
        Ok(Record { line, item, fields: Ok(fields) }) => {
            let mut conversation = Conversation::new(client);
            (conversation.line, conversation.item) = (line, item);
            read(&fields.into(), &mut conversation);
            conversation.into_records(&input).map(Ok).collect()
        }
        other => vec![other],
    }))
}

fn of_log<'a>(records: Records, client: &'static str, mut log: impl Log, input: &Input) -> Records<'a> {
    let (mut conversation, mut errors) = (Conversation::new(client), Vec::<Result<Record>>::new());
    let mut records = records.peekable();
    while let Some(record) = records.next() {
        match record {
            Ok(Record { line, fields: Ok(fields), .. }) => {
                conversation.line = line;
                log.read(&fields.into(), &mut conversation);
            }
            // The last line of a session that is still running may be half written.
            Ok(_) if conversation.line > 0 && records.peek().is_none() => {}
            Ok(unreadable) => errors.push(Ok(unreadable)),
            Err(error) => return Box::new(std::iter::once(Err(error))),
        }
    }
    log.finish(&mut conversation);
    errors.extend(conversation.into_records(input).map(Ok));
    Box::new(errors.into_iter())
}

fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

fn owned(text: &Value) -> Option<String> {
    text.as_str().map(str::to_owned)
}

/// The text of a message's content, which is a string, or blocks of which only some are text.
fn text_of(content: &Value) -> String {
    let is_text = |block: &&Value| {
        block["thought"] != true
            && block["type"].as_str().is_none_or(|kind| kind.eq_ignore_ascii_case("text"))
    };
    let blocks = if content.is_array() { items(content) } else { std::slice::from_ref(content) };
    let texts = blocks.iter().filter(is_text).filter_map(|block| block.as_str().or(block["text"].as_str()));
    texts.collect::<Vec<_>>().join("\n")
}

/// The branch of a tree that ends in `last`, from its root on. `parent` may lead in a circle.
fn branch<'a>(last: Option<&'a Value>, parent: impl Fn(&'a Value) -> Option<&'a Value>) -> Vec<&'a Value> {
    let mut seen = HashSet::new();
    let upwards = std::iter::successors(last, |node| parent(node));
    let mut nodes: Vec<_> = upwards.take_while(|node| seen.insert(std::ptr::from_ref(*node))).collect();
    nodes.reverse();
    nodes
}
