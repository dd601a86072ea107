//! Structure needs no model, so these read with basic mode's patterns.

use memlace_text::gazetteer::Gazetteer;
use memlace_text::{Analysis, Document, Note, Status};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use crate::documents::analyse_by_patterns;

fn analysis(title: &str, text: &str) -> Analysis {
    let note = Note { titles: title.split_terminator('/').map(str::to_owned).collect(), ..Note::default() };
    let said_on = "2025-03-10".parse().expect("a day");
    analyse_by_patterns(
        &Document { text: text.to_owned(), said_on, note, ..Document::default() },
        &Gazetteer::default(),
    )
}

/// The facts of a section that stands under the titles, which have slashes between them.
fn facts(titles: &str, text: &str) -> Vec<String> {
    let Analysis { mentions, relations, .. } = analysis(titles, text);
    let facts = relations.iter().map(|fact| {
        let ended = if fact.status == Status::Ended { " (ended)" } else { "" };
        let due = fact.due.map(|due| format!(" (due {})", mentions[due].name)).unwrap_or_default();
        format!(
            "{} {} {}{ended}{due}",
            mentions[fact.subject].name, fact.predicate, mentions[fact.object].name
        )
    });
    facts.collect()
}

#[test]
fn a_field_says_the_same_in_every_syntax() {
    for text in [
        "---\ncompany: \"[[Tamber Works]]\"\n---",
        "---\nCompany:\n  - Tamber Works\n---",
        "- **Employer:** Tamber Works (since June)",
        "## Work\nworks-at:: [[Firms/Tamber Works]]",
        "| Field | Value |\n|---|---|\n| worksFor | Tamber Works |",
    ] {
        assert_eq!(facts("Ola Berg", text), ["Ola Berg works_for Tamber Works"], "{text}");
    }
}

#[test]
fn a_key_takes_the_sense_that_fits_its_subject_and_its_value() {
    assert_eq!(facts("", "# Tamber\n- Type: company\n- City: Riga, Latvia"), ["Tamber located_in Riga"]);
    assert_eq!(facts("", "# Pier\n- Type: project\n- Manager: Ola Berg"), ["Ola Berg leads Pier"]);
    assert_eq!(
        facts(
            "Ola Berg",
            "- Birthday: 2 May\n- Born: 1980\n- City: remote\n- Manager: n/a\n- Allergies: nuts and dust"
        ),
        ["birthday 2 May", "born_on 1980", "city remote", "allergic_to nuts", "allergic_to dust"]
            .map(|fact| format!("Ola Berg {fact}"))
    );
    assert_eq!(
        facts("Ola Berg", "- Former employer: Aster, Inc.\n- Company: ~~Birch~~, Cedar"),
        ["Aster, Inc (ended)", "Birch (ended)", "Cedar"].map(|firm| format!("Ola Berg works_for {firm}"))
    );
}

#[test]
fn a_line_is_about_the_nearest_name_above_it() {
    let text = "- [[Pim Roos]]\n  - Lives in Ghent\n- Lives in Riga\n## Basic Info\n- Floor: 3";
    assert_eq!(
        facts("Ola Berg", text),
        ["Pim Roos lives_in Ghent", "Ola Berg lives_in Riga", "Ola Berg floor 3"]
    );
    assert_eq!(facts("Ola Berg", "I live in Riga."), ["user lives_in Riga"]);
    assert_eq!(facts("2025-03-10", "---\ncompany: Tamber\n---\nLives in Riga."), ["user lives_in Riga"]);
}

#[test]
fn a_row_is_about_its_name_column() {
    let table =
        "| # | City | Name | Notes | Desk |\n|-|-|-|-|-|\n| 1 | Riga | Ola Berg | Likes tea. Tall. | 4B |";
    assert_eq!(
        facts("Pim Roos", table),
        ["Ola Berg lives_in Riga", "Ola Berg likes tea", "Ola Berg desk 4B"]
    );
}

#[test]
fn a_task_is_a_commitment_and_nothing_else() {
    let tasks = "- [ ] Ask if Ola Berg lives in Riga 📅 2025-03-14 #work\n- [x] Paint the door ✅ 2025-03-09";
    assert_eq!(
        facts("Pim Roos", tasks),
        [
            "user committed_to Ask if Ola Berg lives in Riga (due 2025-03-14)",
            "user committed_to Paint the door (ended)"
        ]
    );
}

#[test]
fn samples_and_templates_state_nothing() {
    for text in ["Type `Ola Berg works at Tamber Labs` there.", "{{name}} and Ola Berg live in Riga."] {
        assert_eq!(facts("", text), [""; 0], "{text}");
    }
    assert_eq!(facts("", "Ola Berg uses `Redis` for `{{keys}}`."), ["Ola Berg uses Redis"]);
}

#[test]
fn only_a_name_is_an_alias() {
    let text =
        "aliases:: Olie, O. B.\n\nI met [[Pim Roos|Pimmy]], and [[Ida Lund|her]] at [[Tamber|the office]].";
    let named = analysis("Ola Berg", text).mentions.into_iter().filter(|mention| !mention.aliases.is_empty());
    let aliases: Vec<_> =
        named.map(|mention| format!("{}: {}", mention.name, mention.aliases.join("; "))).collect();
    assert_eq!(aliases, ["Ola Berg: Olie; O. B", "Pim Roos: Pimmy"]);
}

proptest! {
    #![proptest_config(Config { cases: 3000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn any_structure_gives_a_consistent_analysis(
        text in r#"(- |\n- \[ \] |\n- \[x\] |\||: |:: |\n|---\n|# |\[\[|\]\]|`|[(),;~@#"é. ]|📅|Ola Berg|\n- Company: |\naliases:: |type|2025-03-14|by |\n\|Name\|City\|Task\|\n\|-\|-\|\n){0,24}"#,
    ) {
        let Analysis { sentences, mentions, relations, .. } = analysis("Pim Roos", &text);
        prop_assert!(mentions.iter().all(|it| it.sentence < sentences.len() && text.get(it.bytes.clone()).is_some()));
        prop_assert!(mentions.is_sorted_by_key(|it| it.sentence) && relations.is_sorted_by_key(|it| it.sentence));
        prop_assert!(relations.iter().all(|it| it.subject.max(it.object) < mentions.len()));
    }
}
