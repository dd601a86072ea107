//! The sections of a page: what holds now, what no longer does, and what was said last.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::ops::Range;

use memlace_engine::index::{Dated, EdgeId, Origin, Period, Slot};
use memlace_query::outdated::{lapsed_sentences, overlap, successor};
use memlace_query::reliability::is_reliable;
use memlace_query::wording::{Wording, dispute_in_words, due_in_words, in_words, is_attribute};
use memlace_text::markdown::{Outline, escaped, may_be_heading, without_marker};
use memlace_text::vocabulary::{COMMITTED_TO, DECIDED, REQUIRES};
use serde_json::{Value, json};

use super::draft::{Draft, capitalised};
use super::subject::{Subject, says};

/// The most items in each section.
const FIGURES: usize = 20;
const FACTS: usize = 15;
const SUPERSEDED: usize = 20;
const MENTIONS: usize = 5;
/// Mentions are taken from this many of the latest memories.
const RECENT: usize = 40;

/// The predicates that have a section of their own.
const CLAUSES: [(&str, &str); 3] =
    [(REQUIRES, "Rules"), (DECIDED, "Decisions"), (COMMITTED_TO, "Open commitments")];

impl Draft<'_> {
    /// The values that hold: those that were revised first, then the latest.
    pub fn figures(&mut self, facts: &[Dated]) {
        let index = self.wiki.index;
        let values = || facts.iter().copied().filter(|&(edge, _)| is_attribute(index, edge));
        let revisions: HashSet<_> =
            values().filter_map(|(edge, period)| Some(successor(index, edge, period)?.0)).collect();
        let mut holding: Vec<_> = values().filter(|(_, period)| period.holds_at(index.clock())).collect();
        holding.sort_by_key(|(edge, period)| Reverse((revisions.contains(edge), period.from)));
        let line = |&(edge, period): &Dated| {
            let (label, value) = (self.label(edge), self.entity(index.graph().ends(edge).1));
            let line =
                format!("**{label}: {value}** — {}{}", self.source(edge, period), self.dispute(edge, period));
            let slots = period.supports.iter().filter_map(|origin| origin.slot());
            let sayings = slots.map(|slot| (index.last_stated(slot, edge), index.entry(slot).order(), slot));
            let Some((said, _, slot)) = sayings.max() else { return line };
            let last = index.entry(slot).memory.timezone.day(said);
            let is_repeated = period.supports.len() > 1 && period.from_day != Some(last);
            self.rely_on(is_repeated.then_some(slot));
            if is_repeated { format!("{line}; last said {last}") } else { line }
        };
        let lines: Vec<_> = holding.iter().take(FIGURES).map(line).collect();
        self.section("Current figures", &lines, holding.len());
    }

    /// An attribute's noun.
    fn label(&self, edge: EdgeId) -> String {
        escaped(&capitalised(&Wording::of(self.wiki.index, edge).predicate))
    }

    /// The other facts that hold, and then the rules, decisions and commitments, the latest first.
    pub fn facts(&mut self, facts: &[Dated]) {
        let index = self.wiki.index;
        let holding = facts
            .iter()
            .copied()
            .filter(|&(edge, period)| period.holds_at(index.clock()) && !is_attribute(index, edge));
        let is = |edge: EdgeId, predicate: &str| index.graph().edge(edge).predicate == predicate;
        let (mut clauses, others): (Vec<_>, Vec<_>) =
            holding.partition(|&(edge, _)| CLAUSES.iter().any(|(predicate, _)| is(edge, predicate)));
        self.list("Current facts", &others);
        clauses.sort_by_key(|(_, period)| Reverse(period.from));
        for (predicate, heading) in CLAUSES {
            self.list(
                heading,
                &Vec::from_iter(clauses.iter().copied().filter(|&(edge, _)| is(edge, predicate))),
            );
        }
    }

    fn list(&mut self, heading: &str, facts: &[Dated]) {
        let line = |&(edge, period): &Dated| {
            let since = period.from_day.map_or_else(String::new, |from| format!(", since {from}"));
            let due = due_in_words(period).map_or_else(String::new, |due| format!(", {due}"));
            // Any of its memories may have given the due date.
            self.rely_on(
                period.supports.iter().filter_map(|origin| origin.slot()).filter(|_| !due.is_empty()),
            );
            format!(
                "{}{since}{due} ({}){}",
                self.fact(edge),
                self.support(edge, period),
                self.dispute(edge, period)
            )
        };
        let lines: Vec<_> = facts.iter().take(FACTS).map(line).collect();
        self.section(heading, &lines, facts.len());
    }

    /// What to say after a period that another source contradicts.
    fn dispute(&mut self, edge: EdgeId, period: &Period) -> String {
        self.rely_on(period.disputed_by.iter().filter_map(|(_, origin)| origin.slot()));
        dispute_in_words(self.wiki.index, edge, period)
            .map(|words| format!("; {}", escaped(&words)))
            .unwrap_or_default()
    }

    pub fn fact(&mut self, edge: EdgeId) -> String {
        let wording = Wording::of(self.wiki.index, edge);
        let subject = wording.subject.map(|node| self.entity(node)).unwrap_or_default();
        wording.join(&subject, &escaped(&wording.predicate), &self.entity(wording.object))
    }

    /// The first sentence that states a fact.
    fn stated(&self, edge: EdgeId, period: &Period) -> Option<(Slot, Range<usize>)> {
        let index = self.wiki.index;
        let slots = period.stating().iter().copied().filter_map(Origin::slot);
        let slot = slots
            .min_by_key(|&slot| (index.entry(slot).memory.is_assistants(), index.entry(slot).order()))?;
        let sentence = index.sentences_stating(slot, edge).into_iter().next();
        Some((slot, sentence.unwrap_or(0..index.entry(slot).memory.content.len())))
    }

    /// The citation of that sentence.
    pub fn support(&mut self, edge: EdgeId, period: &Period) -> String {
        self.stated(edge, period)
            .map_or_else(|| "asserted".to_owned(), |(slot, bytes)| self.cite(slot, &bytes))
    }

    /// The sentence itself, with its citation.
    fn source(&mut self, edge: EdgeId, period: &Period) -> String {
        let Some((slot, bytes)) = self.stated(edge, period) else { return "asserted".to_owned() };
        // A text that was said twice may state two periods.
        let entry = self.wiki.index.entry(slot);
        let said = entry.memory.times_of(&bytes).iter().copied().find(|&said| period.from <= Some(said));
        self.quote(slot, &bytes, said.unwrap_or(entry.memory.time_of(&bytes)))
    }

    /// Writes the section, the latest change first, and returns Recall's `supersedes`.
    pub fn superseded(&mut self, facts: &[Dated]) -> Vec<Value> {
        let (index, mut listed) = (self.wiki.index, HashSet::new());
        let (now, graph) = (index.clock(), index.graph());
        // A value's history is shown whole, even if the value came back.
        let ended = facts.iter().filter(|&&(edge, _)| {
            is_attribute(index, edge) || (graph.edge(edge).holding_at(now).is_none() && listed.insert(edge))
        });
        let ended = ended.filter_map(|&(edge, period)| {
            Some((period.to.filter(|to| *to <= now)?, period.to_day?, edge, period))
        });
        let mut ended: Vec<_> = ended.collect();
        ended.sort_by_key(|(at, ..)| Reverse(*at));
        let (mut lines, mut fields) = (Vec::new(), Vec::new());
        for &(_, day, edge, period) in ended.iter().take(SUPERSEDED) {
            let causes = period.endings.iter().chain(&period.replacements).copied().filter_map(Origin::slot);
            self.rely_on(causes.min_by_key(|&slot| index.entry(slot).order()));
            let fact = if is_attribute(index, edge) {
                let value = graph.ends(edge).1;
                let end = match successor(index, edge, period).filter(|(_, next)| is_reliable(index, next)) {
                    Some((next, _)) => format!("replaced by {} on", self.entity(graph.ends(next).1)),
                    None => "until".to_owned(),
                };
                let (label, shown) = (self.label(edge), self.entity(value));
                lines.push(format!("{label}: {shown}, {end} {day} — {}", self.source(edge, period)));
                format!("{}: {}", Wording::of(index, edge).predicate, graph.entity(value).name)
            } else {
                let from = period.from_day.map_or_else(String::new, |from| format!(" from {from}"));
                lines.push(format!(
                    "{},{from} until {day} ({}){}",
                    self.fact(edge),
                    self.support(edge, period),
                    self.dispute(edge, period)
                ));
                in_words(index, edge)
            };
            let source = self.stated(edge, period).map(|(slot, bytes)| self.place(slot, &bytes).0);
            fields.push(json!({"source": source, "fact": fact, "supersededOn": day}));
        }
        self.section("Superseded", &lines, ended.len());
        fields
    }

    /// One sentence from each of the latest memories, unless it gives one of the page's values or has lapsed.
    pub fn mentions(&mut self, subject: &Subject, facts: &[Dated]) {
        let index = self.wiki.index;
        let values: HashSet<_> =
            facts.iter().map(|(edge, _)| *edge).filter(|&edge| is_attribute(index, edge)).collect();
        let mut slots: Vec<_> = subject.memories.iter().copied().collect();
        slots.sort_by_key(|&slot| Reverse((index.entry(slot).last_said(), index.entry(slot).order())));
        let (mut lines, mut seen) = (Vec::new(), HashSet::new());
        for slot in slots.into_iter().take(RECENT) {
            let entry = index.entry(slot);
            let text = |bytes: &Range<usize>| entry.quotable().get(bytes.clone()).unwrap_or_default();
            let outline = Outline::of(&entry.memory.content);
            let is_prose = |bytes: &&Range<usize>| {
                let line =
                    entry.memory.content.get(..bytes.end).and_then(|before| before.lines().next_back());
                let line = line.unwrap_or_default();
                !may_be_heading(line)
                    && !line.starts_with('|')
                    && !outline.is_in_code_block(bytes.start)
                    && !text(bytes).ends_with(':')
            };
            let prose = || entry.analysis().sentences.iter().filter(is_prose);
            let names_it = |bytes: &&Range<usize>| subject.names().any(|name| says(text(bytes), name));
            let is_full = |bytes: &&Range<usize>| text(bytes).split_whitespace().nth(5).is_some();
            let sentence = (prose().filter(names_it).find(is_full))
                .or_else(|| prose().find(names_it))
                .or_else(|| prose().next());
            let mut left_out = lapsed_sentences(index, slot, index.clock());
            let given = entry.edges().iter().filter(|edge| values.contains(edge));
            left_out.extend(given.flat_map(|&edge| index.sentences_stating(slot, edge)));
            let is_new = |bytes: &&Range<usize>| {
                !overlap(&left_out, bytes) && seen.insert((entry.speaker, without_marker(text(bytes))))
            };
            if let Some(bytes) = sentence.filter(is_new).filter(|_| lines.len() < MENTIONS) {
                let said = entry.memory.times_of(bytes).last();
                lines.push(self.quote(slot, bytes, said.copied().unwrap_or(entry.last_said())));
            }
        }
        self.section("Latest mentions", &lines, 0);
    }
}
