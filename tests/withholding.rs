//! Text that was forgotten or redacted stays out of the store while files still hold it, and no other text is touched.

use std::fs;

use serde_json::json;

use crate::journal::{Vault, id_of};
use crate::residue::assert_erased;
use crate::support::{Store, assert_has, sorted};

const DOOR: &str = "# Door\n\nThe PIN is zq4471.\n\n# Garden\n\nThe roses need water.\n";

fn redact(store: &Store, text: &str) -> String {
    let id = id_of(store, text);
    assert_eq!(store.json(&["redact", "--id", &id, "--remove", text])["id"], id);
    id
}

/// Every value that the ledger keeps beside its memories, less the ids and numbers that differ between any two stores.
fn records(store: &Store) -> Vec<String> {
    let ledger = rusqlite::Connection::open(store.path.join("ledger.sqlite3")).unwrap();
    let kinds =
        "name LIKE 'redact%' OR name LIKE 'forgotten%' OR name LIKE 'withheld%' OR name LIKE 'section%'";
    let sql = format!("SELECT json_remove(value, '$.id', '$.path') FROM meta WHERE {kinds}");
    let mut select = ledger.prepare(&sql).unwrap();
    sorted(select.query_map([], |row| row.get(0)).unwrap().map(Result::unwrap).collect())
}

#[test]
fn a_redaction_changes_no_other_text() {
    let store = Store::basic();
    let vault = Vault::beside(&store);
    vault.write("alice.md", "# Alice\n\nShe keeps bees.\n\n# Door\n\nThe PIN of the front door is 4471.");
    vault.write("2026-03-02.md", "The code of the bicycle lock is 8812.").sync(&store);
    redact(&store, "4471");
    redact(&store, "8812");

    let others = [
        ("bob.md", "# Door\n\nThe PIN of the front door is 9902."),
        ("2026-03-03.md", "The code of the bicycle lock is 1234."),
        ("invoice.md", "The invoice is $144710."),
        ("room.md", "We meet in room 4471."),
    ];
    others.iter().for_each(|(name, text)| _ = vault.write(name, text).sync(&store));
    vault
        .write("alice.md", "# Alice\n\nShe keeps bees.\n\n# Door\n\nThe PIN of the front door is gone.")
        .sync(&store);
    vault.write("later.md", "The next invoice is $144710, for flat 4471.").sync(&store);
    let stored = store.contents(&[]);
    let later =
        ["# Door\n\nThe PIN of the front door is gone.", "The next invoice is $144710, for flat 4471."];
    for text in others.map(|(_, text)| text).into_iter().chain(later) {
        assert!(stored.contains(&text.to_owned()), "{text:?} is not in {stored:?}");
    }
}

#[test]
fn erased_text_stays_out_of_every_copy_of_its_file() {
    let erasures: [fn(&Store); 4] = [
        |store| drop(redact(store, "zq4471")),
        |store| drop(store.json(&["forget", "--id", &id_of(store, "zq4471"), "--purge"])),
        |store| drop(store.json(&["forget", "--id", &redact(store, "zq4471"), "--purge"])),
        |store| {
            redact(store, "zq4471");
            store.json(&["forget", "--all", "--purge"]);
        },
    ];
    for erase in erasures {
        let store = Store::basic();
        let vault = Vault::beside(&store);
        vault.write("a.md", DOOR).sync(&store);
        erase(&store);
        vault
            .write("a (conflicted copy 2026-01-05).md", DOOR.replace("4471.\n", "4471.\nOiled the hinge.\n"));
        vault.write("backup/house.md", DOOR).write("a.md", format!("{DOOR}\nAnd the beans.")).sync(&store);
        assert_has(&store.contents(&[]).concat(), &["Oiled the hinge.", "And the beans."]);

        // An old copy turns up after the file itself was cleaned.
        for copy in ["a (conflicted copy 2026-01-05).md", "backup/house.md"] {
            fs::remove_file(vault.path(copy)).unwrap();
        }
        vault.write("a.md", DOOR.replace("zq4471", "in the safe"));
        store.json(&["sync", "--force"]);
        vault.write("Copy of a.md", DOOR).write("old/notes.md", DOOR).sync(&store);
        assert_erased(&store, &["zq4471"]);

        store.json(&["sync", "--readmit"]);
        assert_has(&store.contents(&[]).concat(), &["zq4471"]);
    }
}

