//! Retractions. Each applies to the statements that were known when it was made, so that saying the fact
//! again afterwards makes it hold again.

use std::collections::{BTreeSet, HashMap};

use memlace_text::Status;

use super::timeline::Statement;
use super::{EdgeId, NamespaceIndex, Origin};
use crate::correction::{Claim, Known, Named};
use crate::time::Time;

impl NamespaceIndex {
    /// Records in a new retraction of `edge` which memories have stated that fact so far.
    pub(crate) fn in_view_of(&self, edge: EdgeId, mut retraction: Claim) -> Claim {
        let statements = &self.graph.edge(edge).statements;
        let said = statements.iter().filter_map(|statement| Some((statement.origin.slot()?, statement.said)));
        let (memories, said_at) = said.map(|(slot, said)| (self.entry(slot).memory.id.clone(), said)).unzip();
        retraction.known = Some(Known { memories, said_at });

        // A date includes its day, so it ends the fact after whatever stated it on that day.
        let (zone, day) = (retraction.timezone, retraction.timezone.day(retraction.at));
        if retraction.at == zone.midnight(day) {
            let holds = statements.iter().filter(|statement| !statement.is_void).filter_map(Statement::hold);
            let times = holds.flat_map(|hold| {
                [hold.time, hold.statement.said].map(|time| (time, hold.statement.timezone))
            });
            let later = times.filter(|&(time, own)| {
                time > retraction.at && [own, zone].iter().any(|zone| zone.day(time) == day)
            });
            if let Some((time, own)) = later.max_by_key(|(time, _)| *time) {
                (retraction.at, retraction.timezone) = (time, if zone.day(time) == day { zone } else { own });
            }
        }
        retraction
    }

    /// Sets `is_void` and `known_until` on the statements of these edges. Returns the dated retractions of
    /// each edge, as statements that the fact has ended.
    pub(super) fn apply_retractions(&mut self, edges: &[EdgeId]) -> HashMap<EdgeId, Vec<Statement>> {
        let mut by_edge: HashMap<_, Vec<_>> = HashMap::new();
        for retraction in &self.retractions {
            by_edge.entry(self.edge_of(retraction)).or_default().push(retraction);
        }
        let mut endings = HashMap::new();
        for &edge in edges {
            let retractions = by_edge.get(&Some(edge)).map_or(&[][..], Vec::as_slice);
            let mut statements = std::mem::take(&mut self.graph.edge_mut(edge).statements);
            let mut dated: Vec<_> = (retractions.iter().filter(|retraction| !retraction.never))
                .map(|retraction| Statement::by_user(Origin::Retraction, retraction, Status::Ended))
                .collect();
            for statement in statements.iter_mut().chain(&mut dated) {
                let knowing = || retractions.iter().filter(|retraction| self.knew(retraction, statement));
                (statement.is_void, statement.known_until) = (
                    knowing().any(|retraction| retraction.never),
                    knowing().map(|retraction| retraction.stored_at).max().unwrap_or(Time::MIN_UTC),
                );
            }
            let slots = |is_void: bool| {
                let chosen = statements.iter().filter(move |statement| statement.is_void == is_void);
                chosen.filter_map(|statement| statement.origin.slot())
            };
            let mut void: BTreeSet<_> = slots(true).collect();
            for slot in slots(false) {
                void.remove(&slot);
            }
            let marked = self.graph.edge_mut(edge);
            (marked.statements, marked.void) = (statements, void);
            endings.extend((!dated.is_empty()).then_some((edge, dated)));
        }
        endings
    }

    /// Whether a statement is void, for one that is not linked to the graph yet.
    pub(super) fn was_never_true(
        &self,
        [subject, predicate, object]: [&str; 3],
        statement: &Statement,
    ) -> bool {
        let means = |end: &Named, key: &str| end.key == key || self.names.resolve(&end.key) == key;
        let mut retractions = self.retractions.iter().filter(|it| it.never && it.predicate == predicate);
        retractions
            .any(|it| means(&it.subject, subject) && means(&it.object, object) && self.knew(it, statement))
    }

    /// Whether a statement was known when a retraction was made. A memory stays known when it is edited, but
    /// saying it again is a new statement.
    fn knew(&self, retraction: &Claim, statement: &Statement) -> bool {
        let Some(known) = &retraction.known else { return false };
        let was_stored = statement.learned <= retraction.stored_at;
        let Some(slot) = statement.origin.slot() else { return was_stored };
        let memory = &self.entry(slot).memory;
        let is_first = statement.said == memory.created_at;
        match known.memories.contains(&memory.id) {
            true => is_first || known.said_at.contains(&statement.said),
            // The memory was linked to this fact only afterwards, for example by a merge.
            // Or the sentence has been moved to this memory from a known one.
            false if memory.has_sentence_times() && known.said_at.contains(&statement.said) => true,
            false => was_stored && (is_first || statement.said <= retraction.stored_at),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::super::fixture::{Fixture, Triple, claim, year};
    use super::*;

    const OSLO: Triple = ("Ola", "lives_in", "Oslo");

    fn spans(fixture: &Fixture, fact: Triple) -> Vec<(Option<Time>, Option<Time>)> {
        let index = fixture.build();
        let edge = index.edge_of(&claim(year(2000), fact)).expect("a stated fact");
        index.graph().edge(edge).periods.iter().map(|period| (period.from, period.to)).collect()
    }

    #[test]
    fn a_dated_retraction_ends_a_fact_until_it_is_said_again() {
        let retracted = Fixture::default().fact(year(2020), OSLO).retract(Some(year(2021)), OSLO);
        let first = (Some(year(2020)), Some(year(2021)));
        assert_eq!(spans(&retracted, OSLO), [first]);
        assert_eq!(spans(&retracted.fact(year(2022), OSLO), OSLO), [first, (Some(year(2022)), None)]);
    }

    #[test]
    fn what_was_never_true_did_not_end_its_rival() {
        let bergen = ("Ola", "lives_in", "Bergen");
        let retracted =
            Fixture::default().fact(year(2020), OSLO).fact(year(2021), bergen).retract(None, bergen);
        assert_eq!(spans(&retracted, bergen), []);
        assert_eq!(spans(&retracted, OSLO), [(Some(year(2020)), None)]);
    }

    #[test]
    fn never_true_does_not_apply_to_a_memory_that_is_stored_afterwards() {
        let retracted = Fixture::default().fact(year(2020), OSLO).retract(None, OSLO);
        let again = retracted.fact(year(2019), OSLO).with(|memory| memory.stored_at = year(2026));
        assert_eq!(spans(&again, OSLO), [(Some(year(2019)), None)]);
    }

    #[test]
    fn a_retraction_on_a_day_comes_after_what_was_said_that_day() {
        let noon = year(2020) + chrono::TimeDelta::hours(12);
        let retracted = Fixture::default().fact(noon, OSLO).retract(Some(year(2020)), OSLO);
        assert_eq!(spans(&retracted, OSLO), [(Some(noon), Some(noon))]);
    }
}
