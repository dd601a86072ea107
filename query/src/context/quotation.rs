//! A passage as a prompt quotes it: without comments, and with what is outdated on a line of its own.

use std::ops::Range;

use memlace_engine::NamespaceIndex;
use memlace_engine::index::{Entry, PassageId};
use memlace_text::markdown::heading;

use crate::Viewpoint;
use crate::outdated::{outdated_sentences, overlap};
use crate::spans::{joined, sentences_in};
use crate::wording::speaker;

/// One line of a prompt.
pub(super) struct Quotation {
    /// Its day, its memory's id, and who says it of whom.
    pub label: String,
    pub text: String,
}

/// The sentences of a passage that are in view and wanted: first those that are current, then the others.
pub(super) fn quotations(
    index: &NamespaceIndex,
    passage: PassageId,
    viewpoint: Viewpoint,
    is_wanted: impl Fn(&Range<usize>) -> bool,
) -> Vec<Quotation> {
    let slot = index.slot_of_passage(passage);
    let (entry, lapsed) = (index.entry(slot), outdated_sentences(index, slot, viewpoint));
    let text = entry.quotable();
    let mut sentences = sentences_in(text, entry.bytes_of(passage));
    sentences.retain(|sentence| viewpoint.shows(entry, sentence));
    // Headings go with both lines, unless they are all that there is.
    let titles = sentences.iter().position(|it| heading(&text[it.clone()]).is_none()).unwrap_or(0);
    let (headings, body) = sentences.split_at(titles);
    let (outdated, current): (Vec<_>, Vec<_>) =
        body.iter().filter(|sentence| is_wanted(sentence)).partition(|sentence| overlap(&lapsed, sentence));
    let parts = [(current, ""), (outdated, ", outdated")].into_iter().filter(|(part, _)| !part.is_empty());
    parts.map(|(part, mark)| quotation(entry, viewpoint, headings, &part, mark)).collect()
}

fn quotation(
    entry: &Entry,
    viewpoint: Viewpoint,
    headings: &[Range<usize>],
    body: &[&Range<usize>],
    mark: &str,
) -> Quotation {
    let memory = &entry.memory;
    let day = |sentence: &Range<usize>| {
        let said = memory.times_of(sentence).iter().rfind(|said| **said <= viewpoint.now);
        memory.timezone.day(said.copied().unwrap_or(memory.created_at))
    };
    let mut runs = body.chunk_by(|a, b| day(a) == day(b));
    let mut text =
        joined(entry.quotable(), headings.iter().chain(runs.next().into_iter().flatten().copied()));
    for run in runs {
        text += &format!(" [{}] {}", day(run[0]), joined(entry.quotable(), run.iter().copied()));
    }
    let project =
        memory.project.as_ref().filter(|_| viewpoint.project.is_none()).map(|name| format!(", in {name}"));
    let subject =
        entry.subject().filter(|name| !text.contains(*name)).map(|name| format!("(note on {name}) "));
    let speaker = speaker(memory).filter(|name| memory.is_assistants() || !text.starts_with(name));
    let [project, subject, speaker] =
        [project, subject, speaker.map(|name| name + ": ")].map(Option::unwrap_or_default);
    Quotation { label: format!("[{}, {}{project}{mark}] {subject}{speaker}", day(body[0]), memory.id), text }
}

#[cfg(test)]
mod tests {
    use memlace_engine::Role;
    use memlace_engine::index::fixture::{Fixture, year};
    use memlace_text::chunks;
    use memlace_text::markdown::Outline;

    use super::*;

    /// The lines for the first memory.
    fn quoted(told: Fixture) -> Vec<String> {
        let index = told.build();
        let all = index
            .entry(0)
            .passages
            .clone()
            .flat_map(|it| quotations(&index, it, year(2025).into(), |_| true));
        all.map(|Quotation { label, text }| label + &Vec::from_iter(text.split_whitespace()).join(" "))
            .collect()
    }

    #[test]
    fn each_sentence_has_its_own_day_and_only_one_that_has_ended_is_outdated() {
        let told = Fixture::default()
            .note(year(2019), "# Kite")
            .fact(year(2020), ("Kite:project", "budget", "$8k:value"))
            .appended()
            .fact(year(2020), ("Ada", "lives_in", "Oslo"))
            .appended()
            .fact(year(2022), ("Kite:project", "budget", "$9k:value"))
            .appended();
        assert_eq!(
            quoted(told),
            [
                "[2020-01-01, m0] # Kite Ada lives in Oslo. [2022-01-01] Kite budget $9k.",
                "[2020-01-01, m0, outdated] # Kite Kite budget $8k."
            ]
        );
    }

    #[test]
    fn a_comment_is_left_out_however_many_passages_it_spans() {
        let text = format!("Seen <!-- a --> here. %% {} %% Also seen.", "It is hidden. ".repeat(200));
        let told = Fixture::default().note(year(2020), &text);
        let told = told.with_analysis(|analysis| analysis.chunks = chunks(&text, &Outline::of(&text)));
        assert_eq!(quoted(told), ["[2020-01-01, m0] Seen here.", "[2020-01-01, m0] Also seen."]);
    }

    #[test]
    fn a_line_says_whose_note_it_is_from_and_whether_an_assistant_said_it() {
        let told = Fixture::default().note(year(2020), "Based in Oslo.");
        assert_eq!(
            quoted(told.clone().about("Ada:person")),
            ["[2020-01-01, m0] (note on Ada) Based in Oslo."]
        );
        let reply =
            told.with(|memory| (memory.role, memory.project) = (Some(Role::Assistant), Some("kite".into())));
        assert_eq!(quoted(reply), ["[2020-01-01, m0, in kite] assistant: Based in Oslo."]);
    }
}
