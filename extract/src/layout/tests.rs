use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::*;

/// A letter for each line: prose, label, field, row, task or inert.
fn forms(text: &str) -> String {
    let letter = |line: Line| match line.form {
        Form::Prose => 'p',
        Form::Label(_) => 'l',
        Form::Field(_) => 'f',
        Form::Row(_) => 'r',
        Form::Task(_) => 't',
        Form::Inert => '-',
    };
    lines(text, |_| false).into_iter().map(letter).collect()
}

#[test]
fn lines_are_told_apart_by_their_shape() {
    for (text, expected) in [
        ("---\npets:\n  - cat\n- dog\n---\n# Ola\nHe rows.", "-fff-lp"),
        ("- Ola\n  role:: cook\n- Port: 80\n- At 10:30 we met", "lffp"),
        ("- [ ] row\n1. [x] sail\n- TODO swim\n- [a] link\nTODO is a word.", "tttpp"),
        ("Name | Age\n--- | ---\nOla | 3\n\nTea | no milk.", "--rp"),
        ("|Task|Owner|\n|-|-|\n|Row|Ola|\n\n| | |\n|-|-|\n|Age|3|", "--t--f"),
        ("We talked for an hour or two, and there was\none thing: the roof.", "pp"),
        ("Dear {{name}}.\nOn <% tp.date %>.", "--"),
    ] {
        assert_eq!(forms(text), expected, "{text}");
    }
}

#[test]
fn pasted_code_and_logs_are_inert_and_the_words_around_them_are_not() {
    for (text, expected) in [
        (
            "It broke.\nTraceback (most recent call last):\n  File \"a.py\", line 1\n    run\nKeyError: 'a'\nWhy?",
            "p----p",
        ),
        ("See.\n2025-03-10 12:00:01,5 ERROR pool is full", "p-"),
        ("fn main() {\n    // Ola lives in Riga\n}", "---"),
        ("10:00:01 started on port 80\n10:00:02 pool is full", "--"),
        ("Call start() first.\nThe timeout = 30s.", "pp"),
        ("- use Redis (for now)\n- let Ola know;\n- run stop()", "ppp"),
        ("from now on we ship on Mondays.\nuse tabs.", "pp"),
    ] {
        assert_eq!(forms(text), expected, "{text}");
    }
}

proptest! {
    #![proptest_config(Config { cases: 1000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn every_line_and_value_lies_in_the_text(text in r"(-|\||:|::| |\n|\r\n|---\n|\[ \] |#|é|Name|\|-\|\n|\t){0,30}") {
        let lines = lines(&text, |_| false);
        prop_assert_eq!(lines.len(), text.lines().filter(|line| !line.trim().is_empty()).count());
        for Line { bytes, form, .. } in lines {
            let parts = match form {
                Form::Label(label) => vec![label],
                Form::Field(field) => vec![field.value],
                Form::Row(row) => row.fields.into_iter().chain([row.name]).map(|field| field.value).collect(),
                Form::Task(task) => task.assignee.into_iter().chain([task.text]).collect(),
                Form::Prose | Form::Inert => Vec::new(),
            };
            prop_assert!(parts.iter().all(|part| bytes.start <= part.start && part.end <= bytes.end && text.get(part.clone()).is_some()));
        }
    }
}
