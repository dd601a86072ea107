//! Which facts may be stated in a prompt or on a page, where a wrong one costs more than a missing one.

use memlace_engine::NamespaceIndex;
use memlace_engine::index::{Entry, Origin, Period};

/// The least confidence at which a model's reading is stated as a fact.
pub const SURE: f32 = 0.75;
/// A reply repeats its prompt's words and adds its own, so it often matches better than what the user said.
pub(crate) const ASSISTANTS_CREDIT: f32 = 0.7;
/// A turn such as "ok" scores by its neighbours, and can only be found by its own words.
const IDLE_CREDIT: f32 = 0.4;

/// Whether a user asserted a period, a model is sure of it, or basic mode read it. A pattern either matches
/// or does not, so its confidence is a constant that no threshold could sort by.
pub fn is_reliable(index: &NamespaceIndex, period: &Period) -> bool {
    let by_patterns = |slot| index.entry(slot).is_read_by_patterns;
    (period.confidence >= SURE || period.stating().iter().copied().filter_map(Origin::slot).any(by_patterns))
        && !is_assistants(index, period)
}

/// Whether no one but an assistant has stated a period. It is then only ever quoted, as the assistant's.
pub fn is_assistants(index: &NamespaceIndex, period: &Period) -> bool {
    period
        .stating()
        .iter()
        .all(|origin| origin.slot().is_some_and(|slot| index.entry(slot).memory.is_assistants()))
}

/// What a memory's score is multiplied by, for who said it and for how little it says.
pub(crate) fn credit(entry: &Entry) -> f32 {
    let share = |applies: bool, share: f32| if applies { share } else { 1.0 };
    share(entry.memory.is_assistants(), ASSISTANTS_CREDIT) * share(entry.is_idle, IDLE_CREDIT)
}

#[cfg(test)]
mod tests {
    use memlace_engine::index::fixture::{Fixture, year};

    use super::*;

    #[test]
    fn only_a_models_unsure_reading_is_held_back() {
        let home = ("Ola", "lives_in", "Oslo");
        let passes = |told: Fixture| {
            let index = told.build();
            index.graph().facts().all(|edge| is_reliable(&index, &index.graph().edge(edge).periods[0]))
        };
        let read = |confidence, by| Fixture::default().fact(year(2020), home).read_by(by, confidence);
        assert!(passes(read(SURE, "model")) && !passes(read(0.7, "model")));
        assert!(passes(read(0.6, "patterns")));
        let replied = read(SURE, "model").with(|memory| memory.role = Some(memlace_engine::Role::Assistant));
        assert!(!passes(replied.clone()) && passes(replied.fact(year(2021), home)));
        assert!(passes(read(0.6, "model").assert(year(2021), home)));
    }
}
