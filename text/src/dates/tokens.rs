//! Splits text into words, numbers and symbols, and notes whether each sentence speaks of the past or the
//! future.

use super::words;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Word,
    Number,
    Symbol,
}

impl Kind {
    fn of(character: char) -> Self {
        if character.is_ascii_digit() {
            Self::Number
        } else if character.is_alphabetic() {
            Self::Word
        } else {
            Self::Symbol
        }
    }
}

/// What the nearest earlier cue in the sentence says about time.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Tense {
    Unknown,
    Past,
    Future,
    /// A plan or a timetable, as in "we launch in March", which may also have only just passed.
    Planned,
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Token<'a> {
    /// In lower case.
    pub text: &'a str,
    pub start: usize,
    pub kind: Kind,
    pub capitalized: bool,
    /// No space comes before it.
    pub glued: bool,
    pub opens_line: bool,
    pub tense: Tense,
}

/// `folded` is `text` in ASCII lower case.
pub(super) fn tokenize<'a>(text: &str, folded: &'a str) -> Vec<Token<'a>> {
    let mut tokens = Vec::with_capacity(text.len() / 4);
    let mut characters = text.char_indices().peekable();
    let (mut glued, mut opens_line) = (false, true);
    while let Some((start, first)) = characters.next() {
        if first.is_whitespace() {
            glued = false;
            opens_line |= first == '\n';
            continue;
        }
        let kind = Kind::of(first);
        let mut end = start + first.len_utf8();
        while let Some((_, next)) =
            characters.next_if(|&(_, next)| kind != Kind::Symbol && Kind::of(next) == kind)
        {
            end += next.len_utf8();
        }
        tokens.push(Token {
            text: folded.get(start..end).unwrap_or_default(),
            start,
            kind,
            capitalized: first.is_uppercase(),
            glued,
            opens_line,
            tense: Tense::Unknown,
        });
        (glued, opens_line) = (true, false);
    }
    mark_tenses(&mut tokens);
    tokens
}

fn mark_tenses(tokens: &mut [Token<'_>]) {
    let mut tense = Tense::Unknown;
    let mut previous = "";
    let mut rest = tokens.iter_mut().peekable();
    while let Some(token) = rest.next() {
        if token.opens_line {
            (tense, previous) = (Tense::Unknown, "");
        }
        token.tense = tense;
        let (next, next_glued) = rest.peek().map_or(("", false), |t| (t.text, t.glued));
        let ends_sentence = match token.text {
            "." => !next_glued && !words::is_abbreviation(previous),
            other => matches!(other, "!" | "?" | ";"),
        };
        if ends_sentence {
            (tense, previous) = (Tense::Unknown, "");
        } else {
            tense = match cue(previous, token, next).unwrap_or(tense) {
                Tense::Unknown if opens_plan(previous, token.text) => Tense::Planned,
                // Such a cue is weak, so it does not reach into another clause.
                Tense::Planned if token.text.ends_with("ed") || words::opens_clause(token.text) => {
                    Tense::Unknown
                }
                tense => tense,
            };
            previous = token.text;
        }
    }
}

fn opens_plan(previous: &str, word: &str) -> bool {
    match (previous, word) {
        ("is" | "are", "on" | "in") => true,
        (_, "to") => words::is_intention(previous),
        ("i" | "we" | "they", _) => words::is_timetabled(word),
        _ => word.strip_suffix('s').is_some_and(words::is_timetabled) || matches!(word, "goes" | "flies"),
    }
}

/// The tense that `token` sets for the rest of its sentence. `previous` is empty at the start of one.
fn cue(previous: &str, token: &Token<'_>, next: &str) -> Option<Tense> {
    let future = match token.text {
        "will" if token.capitalized => {
            let acts = next.ends_with("ed") && next != "need";
            previous.is_empty() && !acts && !words::follows_a_name(next)
        }
        "ll" => words::is_apostrophe(previous),
        "due" => next != "to",
        "going" | "need" | "needs" | "want" | "wants" | "plan" | "plans" | "hope" | "hopes" => next == "to",
        word if words::is_past_cue(word) => return Some(Tense::Past),
        word => words::is_future_cue(word),
    };
    // "Was due" and "were going to" look back.
    (future && !matches!(previous, "was" | "were" | "had")).then_some(Tense::Future)
}
