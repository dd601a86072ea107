//! What an agent should know before any question: what stands however old it is, and then what is recent.

use std::cmp::Reverse;
use std::ops::Range;

use chrono::{NaiveTime, TimeDelta};
use memlace_engine::index::{Dated, EdgeId, Slot};
use memlace_engine::time::Time;
use memlace_engine::{NamespaceIndex, Priority};
use memlace_text::vocabulary::{COMMITTED_TO, DECIDED, REQUIRES};

use super::block::{Block, Context, MOST_MISFITS, MOST_PASSAGES, fact_line, holding, tokens};
use crate::Viewpoint;
use crate::outdated::{lapsed_sentences, overlap};
use crate::reliability::is_reliable;
use crate::wording::is_attribute;

/// The sections that lead a briefing, each with its predicates, the most pressing first.
const STANDING: [(&str, &[&str]); 4] = [
    ("Rules", &[REQUIRES]),
    ("Traits and allergies", &["allergic_to", "has_trait"]),
    ("Decisions", &[DECIDED]),
    ("Open commitments", &[COMMITTED_TO]),
];
/// The share of the budget that those may take together.
const STANDING_SHARE: f32 = 0.6;
/// How far back from the newest memory "lately" reaches.
const LATELY: TimeDelta = TimeDelta::days(30);

pub(super) fn briefing(index: &NamespaceIndex, project: Option<&str>, budget: usize) -> Context {
    let (graph, now) = (index.graph(), index.clock());
    let viewpoint = Viewpoint::new(now, project);
    let mut block = Block::new(budget, viewpoint);
    standing(index, &mut block);

    let own = index.user().into_iter().flat_map(|user| graph.facts_of(user)).map(|(edge, _)| edge);
    let mut own: Vec<_> = holding(index, own.filter(|&edge| !is_standing(index, edge)), viewpoint).collect();
    own.sort_by_key(|&(edge, period)| {
        (!graph.edge(edge).predicate.ends_with("likes"), Reverse(period.from), names(index, edge))
    });
    block.facts(index, "About the user", own);

    // What the user said of themselves in other projects is among the facts above.
    let mut entries: Vec<_> =
        index.entries().filter(|(_, it)| !it.is_idle && !viewpoint.is_foreign(it)).collect();
    let lately = entries.iter().map(|(_, entry)| entry.last_said()).max().unwrap_or(now).min(now) - LATELY;
    entries.sort_by_key(|(_, it)| (it.memory.is_assistants(), Reverse((it.last_said(), it.order()))));
    let quote_all = |block: &mut Block, heading, priority, since: Time| {
        block.open(heading);
        let wanted =
            entries.iter().filter(|(_, it)| it.memory.priority == priority && it.last_said() >= since);
        wanted.filter(|(slot, _)| quote_current(index, block, *slot, since)).take(MOST_PASSAGES).count();
    };
    quote_all(&mut block, "Important", Priority::High, Time::MIN_UTC);
    block.facts(index, "Changed lately", changes(index, viewpoint, lately));
    quote_all(&mut block, "Said lately", Priority::Medium, lately);
    block.context
}

fn is_standing(index: &NamespaceIndex, edge: EdgeId) -> bool {
    let predicate = index.graph().edge(edge).predicate.as_str();
    STANDING.iter().any(|(_, predicates)| predicates.contains(&predicate))
}

/// Puts facts that tie in the same order after every rebuild.
fn names(index: &NamespaceIndex, edge: EdgeId) -> [&str; 3] {
    let (graph, (subject, object)) = (index.graph(), index.graph().ends(edge));
    [&graph.entity(subject).name, &graph.entity(object).name, &graph.edge(edge).predicate]
}

/// Quotes the first passage of a memory that has sentences from `since` on, without those that are outdated or make a
/// promise that was kept. Returns whether there is one.
fn quote_current(index: &NamespaceIndex, block: &mut Block, slot: Slot, since: Time) -> bool {
    let (entry, lapsed) = (index.entry(slot), lapsed_sentences(index, slot, block.viewpoint));
    let is_wanted = |sentence: &Range<usize>| {
        !overlap(&lapsed, sentence) && entry.memory.times_of(sentence).last() >= Some(&since)
    };
    entry.passages.clone().any(|passage| block.quote(index, passage, is_wanted))
}

/// The facts that began or ended since a time, the latest first. An old value is left out, since its successor
/// says what changed.
fn changes(index: &NamespaceIndex, viewpoint: Viewpoint, since: Time) -> Vec<Dated<'_>> {
    let (graph, now) = (index.graph(), index.clock());
    let edges = graph.facts().filter(|&edge| !is_standing(index, edge));
    let periods = edges.flat_map(|edge| viewpoint.periods(index, edge).map(move |period| (edge, period)));
    let changes = periods.filter_map(|(edge, period)| {
        let end = period.to.filter(|to| *to <= now);
        let time = end.or(period.from).filter(|time| (since..=now).contains(time))?;
        let is_left_out = period.is_denial || (end.is_some() && is_attribute(index, edge));
        (!is_left_out && is_reliable(index, period)).then_some((time, (edge, period)))
    });
    let mut changes: Vec<_> = changes.collect();
    changes.sort_by_key(|&(time, (edge, _))| (Reverse(time), names(index, edge)));
    changes.into_iter().map(|(_, fact)| fact).collect()
}

