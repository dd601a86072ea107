//! Reads text with the predicates that a user has added. The network finds that two arguments are linked, and the
//! link becomes the user's if its wording means nearly the same as that of one of their examples.

use memlace_text::vocabulary::{OwnPredicate, Predicate};
use memlace_text::{Word, words};

use crate::arguments::Argument;
use crate::links::{Link, SURE_LINK};
use crate::network::pairs::Role;
use crate::reading::Reading;

/// The cosine from which two wordings count as one predicate.
const ALIKE: f32 = 0.6;
/// It takes more to overrule a sure link of the vocabulary.
const OVERRULING: f32 = 0.8;
/// How many words after "'s" belong to the wording, as in "Ola is Pim's piano teacher".
const POSSESSED: usize = 3;

/// The words that join two arguments.
pub(crate) struct Wording {
    pub text: String,
    /// It ends in "by", which swaps subject and object.
    is_passive: bool,
}

impl Wording {
    fn of(words: &[Word], arguments: &[Argument], [a, b]: [usize; 2]) -> Option<Self> {
        let (first, second) = (&arguments[a.min(b)], &arguments[a.max(b)]);
        let is_name =
            |at: &usize| arguments.iter().any(|it| it.role() == Role::Name && it.words.contains(at));
        let mut joining: Vec<_> =
            (first.words.end..second.words.start).filter(|at| !is_name(at)).map(|at| &words[at]).collect();
        joining.retain(|word| word.is_alphanumeric() && !word.is_any(&["s", "a", "an", "the"]));
        let is_passive = joining.last().is_some_and(|word| word.is_any(&["by"]));
        if let [mark, s, rest @ ..] = &words[second.words.end..]
            && mark.is_any(&["'", "’"])
            && s.text == "s"
        {
            joining.extend(rest.iter().take(POSSESSED).take_while(|word| word.is_alphanumeric()));
        }
        let text = joining.iter().map(|word| word.text).collect::<Vec<_>>().join(" ");
        (!text.is_empty()).then_some(Self { text, is_passive })
    }

    /// The wording of each link of a sentence.
    pub fn of_links(sentence: &str, reading: &Reading) -> Vec<Option<Self>> {
        let words = words(sentence);
        let of_link = |link: &Link| {
            let takes_clause = reading.arguments[link.object].role() == Role::Clause;
            Self::of(&words, &reading.arguments, link.ends()).filter(|_| !takes_clause)
        };
        reading.links.iter().map(of_link).collect()
    }

    /// That of an example's surest link, or else of its first two arguments.
    pub fn of_example(sentence: &str, reading: &Reading) -> Option<Self> {
        let linked = reading.links.iter().zip(Self::of_links(sentence, reading));
        let surest = linked
            .filter_map(|(link, wording)| Some((link.confidence, wording?)))
            .max_by(|a, b| a.0.total_cmp(&b.0));
        let first_two = || {
            (reading.arguments.len() > 2).then(|| Self::of(&words(sentence), &reading.arguments, [1, 2]))?
        };
        surest.map(|(_, wording)| wording).or_else(first_two)
    }

    /// A predicate's name is one more wording of it.
    pub fn of_name(predicate: &OwnPredicate) -> Self {
        Self { text: predicate.name.replace('_', " "), is_passive: predicate.name.ends_with("_by") }
    }
}

/// One wording of a user's predicate, with its unit vector.
pub(crate) struct Prototype {
    pub predicate: String,
    pub wording: Wording,
    pub vector: Vec<f32>,
}

/// Turns a link into one of the user's, if its wording is near enough to a prototype.
pub(crate) fn adopt(link: &mut Link, wording: &Wording, vector: &[f32], prototypes: &[Prototype]) {
    let cosine = |prototype: &Prototype| prototype.vector.iter().zip(vector).map(|(a, b)| a * b).sum::<f32>();
    let is_sure = link.confidence >= SURE_LINK && Predicate::named(&link.predicate).is_some();
    let nearest =
        prototypes.iter().map(|prototype| (cosine(prototype), prototype)).max_by(|a, b| a.0.total_cmp(&b.0));
    if let Some((cosine, prototype)) =
        nearest.filter(|(cosine, _)| *cosine >= if is_sure { OVERRULING } else { ALIKE })
    {
        let (first, second) = (link.subject.min(link.object), link.subject.max(link.object));
        let is_swapped = wording.is_passive != prototype.wording.is_passive;
        (link.subject, link.object) = if is_swapped { (second, first) } else { (first, second) };
        link.predicate.clone_from(&prototype.predicate);
        link.confidence = link.confidence.max(cosine.min(1.0));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn adopted(predicate: &str, is_passive: bool, cosine: f32) -> (usize, String) {
        let wording = |is_passive| Wording { text: String::new(), is_passive };
        let prototype =
            Prototype { predicate: "mentors".to_owned(), wording: wording(false), vector: vec![1.0] };
        let mut link = Link {
            subject: 1,
            predicate: predicate.to_owned(),
            object: 2,
            confidence: 0.9,
            ..Link::default()
        };
        adopt(&mut link, &wording(is_passive), &[cosine], &[prototype]);
        (link.subject, link.predicate)
    }

    #[test]
    fn a_near_wording_is_adopted_and_a_passive_one_turned_round() {
        assert_eq!(adopted("coaches", false, 0.7), (1, "mentors".to_owned()));
        assert_eq!(adopted("coached", true, 0.7), (2, "mentors".to_owned()));
        assert_eq!(adopted("visited", false, 0.3).1, "visited");
        assert_eq!(adopted("knows", false, 0.7).1, "knows");
    }
}
