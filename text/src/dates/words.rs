//! The English that the rules know. Every argument is in lower case.

pub(super) fn month(word: &str) -> Option<u32> {
    Some(match word {
        "january" | "jan" => 1,
        "february" | "feb" => 2,
        "march" | "mar" => 3,
        "april" | "apr" => 4,
        "may" => 5,
        "june" | "jun" => 6,
        "july" | "jul" => 7,
        "august" | "aug" => 8,
        "september" | "sep" | "sept" => 9,
        "october" | "oct" => 10,
        "november" | "nov" => 11,
        "december" | "dec" => 12,
        _ => return None,
    })
}

/// Days after Monday.
pub(super) fn weekday(word: &str) -> Option<i64> {
    Some(match word {
        "monday" | "mon" => 0,
        "tuesday" | "tue" | "tues" => 1,
        "wednesday" | "wed" | "weds" => 2,
        "thursday" | "thu" | "thur" | "thurs" => 3,
        "friday" | "fri" => 4,
        "saturday" | "sat" => 5,
        "sunday" | "sun" => 6,
        _ => return None,
    })
}

/// The season's first month.
pub(super) fn season(word: &str) -> Option<u32> {
    Some(match word {
        "spring" => 3,
        "summer" => 6,
        "autumn" | "fall" => 9,
        "winter" => 12,
        _ => return None,
    })
}

/// How many periods from the present "last", "this" or "next" points.
pub(super) fn shift(word: &str) -> Option<i64> {
    Some(match word {
        "last" => -1,
        "this" => 0,
        "next" => 1,
        _ => return None,
    })
}

pub(super) fn ordinal(word: &str) -> Option<u32> {
    Some(match word {
        "first" => 1,
        "second" => 2,
        "third" => 3,
        "fourth" => 4,
        _ => return None,
    })
}

pub(super) fn cardinal(word: &str) -> Option<u32> {
    Some(match word {
        "one" => 1,
        "two" => 2,
        "three" => 3,
        "four" => 4,
        "five" => 5,
        "six" => 6,
        "seven" => 7,
        "eight" => 8,
        "nine" => 9,
        "ten" => 10,
        "eleven" => 11,
        "twelve" => 12,
        "thirteen" => 13,
        "fourteen" => 14,
        "fifteen" => 15,
        "sixteen" => 16,
        "seventeen" => 17,
        "eighteen" => 18,
        "nineteen" => 19,
        "twenty" => 20,
        "thirty" => 30,
        "forty" => 40,
        "fifty" => 50,
        "sixty" => 60,
        "seventy" => 70,
        "eighty" => 80,
        "ninety" => 90,
        _ => return None,
    })
}

/// Declares a test for membership in a list of words.
macro_rules! word_set {
    ($(#[$doc:meta])* $name:ident: $($word:literal)+) => {
        $(#[$doc])*
        pub(super) fn $name(word: &str) -> bool {
            matches!(word, $($word)|+)
        }
    };
}

word_set! { is_apostrophe: "'" "’" }
word_set! { is_part: "early" "mid" "late" }
word_set! { is_currency: "$" "€" "£" "¥" "₹" "usd" "eur" "gbp" "chf" }
word_set! { is_determiner: "the" "my" "our" "your" "his" "their" "its" "every" "each" }
word_set! {
    /// A full stop after one of these does not end a sentence.
    is_abbreviation: "dr" "mr" "mrs" "ms" "prof" "st" "vs" "e" "g" "jan" "feb" "mar" "apr" "jun"
    "jul" "aug" "sep" "sept" "oct" "nov" "dec"
}
word_set! {
    is_future_cue: "will" "shall" "gonna" "deadline" "planning" "planned" "starts" "starting"
    "begins" "scheduled" "upcoming" "expires" "ends" "launches" "ships" "opens" "arrives" "leaves"
    "joins" "renews" "postponed" "rescheduled" "remind" "reminder" "todo" "must" "tomorrow"
}
word_set! {
    /// Before "to", these look ahead from when they happened.
    is_intention: "decided" "agreed" "promised" "intend" "intends" "aim" "aims" "expect" "expects" "have" "has"
}
word_set! {
    /// In the present tense, these tell of what is to come.
    is_timetabled: "go" "come" "fly" "move" "leave" "arrive" "return" "meet" "start" "begin" "open" "close"
    "launch" "ship" "happen" "take" "turn" "retire" "resume"
}
word_set! { opens_clause: "," "and" "but" "that" "which" "who" "when" "because" "from" "of" "i" "we" "you" "he" "she" "they" }
word_set! {
    is_past_cue: "was" "were" "had" "did" "worked" "lived" "used" "led" "ran" "stayed" "went"
    "built" "wrote" "studied" "started" "joined" "finished"
}
word_set! {
    /// Tells "Will left" from "Will ship".
    follows_a_name: "and" "is" "was" "has" "had" "left" "met" "said" "went" "got" "took" "came"
    "told" "sent" "wrote" "from" "'" "’"
}
word_set! {
    /// Prepositions that take a time far more often than a person or an amount.
    is_time_preposition: "in" "since" "until" "till" "during" "through" "throughout" "before"
    "after" "circa"
}
word_set! {
    is_other_preposition: "by" "from" "to" "for" "of" "around" "between" "due" "starting"
}
word_set! {
    /// Words that make the preposition after them one of time: "end of May", "ready by June".
    is_scheduling_word: "end" "start" "beginning" "middle" "half" "rest" "month" "as" "due"
    "scheduled" "rescheduled" "planned" "postponed" "pushed" "moved" "delayed" "slipped" "booked"
    "set" "ready" "done" "finish" "complete" "ship" "launch" "it" "starting"
}
word_set! {
    /// Words that can follow a date, but not a modal verb or a count.
    is_function_word: "a" "an" "the" "and" "or" "but" "so" "as" "at" "by" "for" "from" "in" "on"
    "of" "to" "with" "after" "before" "until" "when" "while" "because" "if" "i" "we" "you" "he"
    "she" "it" "they" "my" "our" "his" "her" "its" "their" "this" "that" "last" "next" "is" "was"
    "has" "plus" "versus" "vs" "across" "onwards"
}
word_set! {
    /// Words that make the number after them an identifier.
    is_label: "port" "room" "suite" "flat" "apt" "unit" "issue" "ticket" "bug" "pr" "rfc" "iso"
    "version" "build" "line" "page" "row" "id" "pid" "uid" "pin" "code" "error" "number" "ext"
    "extension" "flight" "order" "invoice" "step" "rtx" "gtx" "x" "×" "=" "#"
}
word_set! {
    is_unit: "ms" "ns" "s" "sec" "secs" "seconds" "min" "mins" "minutes" "hours" "hrs" "days"
    "weeks" "months" "years" "times" "b" "kb" "mb" "gb" "tb" "kib" "mib" "gib" "bytes" "bits" "px"
    "pixels" "hz" "mhz" "rpm" "rps" "qps" "mm" "cm" "m" "km" "meters" "metres" "miles" "ft" "feet"
    "sq" "square" "mg" "g" "kg" "lb" "lbs" "ml" "kcal" "calories" "watts" "kwh" "percent" "%"
    "dollars" "euros" "pounds" "bucks" "usd" "eur" "gbp" "€" "people" "children" "staff" "users"
    "customers" "employees" "items" "rows" "records" "lines" "words" "pages" "files" "requests"
    "tokens" "steps" "points" "units" "per" "x" "×"
}
