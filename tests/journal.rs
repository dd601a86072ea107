//! `log`, `sync` and `watch`.

use std::fs;
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::Stdio;

use serde_json::{Value, json};

use crate::residue::assert_erased;
use crate::support::{Store, assert_has, column, eventually, failed, for_all, sorted, succeeded, utf16};

const MONDAY: &str = "---\ntags: [work]\n---\n# Kiln\n\nThe kiln needs a new door.\n\n# Glaze\n\nWe ordered cobalt from Quillon Systems.\n";

/// A folder of Markdown beside a store.
pub struct Vault(pub PathBuf);

impl Vault {
    pub fn beside(store: &Store) -> Self {
        let vault = Self(store.beside("vault").into());
        fs::create_dir(&vault.0).unwrap();
        vault
    }

    pub fn path(&self, name: &str) -> String {
        self.0.join(name).to_str().unwrap().to_owned()
    }

    pub fn write(&self, name: &str, text: impl AsRef<[u8]>) -> &Self {
        fs::create_dir_all(self.0.join(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), text).unwrap();
        self
    }

    /// Added, updated and removed.
    pub fn sync(&self, store: &Store) -> [u64; 3] {
        let done = store.json(&["sync", &self.path("")]);
        ["added", "updated", "removed"].map(|field| done[field].as_u64().unwrap())
    }
}

pub fn holding(store: &Store, text: &str) -> Value {
    let memories = store.json(&["list", "--limit", "1000"])["memories"].as_array().unwrap().clone();
    memories.into_iter().find(|memory| memory["content"].as_str().unwrap().contains(text)).unwrap()
}

pub fn id_of(store: &Store, text: &str) -> String {
    holding(store, text)["id"].as_str().unwrap().to_owned()
}

#[test]
fn sections_are_dated_and_cited_by_file_and_lines() {
    let store = Store::basic();
    let vault = Vault::beside(&store);
    vault
        .write("memory/2026-03-02.md", MONDAY)
        .write("ideas/plan.md", "---\ndate: 2025-11-30\n---\nA salt firing.");
    vault.write("2025/04/09.md", "Sieved the slip.").write("log.md", "## 2024-07-01\nLit the burner.");
    vault.write("2023-01-05.md", "---\ndate: {{date}}\n---\nFrom a template.");
    vault.write(".obsidian/hidden.md", "Never read.").write("photo.txt", "Not Markdown.");
    assert_eq!(vault.sync(&store), [6, 0, 0]);

    let hit = &store.json(&["search", "cobalt"])["results"][0];
    assert_eq!(
        hit["source"],
        json!({"path": vault.path("memory/2026-03-02.md"), "start_line": 8, "end_line": 10})
    );
    assert_eq!(hit["tags"], json!(["work"]));
    assert_has(&store.text(&["search", "cobalt"]), &["2026-03-02.md:8-10"]);
    let days = ["cobalt", "salt", "slip", "burner", "template"]
        .map(|text| holding(&store, text)["created_at"].as_str().unwrap()[..10].to_owned());
    assert_eq!(days, ["2026-03-02", "2025-11-30", "2025-04-09", "2024-07-01", "2023-01-05"]);
}

#[test]
fn edits_renames_and_deletions_are_followed() {
    let store = Store::basic();
    let vault = Vault::beside(&store);
    vault.write("2026-03-02.md", MONDAY).sync(&store);
    let (kiln, glaze) = (id_of(&store, "kiln"), id_of(&store, "cobalt"));

    vault.write(
        "2026-03-02.md",
        MONDAY.replace("# Kiln", "# Clay\n\nIt froze.\n\n# Kiln").replace("door", "lid"),
    );
    assert_eq!(vault.sync(&store), [1, 1, 0]);
    assert_eq!(id_of(&store, "new lid"), kiln);
    assert_has(&store.text(&["history", "--id", &kiln]), &["new door", "new lid"]);
    assert_eq!(holding(&store, "cobalt")["source"]["start_line"], 12);

    fs::rename(vault.path("2026-03-02.md"), vault.path("2026-03-03.md")).unwrap();
    assert_eq!(vault.sync(&store), [0, 3, 0]);
    let moved = holding(&store, "cobalt");
    assert_eq!((&moved["id"], &moved["created_at"]), (&json!(glaze), &json!("2026-03-03T00:00:00Z")));

    let elsewhere = Vault(store.beside("moved").into());
    fs::rename(&vault.0, &elsewhere.0).unwrap();
    assert_has(&store.error(1, &["sync", &vault.path("")]), &["there is no", "Nothing was changed"]);
    assert_eq!(elsewhere.sync(&store), [0, 3, 0]);

    let by_hand = store.add("Not from any file.", &[]);
    fs::remove_file(elsewhere.path("2026-03-03.md")).unwrap();
    assert_eq!(store.json(&["sync", "--force"])["removed"], 3);
    assert_eq!(column(&store.json(&["list"])["memories"], "id"), [by_hand]);
}

