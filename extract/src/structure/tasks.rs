//! A task is a commitment, which has ended once it is ticked. Until then its words state nothing else.

use std::ops::Range;

use memlace_text::vocabulary::{CLAUSE, COMMITTED_TO, PERSON};
use memlace_text::{Status, Word};

use super::Sentence;
use crate::arguments::{Argument, Literal, Referent};
use crate::layout::Task;
use crate::mentions::Name;
use crate::network::pairs::Role;
use crate::pronouns::Pronoun;
use crate::reading::Reading;

/// In Obsidian's Tasks, each of these starts what is said about a task. Only the first marks when it is due.
const SIGNS: &[&str] = &["📅", "⏳", "🛫", "➕", "✅", "❌", "🔁", "🔺", "⏫", "🔼", "🔽", "⏬"];
const DUE_CUES: &[&str] = &["by", "before", "due", "deadline"];

impl Sentence<'_> {
    pub(super) fn read_task(&mut self, task: &Task) {
        // A ticked line may report news, as "Ada joined Fernwick" does.
        let Reading { arguments, links, .. } = self.reading;
        links.retain(|link| {
            let (subject, object) = (&arguments[link.subject], &arguments[link.object]);
            task.is_closed
                && subject.name().is_some()
                && !subject.is_in_context()
                && object.role() != Role::Clause
        });
        let mut words = self.words_in(&task.text);
        if words.is_empty() || task.text.start < self.bytes.start {
            return;
        }
        let named = task.assignee.as_ref().and_then(|cell| self.assignee_in(self.whole(cell)?));
        let named =
            named.or_else(|| self.leading_assignee(&mut words)).or_else(|| self.tagged_assignee(&words));
        words.end =
            (words.start + 1..words.end).find(|&at| self.opens_remarks(at, words.end)).unwrap_or(words.end);
        while words.len() > 1
            && self.words[words.end - 1].is_any(&[".", ",", ";", ":", "(", "[", "-", "–", "—"])
        {
            words.end -= 1;
        }
        if !self.words[words.clone()].iter().any(Word::is_alphanumeric) {
            return;
        }
        let signs = &self.words;
        let is_other_date = |it: &Argument| {
            it.is_date() && signs[..it.words.start].last().is_some_and(|sign| sign.is_any(&SIGNS[1..]))
        };
        self.reading.remove(|it| it.role() == Role::Clause || is_other_date(it));
        let speaker = Argument { words: 0..0, referent: Referent::Pronoun(Pronoun::Speaker) };
        let literal = Literal { kind: CLAUSE, text: self.written(&words).to_owned(), certainty: 1.0 };
        self.reading.state(
            named.map_or(speaker, Argument::named),
            COMMITTED_TO,
            Argument { words, referent: Referent::Literal(literal) },
            if task.is_closed { Status::Ended } else { Status::Holds },
        );
    }

    fn assignee_in(&self, cell: Range<usize>) -> Option<Name> {
        let tagged = self.names_in(&cell).next().cloned();
        tagged.or_else(|| {
            Name::typed(self.text, &self.words, cell.clone(), PERSON)
                .filter(|_| !super::fields::is_blank(self.written(&cell)))
        })
    }

    /// "Bram to send the deck", or "Bram: send the deck". The name is taken off the task's words.
    fn leading_assignee(&self, task: &mut Range<usize>) -> Option<Name> {
        let start = task.start + usize::from(self.words[task.start].text == "@");
        let name = self.names_in(task).find(|name| name.words.start == start && name.kind == PERSON)?.clone();
        let is_cue = self.words.get(name.words.end)?.is_any(&[":", "to", "will", "-", "–", "—"]);
        let rest = name.words.end + usize::from(is_cue);
        ((is_cue || start > task.start) && rest < task.end).then(|| {
            task.start = rest;
            name
        })
    }

    /// "Send the deck @Bram". In "Ask @Bram for the deck" he is not the one to do it.
    fn tagged_assignee(&self, task: &Range<usize>) -> Option<Name> {
        let is_tag = |name: &&Name| {
            name.words
                .start
                .checked_sub(1)
                .is_some_and(|sign| self.words[sign].text == "@" && self.opens_remarks(sign, task.end))
        };
        self.names_in(task).filter(|name| name.kind == PERSON).find(is_tag).cloned()
    }

    /// Whether the task's own words end here, before its date, its signs or its tags.
    fn opens_remarks(&self, at: usize, end: usize) -> bool {
        let word = &self.words[at];
        let next =
            (at + 1..end).find(|&next| self.words[next].is_alphanumeric() && self.words[next].text != "on");
        let is_due = word.is_any(DUE_CUES)
            && next.is_some_and(|next| {
                self.arguments_in(&(next..next + 1)).any(|it| it.is_date() && it.words.start == next)
            });
        let is_tag =
            |part: &str| part.starts_with(['#', '@', '^']) && !part[1..].starts_with(char::is_numeric);
        let rest =
            self.written(&(at..end)).split(|c: char| SIGNS.iter().any(|sign| sign.starts_with(c))).next();
        let is_apart = at == 0 || self.words[at - 1].bytes.end < word.bytes.start;
        is_due || (is_apart && rest.unwrap_or_default().split_whitespace().all(is_tag))
    }
}
