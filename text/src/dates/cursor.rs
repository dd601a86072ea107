//! A position among tokens, with the small steps that rules are made of.

use std::ops::RangeInclusive;

use chrono::NaiveDate;

use super::period::Occurrence;
use super::tokens::{Kind, Tense, Token};
use super::words;

/// A position among tokens. Its reading methods advance it only when they succeed.
#[derive(Clone, Copy)]
pub(super) struct Cursor<'a> {
    tokens: &'a [Token<'a>],
    at: usize,
    pub anchor: NaiveDate,
}

impl<'a> Cursor<'a> {
    pub fn new(tokens: &'a [Token<'a>], at: usize, anchor: NaiveDate) -> Self {
        Self { tokens, at, anchor }
    }

    pub fn index(&self) -> usize {
        self.at
    }

    pub fn skipping(mut self, count: usize) -> Self {
        self.at += count;
        self
    }

    fn token(&self, offset: isize) -> Option<&'a Token<'a>> {
        self.tokens.get(self.at.checked_add_signed(offset)?)
    }

    /// The text `offset` tokens on, or nothing past the end.
    pub fn ahead(&self, offset: isize) -> &'a str {
        self.token(offset).map_or("", |token| token.text)
    }

    pub fn behind(&self, offset: isize) -> &'a str {
        self.ahead(-offset)
    }

    /// Whether that token touches the one before it.
    pub fn glued(&self, offset: isize) -> bool {
        self.token(offset).is_some_and(|token| token.glued)
    }

    pub fn capitalized(&self, offset: isize) -> bool {
        self.token(offset).is_some_and(|token| token.capitalized)
    }

    /// Whether that token is of this kind and carries on its line.
    pub fn continues_with(&self, offset: isize, kind: Kind) -> bool {
        self.token(offset).is_some_and(|token| token.kind == kind && !token.opens_line)
    }

    fn is_alphanumeric(&self, offset: isize) -> bool {
        self.token(offset).is_some_and(|t| t.kind != Kind::Symbol)
    }

    fn is_number(&self, offset: isize) -> bool {
        self.token(offset).is_some_and(|t| t.kind == Kind::Number)
    }

    /// Runs `read`, and steps back if it fails.
    pub fn attempt<T>(&mut self, read: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let start = self.at;
        let value = read(self);
        if value.is_none() {
            self.at = start;
        }
        value
    }

    /// Reads one token that `meaning` knows.
    pub fn read<T>(&mut self, meaning: impl FnOnce(&'a str) -> Option<T>) -> Option<T> {
        let value = meaning(self.token(0)?.text)?;
        self.at += 1;
        Some(value)
    }

    pub fn one_of(&mut self, choices: &[&str]) -> Option<&'a str> {
        let text = self.ahead(0);
        self.read(|_| choices.contains(&text).then_some(text))
    }

    /// Reads one of `choices` that touches the token before it.
    pub fn suffix(&mut self, choices: &[&str]) -> Option<&'a str> {
        if self.glued(0) { self.one_of(choices) } else { None }
    }

    /// Reads one of `choices` that touches the tokens on both sides.
    pub fn joiner(&mut self, choices: &[&str]) -> Option<&'a str> {
        if self.glued(1) { self.suffix(choices) } else { None }
    }

    pub fn number(&mut self, digits: RangeInclusive<usize>) -> Option<u32> {
        self.read(|text| text.parse::<u32>().ok().filter(|_| digits.contains(&text.len())))
    }

    pub fn tense(&self) -> Tense {
        self.token(0).map_or(Tense::Unknown, |token| token.tense)
    }

    /// Which occurrence a date that starts here means, given its "last", "this" or "next".
    pub fn occurrence(&self, shift: Option<i64>) -> Occurrence {
        match (shift, self.faces_future()) {
            (Some(..=-1), _) => Occurrence::Last,
            (Some(1..), _) => Occurrence::Next,
            (_, true) => Occurrence::Upcoming,
            (Some(_), false) => Occurrence::This,
            (None, false) if self.tense() == Tense::Planned && self.behind(1) != "since" => Occurrence::Soon,
            (None, false) => Occurrence::Recent,
        }
    }

    fn faces_future(&self) -> bool {
        // "By" counts only next to the date: "fixed by Ana on Friday" is over.
        let preposition = (1..=4)
            .map(|offset| self.behind(offset))
            .find(|word| !matches!(*word, "the" | "end" | "start" | "beginning" | "of"));
        match preposition {
            Some("since") => false,
            Some("by" | "until" | "till") => self.tense() != Tense::Past,
            _ => self.tense() == Tense::Future,
        }
    }

    /// False inside an identifier, a path, a decimal or an amount of money.
    pub fn starts_cleanly(&self) -> bool {
        if !self.glued(0) {
            return true;
        }
        let joins_number = self.is_number(0) && self.glued(-1) && self.is_alphanumeric(-2);
        match self.behind(1) {
            "_" | "#" | "@" | "\\" => false,
            "-" => !joins_number || words::is_part(self.behind(2)),
            "." | "/" => !joins_number,
            "," | ":" => !(joins_number && self.is_number(-2)),
            other => !self.is_alphanumeric(-1) && !words::is_currency(other),
        }
    }

    /// Like [`Self::starts_cleanly`], for the end of a date that stops just before the cursor.
    pub fn ends_cleanly(&self) -> bool {
        if !self.glued(0) {
            return true;
        }
        let joins_number = self.is_number(-1) && self.glued(1) && self.is_number(1);
        match self.ahead(0) {
            "_" | "%" | "=" => false,
            // Another year may follow, as the end of a range.
            "-" | "/" => !joins_number || self.ahead(1).len() == 4,
            "." | "," | ":" => !joins_number,
            _ => !self.is_alphanumeric(0),
        }
    }

    /// Whether the next word makes the number before it a measure or a count.
    pub fn at_unit(&self) -> bool {
        self.token(0).is_some_and(|token| !token.opens_line && words::is_unit(token.text))
    }

    /// Whether a word comes next that could be a noun or a verb.
    pub fn at_content_word(&self) -> bool {
        self.continues_with(0, Kind::Word) && !words::is_function_word(self.ahead(0))
    }
}
