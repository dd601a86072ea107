//! Finds code and logs that were pasted without a fence.

use std::sync::LazyLock;

use regex::Regex;

use super::{Field, Form, Line, PARAGRAPH_DEPTH, touch};
use memlace_text::markdown::without_marker;

/// Lines that no one would write as prose.
static SURELY_MACHINE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(&[
        // A log's line: a level in capitals after a time or in brackets, or a time to the second and a process.
        r"^\W?\d[\d:.,/TZ+ -]{6,}\W{0,3}(TRACE|DEBUG|INFO|NOTICE|WARN|WARNING|ERROR|FATAL|CRITICAL|LOG)\b",
        r"^\[(?i:trace|debug|info|warn|warning|error|fatal)\]|\blevel=[a-z]+ |\d\d:\d\d:\d\d \S+ \S+\[\d+\]:",
        // A stack trace, or a compiler's complaint.
        r#"^Traceback \(|^File ".+", line \d|^at \S+ ?\(.*\)$|^at \S+:\d+|^\S+\.\w+:\d+:(\d+:)? |^error\[\w+\]:"#,
        r"^[\w.]+(Error|Exception): ",
        // A statement, a block, a diff, or an object in JSON.
        r#"^[^ ]+( \S+){0,3} = .*;$|\) ?(\{|=> ?\{|;)$|^(def|class) \w+.*:$|^@@ .* @@|^diff --git|^\{ ?".*\},?$"#,
    ])
});

/// Lines that are code or a log among others like them.
static MAYBE_MACHINE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(&[
        r"[{}\[(;]$|^[}\])]|^(//|/\*|\$ |>>> |-->|\d+ +\|)|\w\(.*\)$| === | == |\w::\w",
        r#"^"[^"]+": |^(from \S+ )?import \S+$|^(const|let|var) \w+ ?[=:]|^(SELECT|FROM|WHERE|INSERT|UPDATE) "#,
        r"^\W?(\d{4}[-/]\d\d[-/]\d\d[T ])?\d\d:\d\d:\d\d|^(TRACE|DEBUG|INFO|WARN|WARNING|ERROR|FATAL|npm ERR!)\W",
    ])
});

fn pattern(choices: &[&str]) -> Regex {
    Regex::new(&choices.join("|")).expect("a valid pattern")
}

pub(super) fn mark(text: &str, lines: &mut [Line]) {
    for paragraph in lines.chunk_by_mut(|line, next| touch(text, line, &next.bytes)) {
        let matches = |line: &Line, pattern: &Regex| {
            let written = &text[line.bytes.clone()];
            // People write lists and tables, whatever is in them.
            let is_written = without_marker(written).len() < written.len()
                || !matches!(&line.form, Form::Prose | Form::Field(Field { is_explicit: false, .. }));
            !is_written && pattern.is_match(written)
        };
        let sure: Vec<_> = paragraph.iter().map(|line| matches(line, &SURELY_MACHINE)).collect();
        let likely: Vec<_> =
            (0..paragraph.len()).filter(|&at| sure[at] || matches(&paragraph[at], &MAYBE_MACHINE)).collect();
        // A paste runs from its first such line to its last, and on through what is indented.
        let paste = match likely[..] {
            [first, .., last] if 3 * likely.len() > last - first => {
                let indented =
                    paragraph[last + 1..].iter().take_while(|line| is_indented(text, line)).count();
                first..last + 1 + indented
            }
            _ => 0..0,
        };
        for at in (0..paragraph.len()).filter(|at| sure[*at] || paste.contains(at)) {
            paragraph[at].form = Form::Inert;
        }
    }
}

fn is_indented(text: &str, line: &Line) -> bool {
    line.depth > PARAGRAPH_DEPTH && text[..line.bytes.start].ends_with([' ', '\t'])
}