#[test]
fn a_templates_lines_are_not_withheld_from_other_notes() {
    let store = Store::basic();
    let vault = Vault::beside(&store);
    let day = |line: &str| {
        format!("## Plan\n- Stand-up with the whole team at nine\n- {line}\n\n## Evening\nWent for a run.")
    };
    vault
        .write("2026-03-02.md", day("Call the zebraquartz clinic today"))
        .write("2026-03-03.md", day("Buy clay"));
    vault.sync(&store);
    store.json(&["forget", "--id", &id_of(&store, "zebraquartz"), "--purge"]);
    store.json(&["forget", "--id", &id_of(&store, "a run")]);
    vault.write("2026-03-04.md", day("Buy glaze"));
    assert_eq!(store.json(&["sync"])["added"], 2);
    assert_has(&store.contents(&[]).concat(), &["at nine\n- Buy glaze"]);
    assert_erased(&store, &["zebraquartz"]);
}

#[test]
fn nothing_that_is_kept_depends_on_the_redacted_text() {
    let kept = |pin: &str| {
        let store = Store::basic();
        let vault = Vault::beside(&store);
        vault.write("a.md", format!("---\npin: {pin}\n---\n# Door {pin}\n\nThe PIN is {pin}.")).sync(&store);
        // The front matter is a memory too.
        let id = [redact(&store, pin), redact(&store, pin)];
        let after_redaction = records(&store);
        store.json(&["forget", "--all"]);
        vault.write("a.md", format!("---\npin: {pin}\n---\n# Door {pin}\n\nThe PIN is {pin}.\n"));
        assert_eq!(vault.sync(&store), [0, 0, 0]);
        (id, after_redaction, records(&store))
    };
    let (one, other) = (kept("4471"), kept("9902"));
    assert!(!one.1.is_empty() && !one.2.is_empty());
    assert_eq!((one.1, one.2), (other.1, other.2));

    // One file gives other ids each time, so no id is made from its text.
    let store = Store::basic();
    let note = store.file("note.md", "The PIN is 4471.");
    let rows = store.jsonl("rows.jsonl", [json!({"content": "The PIN is 4471.", "source": {"path": "x"}})]);
    for (command, file) in [("sync", &note), ("import", &note), ("import", &rows)] {
        let id = || {
            store.json(&["forget", "--all"]);
            store.json(&["sync", &note, "--readmit"]);
            if command == "import" {
                store.json(&["forget", "--all"]);
                store.json(&[command, file]);
            }
            id_of(&store, "PIN")
        };
        assert_ne!(id(), id());
    }
}

#[test]
fn two_secrets_in_one_line_and_one_of_many_lines_stay_out() {
    let store = Store::basic();
    let vault = Vault::beside(&store);
    let key = "-----BEGIN KEY-----\nzebraquartz01\nzebraquartz02\n-----END KEY-----";
    let note = format!("# Server\n\nLog in as quokkauser with xylophone77.\n\n{key}\n");
    vault.write("a.md", &note).sync(&store);
    ["quokkauser", "xylophone77", key].iter().for_each(|secret| _ = redact(&store, secret));
    vault.write("a.md", format!("{note}\nIt is in the attic.")).write("b.md", &note).sync(&store);
    assert_has(&store.contents(&[]).concat(), &["Log in as  with .", "attic"]);
    store.json(&["forget", "--all", "--purge"]);
    vault.write("c.md", &note).sync(&store);
    assert_erased(&store, &["quokkauser", "xylophone77", "zebraquartz"]);
}

#[test]
fn importing_a_file_again_undoes_no_edit_or_redaction() {
    let store = Store::basic();
    let note = store.file("house.md", DOOR);
    store.json(&["import", &note]);
    redact(&store, "zq4471");
    store.json(&["edit", "--id", &id_of(&store, "roses"), "--text", "The roses are watered."]);
    assert_eq!(store.json(&["import", &note])["imported"], 0);
    assert_erased(&store, &["zq4471"]);
}

#[test]
fn a_page_is_withdrawn_with_a_memory_that_its_source_was_merged_into() {
    for erasure in [&["forget", "--purge"][..], &["redact", "--remove", "zebraquartz"]] {
        let store = Store::new();
        let vault = Vault::beside(&store);
        vault.write("2026-03-02.md", "Maren Holt lives in Riga.").sync(&store);
        store.add("Maren Holt hides the zebraquartz key in the shed!", &[]);
        store.json(&["wiki", "stub", "Maren Holt"]);
        let page = vault.path("wiki/maren-holt.md");
        assert_has(&fs::read_to_string(&page).unwrap(), &["zebraquartz"]);

        let kept = store.add("Maren Holt hides the zebraquartz key in the shed, too.", &[]);
        assert_eq!(store.json(&["deduplicate", "--merge"])["groups"][0]["kept"]["id"], kept);
        store.json(&[erasure, &["--id", &kept]].concat());
        assert!(!fs::read_to_string(&page).unwrap_or_default().contains("zebraquartz"));
    }
}