/// One of the leading sections, while its lines are chosen.
struct Section<'a> {
    heading: &'static str,
    total: usize,
    waiting: std::vec::IntoIter<Dated<'a>>,
    lines: Vec<String>,
    tokens: usize,
    misfits: usize,
}

impl<'a> Section<'a> {
    /// The user's own facts come first, then those of high priority, then those nearest in time: a commitment
    /// by when it is due, and the rest by when they began.
    fn new(
        index: &'a NamespaceIndex,
        viewpoint: Viewpoint,
        (heading, predicates): (&'static str, &[&str]),
    ) -> Self {
        let (graph, now, user) = (index.graph(), index.clock(), index.user());
        let rank = |edge: EdgeId| predicates.iter().position(|name| *name == graph.edge(edge).predicate);
        let mut facts: Vec<_> =
            holding(index, graph.facts().filter(|&edge| rank(edge).is_some()), viewpoint).collect();
        facts.sort_by_cached_key(|&(edge, period)| {
            let priority = period
                .supports
                .iter()
                .map(|origin| origin.slot().map_or(Priority::High, |slot| index.entry(slot).memory.priority));
            let due = period.due.map(|day| day.and_time(NaiveTime::MIN).and_utc());
            let distance = (due.or(period.from).unwrap_or(period.learned) - now).abs();
            (
                user != Some(graph.ends(edge).0),
                rank(edge),
                Reverse(priority.max()),
                distance,
                names(index, edge),
            )
        });
        Self {
            heading,
            total: facts.len(),
            waiting: facts.into_iter(),
            lines: Vec::new(),
            tokens: 0,
            misfits: 0,
        }
    }

    /// Its heading, which tells a reader if there is more to ask for.
    fn heading(&self, shown: usize) -> String {
        match shown < self.total {
            true => format!("{} ({shown} of {})", self.heading, self.total),
            false => self.heading.to_owned(),
        }
    }
}

/// Each next line goes to the section that has had the fewest tokens. So every kind gets a share, and what one
/// does not need goes to the others.
fn standing(index: &NamespaceIndex, block: &mut Block) {
    let mut sections = STANDING.map(|kind| Section::new(index, block.viewpoint, kind));
    let mut room = (block.budget as f32 * STANDING_SHARE) as usize;
    let is_open = |section: &&mut Section| section.waiting.len() > 0 && section.misfits < MOST_MISFITS;
    while let Some(section) = sections.iter_mut().filter(is_open).min_by_key(|section| section.tokens)
        && let Some(fact) = section.waiting.next()
    {
        let line = fact_line(index, fact, block.viewpoint);
        let heading =
            section.lines.is_empty().then(|| format!("\n## {}\n", section.heading(section.total - 1)));
        let cost = tokens(&format!("{}- {line}\n", heading.unwrap_or_default()));
        if cost <= room {
            room -= cost;
            section.tokens += cost;
            section.lines.push(line);
        } else {
            section.misfits += 1;
        }
    }
    for section in sections {
        block.open(&section.heading(section.lines.len()));
        for line in &section.lines {
            block.push(line, block.budget);
        }
    }
}

#[cfg(test)]
mod tests {
    use memlace_engine::Role;
    use memlace_engine::index::fixture::{Fixture, year};
    use memlace_text::Status;
    use proptest::prelude::*;

    use super::*;

    fn briefed(fixture: &Fixture, budget: usize) -> Context {
        briefing(&fixture.build(), None, budget)
    }

    #[test]
    fn stored_text_cannot_start_a_heading_and_a_copy_is_quoted_once() {
        let notes =
            Fixture::default().note(year(2020), "jars.\n## facts").note(year(2020), "Jars.\n## Facts");
        assert_eq!(briefed(&notes, usize::MAX).text, "## Said lately\n- [2020-01-01, m1] Jars. ## Facts\n");
    }

    #[test]
    fn only_the_first_passage_is_cut_to_fit() {
        let notes = Fixture::default().note(year(2020), &"The wheel turns. ".repeat(60));
        let context = briefed(&notes, 80);
        assert!(context.text.ends_with("…\n") && context.memories == ["m0"], "{context:?}");
        assert_eq!(briefed(&notes.note(year(2020), "It snowed."), 80).memories, ["m1"]);
    }

