//! Statements that cannot both be true, and of which neither is news to the other.
//!
//! One source that changes its word has corrected itself, and a later value is a change. A dispute takes two
//! sources, or two statements of one moment.

use std::cmp::Reverse;

use chrono::TimeDelta;
use memlace_text::Status;

use super::timeline::{Period, Statement};
use super::{EdgeId, Origin};
use crate::time::Time;

/// Only the latest of a fact's statements of each kind are compared.
const MOST_COMPARED: usize = 16;
/// What is stated this long after it was denied may well have come true since.
const DENIAL_LASTS: TimeDelta = TimeDelta::days(365);
const DAY: TimeDelta = TimeDelta::days(1);

/// The statements of a fact's rivals that start within a span of time.
pub(super) type Rivals<'a, 'b> = &'b dyn Fn(Time, Time) -> Vec<(EdgeId, &'a Statement)>;

/// Notes in each period what contradicts it.
pub(super) fn mark<'a>(
    periods: &mut [Period],
    (edge, own): (EdgeId, &[&'a Statement]),
    rivals: Rivals<'a, '_>,
    is_timeless: bool,
) {
    if own.iter().any(|it| is_verdict(it)) {
        return;
    }
    let latest = |is_denial: bool| {
        let mut chosen: Vec<_> = own.iter().copied().filter(|it| !it.is_rival).collect();
        chosen.retain(|it| if is_denial { it.status == Status::Denied } else { it.hold().is_some() });
        chosen.sort_by_key(|it| Reverse(it.said));
        chosen.truncate(MOST_COMPARED);
        chosen
    };
    let place = |periods: &[Period], statement: &Statement| {
        let is_denial = statement.status == Status::Denied;
        periods.iter().rposition(|it| it.is_denial == is_denial && it.supports.contains(&statement.origin))
    };
    let (denials, mut found) = (latest(true), Vec::new());
    for hold in latest(false) {
        let start = hold.since.as_ref().map_or(hold.said, |since| since.start);
        let reach = if hold.witness.is_published { DAY } else { TimeDelta::zero() };
        let mut rivals = if is_timeless {
            rivals(Time::MIN_UTC, Time::MAX_UTC)
        } else {
            rivals(start - reach, start + reach)
        };
        rivals.retain(|(_, rival)| gives_rival_value(hold, rival, is_timeless));
        let denials: Vec<_> = denials.iter().filter(|denial| denies(denial, hold, is_timeless)).collect();
        let Some(held) = (!rivals.is_empty() || !denials.is_empty()).then(|| place(periods, hold)).flatten()
        else {
            continue;
        };
        found.extend(rivals.into_iter().map(|(other, rival)| (held, other, rival.origin)));
        for denial in denials {
            let Some(denied) = place(periods, denial) else { continue };
            // To deny what had ended for another reason contradicts nothing.
            if periods[held].to.is_none() || periods[held].to >= periods[denied].from {
                found.extend([(held, edge, denial.origin), (denied, edge, hold.origin)]);
            }
        }
    }
    found.sort();
    found.dedup();
    found.into_iter().for_each(|(period, edge, origin)| periods[period].disputed_by.push((edge, origin)));
}

/// An assertion that names no source is the user's own judgement.
fn is_verdict(statement: &Statement) -> bool {
    matches!(statement.origin, Origin::Assertion(_)) && statement.witness.source.is_none()
}

fn can_clash(a: &Statement, b: &Statement) -> bool {
    let is_heard = |it: &Statement| !it.voice.is_assistants && it.withdrawn.is_none() && !is_verdict(it);
    let is_one_conversation = a.witness.session.is_some() && a.witness.session == b.witness.session;
    is_heard(a) && is_heard(b) && a.voice.may_revise(b.voice) && !is_one_conversation
}

fn denies(denial: &Statement, hold: &Statement, is_timeless: bool) -> bool {
    let has_begun = hold.since.as_ref().map_or(hold.said - DENIAL_LASTS, |since| since.start) <= denial.said;
    can_clash(denial, hold)
        && (has_begun || is_timeless)
        && (denial.witness.source != hold.witness.source || denial.said == hold.said)
}

fn gives_rival_value(a: &Statement, b: &Statement, is_timeless: bool) -> bool {
    let is_same_time = match (&a.since, &b.since) {
        _ if is_timeless => true,
        (None, None) if a.witness.is_published && b.witness.is_published => {
            a.timezone.day(a.said) == b.timezone.day(b.said)
        }
        (None, None) => a.said == b.said,
        (ours, theirs) => ours == theirs,
    };
    let are_two = match (a.witness.source, b.witness.source) {
        (None, None) => a.said == b.said && a.origin != b.origin,
        (ours, theirs) => ours != theirs,
    };
    can_clash(a, b) && is_same_time && are_two && [a, b].iter().all(|it| !it.replaces && !it.also)
}

#[cfg(test)]
mod tests {
    use memlace_text::Status::{Denied, Ended, Holds};

    use super::super::fixture::{Fixture, Triple, year};
    use super::*;

    const JOB: Triple = ("Ola", "works_for", "Acme");
    const OTHER_JOB: Triple = ("Ola", "works_for", "Birk");

    fn told(statements: &[(i32, Triple, Status, &str)]) -> Fixture {
        statements.iter().fold(Fixture::default(), |told, &(said, fact, status, outlet)| {
            told.stating(year(said), fact, status)
                .with(|memory| drop(memory.metadata.insert("Outlet".into(), outlet.into())))
        })
    }

    /// For each period of each fact, whether it is disputed.
    fn marks(told: &Fixture) -> Vec<bool> {
        let index = told.build();
        let periods = index.graph().facts().flat_map(|edge| &index.graph().edge(edge).periods);
        periods.map(Period::is_disputed).collect()
    }

    #[test]
    fn a_denial_by_another_source_is_a_dispute_and_by_the_same_one_a_correction() {
        let denied = |first, second| marks(&told(&[(2020, JOB, Holds, first), (2021, JOB, Denied, second)]));
        assert_eq!(denied("Post", "Herald"), [true, true]);
        assert_eq!(denied("Post", "the post"), [false, false]);
        assert_eq!(denied("", ""), [false, false]);
        assert_eq!(marks(&told(&[(2020, JOB, Holds, "Post"), (2020, JOB, Denied, "Post")])), [true, true]);
    }

    #[test]
    fn what_ended_before_a_denial_or_began_long_after_it_is_not_disputed() {
        let ended = [(2018, JOB, Holds, "Post"), (2019, JOB, Ended, "Post"), (2021, JOB, Denied, "Herald")];
        assert_eq!(marks(&told(&ended)), [false, false]);
        assert_eq!(
            marks(&told(&[(2018, JOB, Denied, "Post"), (2021, JOB, Holds, "Herald")])),
            [false, false]
        );
    }

    #[test]
    fn rival_values_are_disputed_only_for_one_time() {
        let rivals =
            |second| marks(&told(&[(2020, JOB, Holds, "Post"), (second, OTHER_JOB, Holds, "Herald")]));
        assert_eq!((rivals(2020), rivals(2021)), (vec![true, true], vec![false, false]));
        let born = [(2020, "1970", "Post"), (2023, "1972", "Herald")];
        let born = born.map(|(said, date, outlet)| (said, ("Ola", "born_on", date), Holds, outlet));
        assert_eq!(marks(&told(&born)), [true, true]);
    }

    #[test]
    fn the_users_own_assertion_settles_a_dispute() {
        let disputed = told(&[(2020, JOB, Holds, "Post"), (2021, JOB, Denied, "Herald")]);
        assert_eq!(marks(&disputed.assert(year(2022), JOB)), [false; 3]);
    }
}
