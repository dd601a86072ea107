//! Chooses what the network reads before a sentence: the question that it answers, the sentence that its "it"
//! points back to, or the subject and the heading that it stands under.

use memlace_text::{Document, words};

use crate::layout::Form;
use crate::passage::{Passage, is_question};
use crate::pronouns::Pronoun;
use crate::prose::Prose;
use crate::structure::Subjects;

/// A reply is one of a turn's first sentences, and has at most so many words and signs.
const REPLY_SENTENCES: usize = 2;
const LONGEST_REPLY: usize = 16;
/// An "it" this early in a sentence has nothing there to refer to.
const EARLY: usize = 6;

/// A passage for each segment of `prose`, which is that of the document's text.
pub(crate) fn passages(document: &Document, prose: &Prose, subjects: &Subjects) -> Vec<Passage> {
    let last_turn = document.earlier.last();
    let last_said = last_turn.and_then(|turn| Prose::of(&turn.text).texts().last().map(str::to_owned));
    let is_other = last_turn.is_some_and(|turn| turn.speaker != document.speaker || turn.speaker.is_none());
    let question = last_said.as_deref().filter(|said| is_other && is_question(&words(said)));

    let (mut heading, mut lead_in, mut previous) = ("", None, last_said.as_deref());
    let passages = prose.segments.iter().zip(prose.texts()).enumerate().map(|(at, (segment, text))| {
        let said = without_label(text, document.speaker.as_deref().filter(|_| at == 0));
        let (words, label) = (words(said), words(&text[..text.len() - said.len()]).len());
        let after = |context: &str| {
            let passage = Passage { label, ..Passage::new(context, said, document.said_on) };
            let sentence = segment.bytes.end - said.len()..segment.bytes.end;
            passage.with_links(said, prose.links_in(&sentence))
        };
        let subject = subjects.around(segment.line).next().map_or("", |subject| &subject.name);
        let is_subject = segment.starts_line && subjects.named_by(segment.line).is_some();
        let is_item =
            words.first().is_some_and(|first| !first.is_alphanumeric() || first.text.parse::<u8>().is_ok());
        lead_in.take_if(|_| {
            segment.opens_heading || (!is_item && (segment.starts_paragraph || text.ends_with(':')))
        });
        let says_it = words.iter().take(EARLY).any(|word| Pronoun::of(word) == Some(Pronoun::It));
        let passage = match (question, previous) {
            _ if segment.opens_heading => Passage { is_title: !text.ends_with('.'), ..after("") },
            _ if is_subject || matches!(prose.lines[segment.line].form, Form::Task(_)) => after(""),
            (Some(question), _) if at < REPLY_SENTENCES && words.len() <= LONGEST_REPLY => {
                Passage { is_reply: true, is_borrowed: true, ..after(question) }
            }
            (_, Some(previous)) if says_it => Passage { is_borrowed: at == 0, ..after(previous) },
            _ => match lead_in.unwrap_or(heading) {
                above if above.is_empty() || !segment.starts_line => after(subject),
                above if subject.is_empty() || above.contains(subject) => {
                    Passage { is_listed: true, ..after(above) }
                }
                above => Passage { is_listed: true, ..after(&format!("{subject} - {above}")) },
            },
        };
        if is_subject {
            (heading, lead_in) = ("", None);
        } else if segment.opens_heading {
            heading = text;
        } else if text.ends_with(':') {
            lead_in = Some(text);
        }
        previous = Some(text);
        passage
    });
    passages.collect()
}

/// A transcript's "Ola: " is no part of what Ola said.
fn without_label<'a>(text: &'a str, speaker: Option<&str>) -> &'a str {
    let rest = speaker.and_then(|speaker| text.strip_prefix(speaker)?.strip_prefix(": "));
    rest.filter(|rest| !words(rest).is_empty()).unwrap_or(text)
}

#[cfg(test)]
mod tests {
    use memlace_text::Turn;

    use super::*;

    fn passages_of(document: &Document) -> Vec<Passage> {
        passages(document, &Prose::of(&document.text), &Subjects::default())
    }

    fn read(earlier: &[&str], text: &str) -> Vec<String> {
        let turn = |text: &&str| Turn { text: (*text).to_owned(), speaker: Some("Ola".to_owned()) };
        let earlier = earlier.iter().map(turn).collect();
        let document = Document { text: text.to_owned(), earlier, ..Document::default() };
        passages_of(&document).into_iter().map(|passage| passage.text).collect()
    }

    #[test]
    fn a_line_follows_its_lead_in_or_else_its_heading() {
        assert_eq!(
            read(&[], "# Pier\nTo do:\n\n- paint. Soon\n\nAll is well"),
            ["Pier", "Pier: To do:", "To do: - paint.", "Soon", "Pier: All is well"]
        );
    }

    #[test]
    fn a_reply_follows_its_question_and_it_follows_the_sentence_before() {
        assert_eq!(read(&["Hello. Where to?"], "Riga"), ["Where to? Riga"]);
        assert_eq!(read(&["Hello."], "Riga"), ["Riga"]);
        assert_eq!(read(&["The wiki moved."], "It is up."), ["The wiki moved. It is up."]);
    }

    #[test]
    fn a_speakers_label_is_not_read() {
        let text = "Ola Berg: Hi. Pim: yes";
        let document =
            Document { text: text.to_owned(), speaker: Some("Ola Berg".to_owned()), ..Document::default() };
        let read: Vec<_> = passages_of(&document).into_iter().map(|it| (it.text, it.label)).collect();
        assert_eq!(read, [("Hi.".to_owned(), 3), ("Pim: yes".to_owned(), 0)]);
    }
}
