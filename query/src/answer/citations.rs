//! What an answer cites: a memory's sentence, or a fact that a user asserted.

use std::ops::Range;

use chrono::NaiveDate;
use memlace_engine::index::{EdgeId, Entry, Origin, Period, Side};
use memlace_engine::time::{self, Time};
use memlace_engine::{NamespaceIndex, Source};
use memlace_text::markdown::without_marker;
use memlace_text::vocabulary::USER;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::statements::{Statement, statements};
use crate::rank::Question;
use crate::wording::{Wording, due_in_words, speaker};

/// A sentence, and where it stands.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Citation {
    /// As it is written, or an asserted fact in words.
    pub text: String,
    /// The subject of its note, the heading that it stands under, and what introduces its list.
    pub context: Option<String>,
    /// Its memory's id, which is empty for an asserted fact.
    pub memory: String,
    /// When it was said.
    pub said_at: Time,
    /// The day of that, for its speaker.
    pub day: NaiveDate,
    /// Who said it. An agent's reply has `assistant` here.
    pub speaker: Option<String>,
    /// The project in which it was said.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub project: Option<String>,
    /// Its file, and its own lines there.
    pub source: Option<Source>,
    /// Something said later, or a correction, has taken its place.
    pub outdated: bool,
    /// It is a fact that a user asserted, and no memory's sentence.
    pub asserted: bool,
}

/// A statement of a memory, as it is cited. `lines` has the offsets of the memory's line ends.
pub(super) fn cited(
    entry: &Entry,
    lines: &[usize],
    Statement { bytes, setting }: &Statement,
    outdated: bool,
) -> Citation {
    let memory = &entry.memory;
    let source = memory.source.clone().map(|mut source| {
        let line = |at: usize| {
            Some(source.start_line?.saturating_add(lines.partition_point(|end| *end < at) as u64))
        };
        (source.start_line, source.end_line) = (line(bytes.start), line(bytes.end));
        source
    });
    let tidy = |text: &str| Vec::from_iter(text.split_whitespace()).join(" ");
    let text = without_marker(&entry.quotable()[bytes.clone()]);
    let subject = entry.subject().filter(|name| !setting.contains(*name)).map_or("", String::as_str);
    Citation {
        // A comment has left a gap.
        text: if memory.content[bytes.clone()].ends_with(text) { text.to_owned() } else { tidy(text) },
        context: Some(tidy(&format!("{subject} {setting}"))).filter(|context| !context.is_empty()),
        memory: memory.id.clone(),
        said_at: memory.time_of(bytes),
        day: memory.day_of(bytes),
        speaker: speaker(memory),
        project: memory.project.clone(),
        source,
        outdated,
        asserted: false,
    }
}

/// The offsets of a memory's line ends.
pub(super) fn line_ends(entry: &Entry) -> Vec<usize> {
    entry.quotable().match_indices('\n').map(|(at, _)| at).collect()
}

/// One sentence of a memory, in the setting of its statement.
pub(super) fn cited_sentence(entry: &Entry, bytes: Range<usize>, outdated: bool) -> Citation {
    let around = statements(entry.quotable()).into_iter().rfind(|it| it.bytes.contains(&bytes.start));
    let setting = around.map(|statement| statement.setting).unwrap_or_default();
    cited(entry, &line_ends(entry), &Statement { bytes, setting }, outdated)
}

pub(super) fn cited_assertion(
    index: &NamespaceIndex,
    question: &Question,
    (edge, period): (EdgeId, &Period),
) -> Citation {
    let [subject, object] =
        <[_; 2]>::from(index.graph().ends(edge)).map(|end| index.graph().entity(end).name.as_str());
    let (outdated, wording) = (!period.holds_at(question.now), Wording::of(index, edge));
    let until = period.to_day.filter(|_| outdated).map(|day| format!(" (until {day})"));
    let since = period.from_day.filter(|_| question.asks_when).map(|day| format!(" since {day}"));
    let due = due_in_words(period).map(|due| format!(", {due}"));
    let subject = wording.subject.map_or("", |_| if subject == USER { "The user" } else { subject });
    let fact = wording.join(subject, &wording.predicate, object);
    let said_at = period.from.unwrap_or(period.learned);
    Citation {
        text: [Some(fact), due, since, until, Some(".".to_owned())].into_iter().flatten().collect(),
        context: None,
        memory: String::new(),
        said_at,
        day: period.from_day.unwrap_or_else(|| time::day(said_at)),
        speaker: None,
        project: None,
        source: None,
        outdated,
        asserted: true,
    }
}

/// Both sides of the disputes over what a cited sentence states.
pub(super) fn dispute_in(index: &NamespaceIndex, citation: &Citation) -> Vec<Side> {
    let Some(slot) = index.slot_of(&citation.memory) else { return Vec::new() };
    let entry = index.entry(slot);
    let disputes = entry.edges().iter().filter_map(|&edge| {
        let mut periods = index.graph().edge(edge).periods.iter();
        let period = periods.find(|it| it.is_disputed() && it.supports.contains(&Origin::Memory(slot)))?;
        let is_cited = |bytes: Range<usize>| citation.text.contains(without_marker(&entry.quotable()[bytes]));
        index.sentences_stating(slot, edge).into_iter().any(is_cited).then(|| index.sides(edge, period))
    });
    disputes.flatten().collect()
}