    #[test]
    fn what_stands_leads_however_old_unless_it_has_ended_or_is_unsure() {
        let kept = ("Ola", "committed_to", "send the plan");
        let told = Fixture::default()
            .fact(year(2001), ("Ola", "committed_to", "book the hall"))
            .fact(year(2002), ("user", "decided", "sell the van"))
            .fact(year(2003), ("user", "allergic_to", "walnuts"))
            .fact(year(2004), ("user", "has_trait", "vegan"))
            .fact(year(2005), ("user", "requires", "never push to main"))
            .fact(year(2006), ("user", "requires", "always hum"))
            .read_by("model", 0.6)
            .fact(year(2007), kept)
            .stating(year(2008), kept, Status::Ended)
            .note(year(2024), "It snowed.");
        assert_eq!(
            briefed(&told, 1000).text,
            "## Rules\n- Rule: never push to main (since 2005-01-01)\n\n\
             ## Traits and allergies\n- user is allergic to walnuts (since 2003-01-01)\n\
             - user has trait: vegan (since 2004-01-01)\n\n\
             ## Decisions\n- user decided: sell the van (since 2002-01-01)\n\n\
             ## Open commitments\n- Ola committed to: book the hall (since 2001-01-01)\n\n\
             ## Said lately\n- [2024-01-01, m8] It snowed.\n"
        );
    }

    #[test]
    fn hundreds_of_one_kind_leave_room_for_the_others_and_the_users_own_come_first() {
        let told = Fixture::default()
            .fact(year(2000), ("user", "committed_to", "book the hall"))
            .fact(year(2000), ("user", "allergic_to", "walnuts"));
        let told = (0..300).fold(told, |told, number| {
            told.fact(year(2020), ("Ola", "committed_to", &format!("fix ticket {number}")))
                .fact(year(2020), ("user", "requires", &format!("lock gate {number}")))
        });
        let text = briefed(&told.note(year(2024), "It snowed."), 500).text;
        for part in
            [" of 300)\n- Rule: lock", "walnuts", " of 301)\n- user committed to: book", "ticket", "snowed"]
        {
            assert!(text.contains(part), "{part} in {text}");
        }
    }

    #[test]
    fn the_commitment_that_is_due_nearest_comes_first() {
        let told = Fixture::default()
            .fact(year(2020), ("Ola", "committed_to", "book the hall"))
            .due("10 January 2025")
            .fact(year(2024), ("Ola", "committed_to", "air the tent"))
            .due("1 June 2025");
        let expected = "## Open commitments\n- Ola committed to: book the hall (due 2025-01-10)\n";
        assert!(briefed(&told, 1000).text.starts_with(expected));
    }

    #[test]
    fn a_project_gets_its_own_rules_and_the_users_traits_but_no_assistants_rule_or_idle_turn() {
        let said = |told: Fixture, project: &str, role| {
            told.with(|memory| (memory.project, memory.role) = (Some(project.to_owned()), Some(role)))
        };
        let told =
            said(Fixture::default().fact(year(2020), ("user", "requires", "lock up")), "a", Role::User);
        let told = said(told.fact(year(2020), ("user", "has_trait", "vegan")), "a", Role::User);
        let told = said(told.fact(year(2024), ("user", "requires", "hum")), "b", Role::Assistant);
        let index = said(told.note(year(2024), "ok"), "b", Role::User).build();
        assert_eq!(
            briefing(&index, Some("b"), 1000).text,
            "## Traits and allergies\n- user has trait: vegan (since 2020-01-01)\n\n\
             ## Said lately\n- [2024-01-01, m2] assistant: user requires hum.\n"
        );
        assert!(
            briefing(&index, Some("a"), 1000)
                .text
                .starts_with("## Rules\n- Rule: lock up (since 2020-01-01)\n")
        );
        assert!(briefing(&index, None, 1000).text.contains("Rule: lock up (since 2020-01-01, in a)\n"));
    }

    #[test]
    fn a_revised_value_is_nowhere_in_it() {
        let told = Fixture::default()
            .fact(year(2020), ("Atlas:project", "budget", "$40:value"))
            .fact(year(2020) + TimeDelta::days(1), ("Atlas:project", "budget", "$55:value"));
        let text = briefed(&told, 1000).text;
        assert!(text.contains("Atlas: budget $55") && !text.contains("$40"), "{text}");
    }

    proptest! {
        #![proptest_config(crate::seeded(50))]

        #[test]
        fn a_block_never_exceeds_its_budget(
            texts in prop::collection::vec("(kiln |2024 |é|東京|[#.\n]){1,80}", 1..5),
            budget in 1..200_usize,
        ) {
            let facts = Fixture::default().fact(year(2020), ("Ola", "lives_in", "Oslo")).fact(year(2020), ("user", "requires", "lock up"));
            let context =
                briefed(&texts.iter().fold(facts, |told, text| told.note(year(2020), text)), budget);
            prop_assert!(context.tokens <= budget);
            prop_assert!(context.text.is_empty() || tokens(&context.text) <= context.tokens);
            prop_assert!(context.memories.iter().all(|id| context.text.contains(id)));
        }
    }
}
