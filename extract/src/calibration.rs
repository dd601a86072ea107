//! Turns the network's probabilities into confidences. The examples are richer in facts than real text is, and
//! by how much depends on the kind of link. Each constant multiplies the odds.

use memlace_text::vocabulary::DID;

use crate::arguments::Argument;
use crate::links::Link;
use crate::network::pairs::Role;
use crate::passage::Passage;
use crate::pronouns::Pronoun;

/// Doubt about the edges of a long name lowers a link between names more than it should.
const BETWEEN_NAMES: f32 = 1.6;
/// Real chat says less about its speaker than it seems to.
const OF_SPEAKER: f32 = 0.3;
/// Most lines of a log that have no subject only report routine, however like a decision or a rule they sound.
const BARE_CLAUSE_IN_LIST: f32 = 0.02;
/// Its other lines are full of figures and tasks that are only mentioned.
const LITERAL_IN_LIST: f32 = 0.4;

pub(crate) fn confidence(link: &Link, arguments: &[Argument], passage: &Passage) -> f32 {
    let (subject, object) = (&arguments[link.subject], &arguments[link.object]);
    let is_in_list = passage.is_listed;
    let factor = match (subject.pronoun(), object.role()) {
        // A deed states nothing unless it matches a commitment.
        _ if link.predicate == DID => 1.0,
        (Some(Pronoun::Unstated), Role::Clause) if is_in_list => BARE_CLAUSE_IN_LIST,
        (Some(Pronoun::Unstated | Pronoun::Speaker), Role::Name | Role::Clause) => OF_SPEAKER,
        (_, Role::Value | Role::Clause) if is_in_list => LITERAL_IN_LIST,
        (None, Role::Name) => BETWEEN_NAMES,
        (None, _) if object.is_date() => BETWEEN_NAMES,
        _ => 1.0,
    };
    let odds_for = factor * link.confidence;
    odds_for / (odds_for + 1.0 - link.confidence)
}
