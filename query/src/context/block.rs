//! The text of a context, and its budget.

use std::collections::HashSet;
use std::ops::Range;

use memlace_engine::NamespaceIndex;
use memlace_engine::index::{Dated, EdgeId, PassageId};
use memlace_text::{Status, name_key, words};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::quotation::{Quotation, quotations};
use crate::Viewpoint;
use crate::reliability::is_reliable;
use crate::wording::{dispute_in_words, due_in_words, in_words};

pub(super) const MOST_PASSAGES: usize = 60;
/// A list of facts may take this share of what is left of the budget, so that passages always have room.
const FACT_SHARE: f32 = 0.35;
/// A list is full once this many of its lines did not fit. One long line must not end it.
pub(super) const MOST_MISFITS: usize = 8;
/// A passage is cut to fit only if at least this many tokens of it remain.
const SHORTEST_CUT: usize = 24;

/// A block ready for a prompt.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Context {
    /// Markdown. Empty if there is nothing to say.
    pub text: String,
    /// An estimate of its tokens that errs on the high side.
    pub tokens: usize,
    /// The ids of the memories that it quotes.
    pub memories: Vec<String>,
}

/// An estimate of a text's tokens. Tokenizers differ, so it errs on the high side: five letters or two digits
/// make a token, as does each punctuation mark. Other scripts cost more.
pub(super) fn tokens(text: &str) -> usize {
    let cost = |word: &str| match word {
        _ if !word.is_ascii() => word.len().div_ceil(2),
        _ if word.contains(|c: char| c.is_ascii_digit()) => {
            word.len().div_ceil(2) + usize::from(word.contains(char::is_alphabetic)) * word.len() / 3
        }
        _ => word.len().div_ceil(5),
    };
    words(text).iter().map(|word| cost(word.text)).sum::<usize>().max(text.len().div_ceil(4)) + 1
}

/// The reliable facts among `edges` that hold.
pub(super) fn holding(
    index: &NamespaceIndex,
    edges: impl IntoIterator<Item = EdgeId>,
    viewpoint: Viewpoint,
) -> impl Iterator<Item = Dated<'_>> {
    let periods = edges.into_iter().filter_map(move |edge| Some((edge, viewpoint.holding(index, edge)?)));
    periods.filter(|(_, period)| is_reliable(index, period))
}

/// A fact with its date, and across projects with those that it is for.
pub(super) fn fact_line(index: &NamespaceIndex, (edge, period): Dated, viewpoint: Viewpoint) -> String {
    let when = match (period.status_at(viewpoint.now), period.to_day) {
        (Status::Ended, Some(to)) => Some(format!("ended {to}")),
        _ => due_in_words(period).or_else(|| period.from_day.map(|from| format!("since {from}"))),
    };
    let projects = if viewpoint.project.is_none() { index.projects_of(edge, period) } else { Vec::new() };
    let notes = Vec::from_iter(
        when.into_iter()
            .chain(projects.iter().map(|name| format!("in {name}")))
            .chain(dispute_in_words(index, edge, period)),
    )
    .join(", ");
    let fact = in_words(index, edge);
    one_line(&if notes.is_empty() { fact } else { format!("{fact} ({notes})") })
}

/// Joins a text's lines, so that stored text cannot start a heading or a list item of its own.
fn one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

pub(super) struct Block {
    pub context: Context,
    pub budget: usize,
    pub viewpoint: Viewpoint,
    /// The heading that the next line opens.
    heading: Option<String>,
    /// The facts and texts that have been offered already, so that none is repeated.
    said: HashSet<String>,
}

impl Block {
    pub fn new(budget: usize, viewpoint: Viewpoint) -> Self {
        Self { context: Context::default(), budget, viewpoint, heading: None, said: HashSet::new() }
    }

    /// Adds a line if the total then stays within `ceiling`.
    pub fn push(&mut self, line: &str, ceiling: usize) -> bool {
        let gap = if self.context.text.is_empty() { "" } else { "\n" };
        let text = format!(
            "{}- {line}\n",
            self.heading.as_ref().map(|heading| format!("{gap}## {heading}\n")).unwrap_or_default()
        );
        let fits = self.context.tokens + tokens(&text) <= ceiling.min(self.budget);
        if fits {
            self.context.tokens += tokens(&text);
            self.context.text += &text;
            self.heading = None;
        }
        fits
    }

    /// Begins a section. Its heading is written with its first line.
    pub fn open(&mut self, heading: &str) {
        self.heading = Some(heading.to_owned());
    }

    pub fn facts<'a>(
        &mut self,
        index: &NamespaceIndex,
        heading: &str,
        facts: impl IntoIterator<Item = Dated<'a>>,
    ) {
        self.open(heading);
        let ceiling =
            self.context.tokens + ((self.budget - self.context.tokens) as f32 * FACT_SHARE) as usize;
        let (mut misfits, viewpoint) = (0, self.viewpoint);
        for line in facts.into_iter().map(|fact| fact_line(index, fact, viewpoint)) {
            misfits += usize::from(self.said.insert(line.clone()) && !self.push(&line, ceiling));
            if misfits == MOST_MISFITS {
                break;
            }
        }
    }

    /// Quotes the sentences of a passage that `is_wanted` accepts. Returns whether it had any.
    pub fn quote(
        &mut self,
        index: &NamespaceIndex,
        passage: PassageId,
        is_wanted: impl Fn(&Range<usize>) -> bool,
    ) -> bool {
        let entry = index.entry(index.slot_of_passage(passage));
        let quotations = quotations(index, passage, self.viewpoint, is_wanted);
        for Quotation { label, text } in &quotations {
            let is_new =
                self.said.insert(format!("{:?} {}", (entry.speaker, entry.subject()), name_key(text)));
            if is_new && self.push_or_cut(one_line(&format!("{label}{text}"))) {
                self.context.memories.push(entry.memory.id.clone());
            }
        }
        self.context.memories.dedup();
        !quotations.is_empty()
    }

    /// Only the best passage is worth cutting; a later one gives way to a shorter one.
    fn push_or_cut(&mut self, mut line: String) -> bool {
        while !self.push(&line, self.budget) {
            let cut = line[..line.floor_char_boundary(line.len() * 4 / 5)]
                .trim_end_matches(|c: char| c.is_ascii_alphanumeric())
                .trim_end();
            if !self.context.memories.is_empty() || tokens(cut) < SHORTEST_CUT || !cut.contains("] ") {
                return false;
            }
            line = format!("{cut}…");
        }
        true
    }
}
