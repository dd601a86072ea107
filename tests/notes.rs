//! Notes as people keep them, read with the real models. The rules of structure are tested in `extract`.

use std::fs;
use std::path::Path;

use crate::journal::id_of;
use crate::residue::assert_erased;
use crate::support::{Store, column, sorted};

fn synced(files: &[(&str, &str)]) -> (Store, String) {
    let store = Store::new();
    let vault = store.beside("vault");
    for (name, text) in files {
        let path = Path::new(&vault).join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    store.text(&["sync", &vault]);
    (store, vault)
}

#[test]
fn a_page_is_about_what_it_is_named_after() {
    let (store, _) = synced(&[
        (
            "Maren Holt.md",
            "---\nemail: m@holt.example\n---\nBased in Riga.\n\n## Work\nShe reports to [[idris-bello]].\n",
        ),
        ("Quillon Systems.md", "## Overview\nBased in Accra.\n"),
        ("People/Tibs.md", "Allergic to walnuts.\n"),
        ("Health.md", "Allergic to pollen.\n\nMy birthday is 2 May.\n"),
        ("Templates/Person.md", "Lives in Paris.\n"),
        ("clipping.md", "---\noutlet: Skarvik Post\nurl: https://post.example/a\n---\nIt rained.\n"),
    ]);
    let expected = [
        "Maren Holt email m@holt.example",
        "Maren Holt lives_in Riga",
        "Maren Holt reports_to Idris Bello",
        "Quillon Systems located_in Accra",
        "Tibs allergic_to walnuts",
        "user allergic_to pollen",
        "user birthday 2 May",
    ];
    assert_eq!(sorted(store.facts(&[])), expected);
    let about_maren = store.json(&["search", "Maren", "--entity", "Maren Holt"]);
    assert_eq!(column(&about_maren["results"], "content").len(), 3);
}

#[test]
fn a_key_of_ones_own_is_not_taken_for_a_home() {
    let (store, _) = synced(&[
        ("Ada Voss.md", "- City: Oslo\n- Work city: Bergen\n"),
        ("Bram Smit.md", "- Moved to: Ghent\n"),
    ]);
    assert_eq!(
        sorted(store.facts(&[])),
        ["Ada Voss lives_in Oslo", "Ada Voss work_city Bergen", "Bram Smit lives_in Ghent"]
    );
}

#[test]
fn a_renamed_page_is_about_its_new_name() {
    let (store, vault) = synced(&[("Untitled.md", "- City: Kyoto\n- Employer: Quillon Systems\n")]);
    fs::rename(format!("{vault}/Untitled.md"), format!("{vault}/Yuki Arai.md")).unwrap();
    store.text(&["sync", &vault]);
    assert_eq!(sorted(store.facts(&[])), ["Yuki Arai lives_in Kyoto", "Yuki Arai works_for Quillon Systems"]);
}

#[test]
fn a_pasted_log_is_found_but_states_nothing() {
    let log = "I use Neovim.\n2025-03-10 12:00:01 ERROR ledger-api timeout is 30 seconds";
    let (store, _) = Store::with([log]);
    assert_eq!(store.facts(&[]), ["user uses Neovim"]);
    assert_eq!(store.search("ledger-api timeout", &[]).len(), 1);
}

#[test]
fn a_forgotten_heading_is_no_longer_the_subject_of_the_sections_below_it() {
    let note = "# Zebulon Quarrystone\nMet once.\n## Details\n- Locker: 41\n";
    let (store, vault) = synced(&[("2026-01-20.md", note)]);
    assert_eq!(store.facts(&[]), ["Zebulon Quarrystone locker 41"]);
    store.json(&["edit", "--id", &id_of(&store, "Locker"), "--tag", "gym"]);
    store.json(&["forget", "--id", &id_of(&store, "Met once"), "--purge"]);
    assert_erased(&store, &["Quarrystone"]);
    fs::write(format!("{vault}/2026-01-20.md"), format!("{note}## More\nIt rained.\n")).unwrap();
    store.text(&["sync", &vault]);
    assert_eq!(store.contents(&[]).len(), 2);
    assert_erased(&store, &["Quarrystone"]);
}
