//! A fact as text for people and for prompts: "Ola lives in Oslo", "Kestrel: deadline 2 May".

use memlace_engine::index::{EdgeId, Node, Period};
use memlace_engine::{Memory, NamespaceIndex};
use memlace_text::vocabulary::{CLAUSE, REQUIRES, VALUE};

const ASSISTANT: &str = "assistant";

/// Whether a fact gives its subject a value, such as a budget or a port.
pub fn is_attribute(index: &NamespaceIndex, edge: EdgeId) -> bool {
    index.graph().entity(index.graph().ends(edge).1).kind == VALUE
}

/// The parts of a fact's text, for callers that link or escape them.
#[derive(Debug)]
pub struct Wording {
    /// The user's own rules name no one.
    pub subject: Option<Node>,
    /// What stands between the subject and the predicate.
    joint: &'static str,
    /// The predicate in words.
    pub predicate: String,
    /// The other end.
    pub object: Node,
}

impl Wording {
    /// How a fact is put.
    pub fn of(index: &NamespaceIndex, edge: EdgeId) -> Self {
        let (graph, predicate) = (index.graph(), index.graph().edge(edge).predicate.as_str());
        let ((subject, object), words) = (graph.ends(edge), predicate.replace('_', " "));
        let (joint, predicate) = match predicate {
            _ if is_attribute(index, edge) => (": ", words),
            REQUIRES if index.user() == Some(subject) => {
                return Self { subject: None, joint: "", predicate: "Rule:".to_owned(), object };
            }
            REQUIRES => (" ", "rule:".to_owned()),
            _ if graph.entity(object).kind == CLAUSE => (" ", words + ":"),
            "has_trait" | "has_relative" => (" ", words + ":"),
            "member_of" | "child_of" | "sibling_of" => (" is a ", words),
            "part_of" | "located_in" | "married_to" | "allergic_to" => (" is ", words),
            "born_in" | "born_on" | "founded_on" => (" was ", words),
            _ => (" ", words),
        };
        Self { subject: Some(subject), joint, predicate, object }
    }

    /// Joins the parts, each as the caller shows it.
    pub fn join(&self, subject: &str, predicate: &str, object: &str) -> String {
        format!("{subject}{}{predicate} {object}", self.joint)
    }
}

/// A fact as plain text.
pub fn in_words(index: &NamespaceIndex, edge: EdgeId) -> String {
    let (wording, name) = (Wording::of(index, edge), |node| index.graph().entity(node).name.as_str());
    wording.join(wording.subject.map_or("", name), &wording.predicate, name(wording.object))
}

/// Who said a memory, if that is known. An assistant is always called one.
pub fn speaker(memory: &Memory) -> Option<String> {
    match &memory.speaker {
        speaker if !memory.is_assistants() => speaker.clone(),
        Some(name) if !name.eq_ignore_ascii_case(ASSISTANT) => Some(format!("{name} ({ASSISTANT})")),
        _ => Some(ASSISTANT.to_owned()),
    }
}

/// What contradicts a period, as in "disputed: Harbour Post denied it on 2025-03-04".
pub fn dispute_in_words(index: &NamespaceIndex, edge: EdgeId, period: &Period) -> Option<String> {
    let sides = Vec::from_iter(index.opposition(edge, period).iter().map(ToString::to_string));
    (!sides.is_empty()).then(|| format!("disputed: {}", sides.join("; ")))
}

/// When a commitment is to be met, as in "due 2025-05-09".
pub fn due_in_words(period: &Period) -> Option<String> {
    period.due.map(|due| format!("due {due}"))
}

#[cfg(test)]
mod tests {
    use memlace_engine::index::fixture::{Fixture, year};

    use super::*;

    #[test]
    fn each_kind_of_fact_reads_as_a_line() {
        for (fact, expected) in [
            (("Ola", "lives_in", "Oslo"), "Ola lives in Oslo"),
            (("Ola", "allergic_to", "walnuts"), "Ola is allergic to walnuts"),
            (("Kestrel:project", "read_timeout", "5 seconds:value"), "Kestrel: read timeout 5 seconds"),
            (("user", "requires", "never push to main"), "Rule: never push to main"),
            (("Kestrel:project", "requires", "two approvals"), "Kestrel rule: two approvals"),
            (("Ola", "decided", "sell the van"), "Ola decided: sell the van"),
        ] {
            let index = Fixture::default().fact(year(2020), fact).build();
            assert_eq!(Vec::from_iter(index.graph().facts().map(|edge| in_words(&index, edge))), [expected]);
        }
    }
}
