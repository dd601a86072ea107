//! The spelling differences that do not make two names different.

use unicode_normalization::UnicodeNormalization;

/// The folded words that give a company's legal form at the end of its name.
pub const LEGAL_SUFFIXES: &[&str] = &[
    "inc",
    "incorporated",
    "ltd",
    "limited",
    "llc",
    "llp",
    "lp",
    "plc",
    "corp",
    "corporation",
    "co",
    "gmbh",
    "ag",
    "sa",
    "sas",
    "sarl",
    "srl",
    "bv",
    "nv",
    "ab",
    "oy",
    "asa",
    "aps",
    "pty",
    "pvt",
    "kk",
];

/// A label in lower case, without spaces or punctuation.
pub fn bare(label: &str) -> String {
    label.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// Lower case without accents. Marks that are letters of their script, as in Hindi, stay.
pub fn fold(text: &str) -> String {
    if text.is_ascii() {
        return text.to_ascii_lowercase();
    }
    let mut folded = String::with_capacity(text.len());
    for c in text.nfkd().flat_map(char::to_lowercase) {
        match c {
            '\u{0300}'..='\u{036F}' => {}
            'ß' => folded.push_str("ss"),
            'æ' => folded.push_str("ae"),
            'œ' => folded.push_str("oe"),
            'ø' => folded.push('o'),
            'ł' => folded.push('l'),
            'đ' | 'ð' => folded.push('d'),
            'ı' => folded.push('i'),
            other => folded.push(other),
        }
    }
    folded.nfc().collect()
}

/// The folded words of a name, without a leading "the" or a legal suffix.
pub fn name_words(name: &str) -> Vec<String> {
    let folded = fold(name);
    let mut words: Vec<String> = folded
        .split(|c: char| c.is_whitespace() || c == ',')
        .map(significant_characters)
        .filter(|word| !word.is_empty())
        .collect();
    if words.len() > 1 && words[0] == "the" {
        words.remove(0);
    }
    while words.len() > 1 && words.last().is_some_and(|last| LEGAL_SUFFIXES.contains(&last.as_str())) {
        words.pop();
    }
    words
}

/// Drops punctuation, except where it tells C from C++, and 1.2 from 12.
fn significant_characters(word: &str) -> String {
    let characters: Vec<char> = word.chars().collect();
    let is_digit = |at: Option<usize>| at.and_then(|at| characters.get(at)).is_some_and(char::is_ascii_digit);
    let keeps = |at: usize, c: char| match c {
        '+' | '#' => at > 0,
        '.' | '-' => is_digit(at.checked_sub(1)) && is_digit(Some(at + 1)),
        _ => c.is_alphanumeric() || unicode_normalization::char::is_combining_mark(c),
    };
    characters.iter().enumerate().filter(|&(at, &c)| keeps(at, c)).map(|(_, c)| c).collect()
}

/// What two spellings of one name have in common. Entity ids derive from it, so it never changes.
pub fn name_key(name: &str) -> String {
    match name_words(name).concat() {
        key if key.is_empty() => name.trim().to_owned(),
        key => key,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn case_spacing_accents_and_legal_suffixes_do_not_count() {
        for (a, b) in [
            ("Orrery Labs", "orrerylabs"),
            ("The Orrery Labs, Inc.", "ORRERY-LABS"),
            ("Søren Müller", "soren muller"),
            ("Node.js", "NodeJS"),
            ("Tamber S.A.", "Tamber"),
        ] {
            assert_eq!(name_key(a), name_key(b));
        }
    }

    #[test]
    fn digits_and_signs_count() {
        for (a, b) in [("Pier7", "Pier8"), ("C", "C++"), ("C#", "C++"), ("v1.2", "v12"), ("🎉", "🎈")] {
            assert_ne!(name_key(a), name_key(b));
        }
    }
}