#[test]
fn a_second_sync_and_a_rename_run_no_model() {
    let store = Store::new();
    let vault = Vault::beside(&store);
    vault.write("2026-03-02.md", "Maren Holt works at Quillon Systems.").sync(&store);
    assert_eq!(store.facts(&[]), ["Maren Holt works_for Quillon Systems"]);

    // From here on, any use of a model fails.
    store.json(&["config", "set", "ner", "nobody/no-such-model"]);
    store.stop();
    let offline = |expected: [u64; 3]| {
        let mut sync = store.command(&["--json", "sync"]);
        let done: Value =
            serde_json::from_str(&succeeded(sync.env("HF_HUB_OFFLINE", "1").output().unwrap())).unwrap();
        assert_eq!(["added", "updated", "removed"].map(|field| done[field].as_u64().unwrap()), expected);
    };
    offline([0, 0, 0]);
    fs::rename(vault.path("2026-03-02.md"), vault.path("2026-03-02 Monday.md")).unwrap();
    offline([0, 1, 0]);
    vault.write("2026-03-04.md", "Something new.");
    failed(1, store.command(&["sync"]).env("HF_HUB_OFFLINE", "1").output().unwrap());
}

#[test]
fn an_imported_file_is_not_stored_twice() {
    let store = Store::basic();
    let vault = Vault::beside(&store);
    store.json(&["import", &vault.write("2026-03-02.md", MONDAY).path("2026-03-02.md")]);
    assert_eq!(vault.sync(&store), [0, 0, 0]);
}

#[test]
fn forgotten_text_stays_out_and_its_file_is_named() {
    let store = Store::basic();
    let vault = Vault::beside(&store);
    let secret = "# Safe\n\nThe combination is zebraquartz7741.\n";
    vault.write("2026-03-02.md", format!("{MONDAY}\n{secret}")).sync(&store);
    let gone = store.json(&["forget", "--id", &id_of(&store, "combination"), "--purge"]);
    assert_eq!(gone, json!({"deleted": 1, "still_in": [vault.path("2026-03-02.md")]}));
    assert_eq!(fs::read_to_string(vault.path("2026-03-02.md")).unwrap(), format!("{MONDAY}\n{secret}"));

    // It is known again in a section that has grown, in a renamed file, and in another file.
    vault.write("2026-03-02.md", format!("{MONDAY}\n{secret}We oiled the hinge.\n"));
    assert_eq!(vault.sync(&store), [1, 0, 0]);
    fs::rename(vault.path("2026-03-02.md"), vault.path("monday.md")).unwrap();
    vault.sync(&store);
    vault.write("monday.md", MONDAY).write("secrets.md", secret);
    assert_has(&store.text(&["sync"]), &["Left forgotten text out of 1 section"]);
    assert_eq!(store.contents(&[]).len(), 2);
    assert_erased(&store, &["zebraquartz7741"]);

    store.json(&["sync", "--readmit"]);
    assert_eq!(holding(&store, "zebraquartz7741")["source"]["path"], vault.path("secrets.md"));
}

#[test]
fn redacted_text_stays_out_when_its_section_changes() {
    let store = Store::basic();
    let vault = Vault::beside(&store);
    vault.write("2026-03-02.md", "# Key sk-zebraquartz\n\nThe key is sk-zebraquartz for now.").sync(&store);
    let id = id_of(&store, "The key");
    let said = store.text(&["redact", "--id", &id, "--remove", "sk-zebraquartz"]);
    assert_has(&said, &[&vault.path("2026-03-02.md"), "still holds"]);
    assert_eq!(vault.sync(&store), [0, 0, 0]);

    vault.write("2026-03-02.md", "# Key sk-zebraquartz\n\nThe key is sk-zebraquartz for good.");
    assert_eq!(vault.sync(&store), [0, 1, 0]);
    assert_eq!(id_of(&store, "The key is  for good."), id);
    assert_erased(&store, &["zebraquartz"]);
}

#[test]
fn a_file_that_cannot_be_stored_is_reported_and_the_rest_is_kept() {
    let store = Store::basic();
    let vault = Vault::beside(&store);
    store.json(&["config", "set", "limits.memory_bytes", "1024"]);
    let windows = utf16("Caf\u{E9} at noon.\r\n", u16::to_le_bytes);
    vault.write("long.md", "word ".repeat(400)).write("windows.md", windows).write("empty.md", "");
    std::os::unix::fs::symlink(&vault.0, vault.path("circle")).unwrap();
    for _ in 0..2 {
        assert_has(
            &store.error(1, &["sync", &vault.path("")]),
            &["long.md", "line 1", "the rest is mirrored"],
        );
    }
    assert_eq!(store.contents(&[]), ["Café at noon."]);
    assert_has(&store.error(1, &["sync", &store.file("notes.csv", "a,b")]), &["memlace import"]);
    assert_has(&Store::basic().error(1, &["sync"]), &["no journal yet"]);
}

#[test]
fn recalls_summaries_are_no_evidence() {
    let store = Store::basic();
    let vault = Vault::beside(&store);
    vault.write(
        "memory/weekly/2026-W10.md",
        "---\ntype: weekly\npointers:\n  - memory/2026-03-02.md\n---\nA model's digest.",
    );
    vault.write(".index/index.json", "{}").write("WISDOM.md", "A model's maxims.");
    vault.write("memory/weekly/2026-W11.md", "---\ntype: weekly\n---\nMy own review.").sync(&store);
    assert_eq!(store.contents(&[]), ["My own review."]);
}

#[test]
fn a_large_folder_takes_several_steps_and_survives_a_crash() {
    let store = Store::basic();
    let vault = Vault::beside(&store);
    for day in 1..=28 {
        let section =
            |n| format!("# Batch {day}-{n}\n\n{}\n\n", format!("Crate {day}x{n} was weighed. ").repeat(40));
        vault.write(&format!("2026-02-{day:02}.md"), (0..8).map(section).collect::<String>());
    }
    store.arm("after-ledger");
    failed(1, store.run(&["sync", &vault.path("")]));
    store.await_crash();
    let kept = store.contents(&[]).len() as u64;
    assert!((1..224).contains(&kept), "{kept}");
    assert_eq!(vault.sync(&store), [224 - kept, 0, 0]);
}

#[test]
fn any_series_of_changes_ends_like_a_fresh_sync() {
    use proptest::collection::vec;
    let store = Store::basic();
    let vault = Vault::beside(&store);
    let places = |namespace: &str| {
        store.json(&["--namespace", namespace, "sync", "--force", &vault.path("")]);
        let listed = store.json(&["--namespace", namespace, "list", "--limit", "1000"]);
        let place =
            |memory: &Value| format!("{} {} {}", memory["source"], memory["created_at"], memory["content"]);
        sorted(listed["memories"].as_array().unwrap().iter().map(place).collect())
    };
    let round = std::cell::Cell::new(0);
    for_all(25, vec(vec((0..3u8, 0..4u8), 0..4), 3), |files| {
        for (day, sections) in (1..).zip(files) {
            let name = format!("2026-05-0{day}.md");
            let text = sections.iter().map(|(topic, n)| format!("# Topic {topic}\nThe count is {n}.\n"));
            vault.write(&name, text.collect::<String>());
            if sections.is_empty() {
                fs::remove_file(vault.path(&name)).unwrap();
            }
        }
        round.update(|round| round + 1);
        assert_eq!(places("followed"), places(&format!("fresh {}", round.get())));
    });
}

#[test]
fn log_appends_to_todays_file_and_is_searchable_at_once() {
    let store = Store::basic();
    let here = Vault::beside(&store);
    let log = |zone: &str, text: &str| -> Value {
        let mut command = store.command(&["--json", "log", text]);
        serde_json::from_str(&succeeded(command.current_dir(&here.0).env("TZ", zone).output().unwrap()))
            .unwrap()
    };
    let first = log("UTC", "The wheel squeaks.");
    let path = Path::new(first["path"].as_str().unwrap());
    assert_eq!(path.parent().unwrap(), here.0.join("memory"));
    let before = fs::read_to_string(path).unwrap();
    assert!(
        before.starts_with("---\ntype: daily\n---\n") && before.ends_with("The wheel squeaks.\n"),
        "{before}"
    );

    // The journal is remembered, wherever the next command runs.
    let second: Value =
        serde_json::from_str(&succeeded(store.run_with_input(&["--json", "log"], b"Oiled it.\n"))).unwrap();
    assert_eq!(Path::new(second["path"].as_str().unwrap()).parent(), path.parent());
    assert!(fs::read_to_string(path).unwrap().starts_with(&before));
    let source = &store.json(&["search", "oiled"])["results"][0]["source"];
    for field in ["path", "start_line", "end_line"] {
        assert_eq!(source[field], second[field]);
    }

    // Where it is tomorrow already, what is logged holds now all the same.
    log("<+14>-14", "Maren Holt works at Quillon Systems.");
    assert_eq!(store.facts(&[]), ["Maren Holt works_for Quillon Systems"]);
    assert_has(&store.error(1, &["log", " "]), &["empty"]);
}

#[test]
fn each_logged_entry_stands_alone() {
    let store = Store::basic();
    let folder = store.beside("journal");
    let log = |text: &str| store.json(&["log", text, "--dir", &folder]);
    let assert_alone = |text: &str| {
        let (place, memory) = (log(text), holding(&store, text));
        let (heading, body) = memory["content"].as_str().unwrap().split_once("\n\n").unwrap();
        assert_eq!((body, &memory["tags"], &memory["source"]), (text, &json!([]), &place));
        assert_eq!(memory["metadata"]["headings"], json!([heading.split_once(' ').unwrap().1]));
        place
    };
    let odd = [
        "```\nopen",
        "# session: alpha\nWe met.",
        "Done.\n# 2020-01-01",
        "<!-- memlace:generated -->",
        "<!-- aside",
    ];
    for (number, text) in odd.into_iter().enumerate() {
        log(text);
        assert_alone(&format!("Entry {number}."));
        assert_has(&store.contents(&[]).concat(), &[text.lines().last().unwrap()]);
    }
    let path = assert_alone("Before the person.")["path"].as_str().unwrap().to_owned();
    fs::write(&path, fs::read_to_string(&path).unwrap() + "\n# session: mine\n~~~~\nleft open").unwrap();
    assert_alone("After the person.");
}

#[test]
fn watch_follows_a_folder_and_keeps_its_pages() {
    let store = Store::basic();
    let vault = Vault::beside(&store);
    vault.write("2026-03-02.md", MONDAY);
    let mut command = store.command(&["--json", "watch", &vault.path(""), "--compact", "--dream"]);
    let mut watch = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    let outcome = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| {
        let mut lines = BufReader::new(watch.stdout.take().unwrap()).lines();
        assert_has(&lines.next().unwrap().unwrap(), &["\"added\":2"]);
        vault
            .write("new/2026-03-03.md", "The shelves cracked.")
            .write("2026-03-04.md", "We bought new shelves.");
        eventually(|| store.contents(&[]).len() == 4);
        eventually(|| ["weekly/2026-W10.md", "DREAMS.md"].iter().all(|page| vault.0.join(page).exists()));
        store.stop();
        fs::remove_file(vault.path("2026-03-02.md")).unwrap();
        eventually(|| store.contents(&[]) == ["The shelves cracked.", "We bought new shelves."]);
    }));
    watch.kill().unwrap();
    watch.wait().unwrap();
    outcome.unwrap();
}

#[test]
fn a_log_that_repeats_itself_does_not_fill_the_results_with_one_week() {
    let store = Store::basic();
    let vault = Vault::beside(&store);
    for day in 2..=6 {
        vault.write(
            &format!("2026-03-0{day}.md"),
            format!("Kiln inspection: the burner flame stayed blue, reading {day}0."),
        );
    }
    vault
        .write("2026-05-20.md", "Kiln inspection: the burner flame turned yellow near the back wall.")
        .sync(&store);
    let days = |question: &str| {
        let results = store.json(&["search", question])["results"].clone();
        column(&results, "created_at").iter().map(|time| time[5..10].to_owned()).collect::<Vec<_>>()
    };
    assert!(days("kiln inspection burner flame")[..2].contains(&"05-20".to_owned()));
    assert_eq!(days("the burner flame on 4 March 2026")[0], "03-04");
}

#[test]
fn the_coarse_phase_leads_to_sources_and_never_returns_a_summary() {
    let store = Store::basic();
    let vault = Vault::beside(&store);
    for (days, topic) in [(2..=4, "Raku firing"), (16..=18, "Porcelain order")] {
        for day in days {
            vault.write(&format!("2026-03-{day:02}.md"), format!("{topic} number {day} went to the studio."));
        }
    }
    vault.sync(&store);
    store.json(&["compact"]);
    assert_eq!(vault.sync(&store), [0, 0, 0]);
    let scores = |flags: &[&str]| {
        let results = store.json(&[&["search", "raku studio"], flags].concat())["results"].clone();
        assert_eq!(column(&results, "id").len(), 6);
        [0, 5].map(|rank| results[rank]["score"].as_f64().unwrap())
    };
    let (plain, coarse) = (scores(&[]), scores(&["--coarse"]));
    assert!(coarse[1] / coarse[0] < plain[1] / plain[0], "{plain:?} {coarse:?}");
}
