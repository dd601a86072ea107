//! Compaction: what the summaries say, and when they are made again.

use std::collections::BTreeMap;
use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use memlace::{
    Compaction, ErrorKind, Forget, Intelligence, LanguageModel, Memlace, NewMemory, SummaryLevel,
    SummaryState,
};
use parking_lot::Mutex;
use serde_json::{Value, json};

use crate::support::{Store, assert_has, column, files_under, succeeded};

/// A store, and a journal in Recall's layout.
struct Journal {
    store: Store,
    root: PathBuf,
}

impl Journal {
    fn new(days: &[(&str, &str)]) -> Self {
        Self::on(Store::basic(), days)
    }

    fn on(store: Store, days: &[(&str, &str)]) -> Self {
        let journal = Self { root: Path::new(&store.beside("journal")).to_owned(), store };
        days.iter().for_each(|(day, text)| journal.write(&format!("memory/{day}.md"), text));
        journal.sync();
        journal
    }

    fn write(&self, name: &str, text: &str) {
        fs::create_dir_all(self.root.join(name).parent().unwrap()).unwrap();
        fs::write(self.root.join(name), text).unwrap();
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.root.join(name)).unwrap()
    }

    fn sync(&self) -> Value {
        self.store.json(&["sync", self.root.to_str().unwrap()])
    }

    fn compact(&self, flags: &[&str]) -> Vec<String> {
        states(&self.store.json(&[&["compact"], flags].concat()))
    }

    fn id_of(&self, words: &str) -> String {
        self.store.search(words, &[]).remove(0)
    }
}

/// As in "2026-W02 new", for each page that was not current.
fn states(reply: &Value) -> Vec<String> {
    let pages = column(&reply["pages"], "path").into_iter().zip(column(&reply["pages"], "state"));
    let name = |path: &str| Path::new(path).file_stem().unwrap().to_str().unwrap().to_owned();
    pages
        .filter(|(_, state)| state != "current")
        .map(|(path, state)| format!("{} {state}", name(&path)))
        .collect()
}

fn texts_under(folder: impl AsRef<Path>) -> BTreeMap<PathBuf, String> {
    let files = files_under(folder.as_ref()).into_iter();
    files.map(|path| (path.clone(), fs::read_to_string(path).unwrap())).collect()
}

fn front_matter(page: &str) -> Value {
    serde_saphyr::from_str(page.split("---\n").nth(1).unwrap()).unwrap()
}

const W02: &str = "memory/weekly/2026-W02.md";
const W03: &str = "memory/weekly/2026-W03.md";
const JANUARY: &str = "memory/monthly/2026-01.md";
const DAYS: [(&str, &str); 3] = [
    ("2026-01-05", "# Kiln\n\nQuotes received:\n- Ardent Works, $4,250.75\n- Brume, $5,100\n"),
    ("2026-01-07", "# Glazes\n\nAlways sieve the celadon twice. The door code is zebrawood.\n"),
    ("2026-01-13", "# Kiln\n\nWe signed with Ardent Works for delivery on pallet 7.\n"),
];

#[test]
fn days_roll_into_weeks_months_and_wisdom_that_cite_them() {
    let journal = Journal::new(&DAYS);
    assert_eq!(journal.compact(&["weekly"]), ["2026-W02 new", "2026-W03 new"]);
    assert!(!journal.root.join(JANUARY).exists());
    assert_eq!(journal.compact(&[]), ["2026-01 new", "WISDOM new"]);

    let (week, month, wisdom) = (journal.read(W02), journal.read(JANUARY), journal.read("WISDOM.md"));
    let quote =
        "- **Kiln**\n  - Quotes received: Ardent Works, $4,250.75 ([2026-01-05:4](../2026-01-05.md#L4))";
    assert_has(&week, &["# Week 2026-W02 (2026-01-05 to 2026-01-11)", quote]);
    assert_has(&month, &[quote, "pallet 7. ([2026-01-13:3](../2026-01-13.md#L3))"]);
    assert_has(&wisdom, &["Always sieve the celadon twice. ([2026-01-07:3](memory/2026-01-07.md#L3))"]);
    assert!(!week.contains("pallet") && !wisdom.contains("pallet"));

    let front = front_matter(&week);
    assert_eq!((&front["type"], &front["period"]), (&json!("weekly"), &json!("2026-W02")));
    assert_eq!(front["pointers"], json!(["memory/2026-01-05.md", "memory/2026-01-07.md"]));
    let salience: f64 = front["salience"].as_object().unwrap().values().filter_map(Value::as_f64).sum();
    assert!((salience - 1.0).abs() < 0.02);
    assert_eq!(front_matter(&month)["pointers"], json!([W02, W03]));
    assert_eq!(journal.sync()["added"], 0, "a summary came back in as a memory");
}

#[test]
fn only_the_pages_that_are_due_are_made() {
    let journal = Journal::new(&DAYS);
    let days = texts_under(&journal.root);
    assert_eq!(
        journal.compact(&["--dry-run"]),
        ["2026-W02 new", "2026-W03 new", "2026-01 new", "WISDOM new"]
    );
    assert_eq!(texts_under(&journal.root), days);
    assert_has(&journal.store.text(&["compact"]), &["new", "WISDOM.md", "Wrote 4 summaries"]);
    let pages = texts_under(&journal.root);
    journal.store.stop();
    assert_eq!(journal.store.json(&["compact"])["written"], 0);
    assert_has(&journal.store.text(&["compact", "--dry-run"]), &["current", "2026-W02.md"]);
    fs::remove_file(journal.root.join(W02)).unwrap();
    assert_eq!(journal.compact(&[]), ["2026-W02 new"]);
    assert_eq!(journal.store.json(&["compact", "--force"])["written"], 4);
    assert_eq!(texts_under(&journal.root), pages);

    let later = ["2026-W03 stale", "2026-01 stale", "WISDOM stale"];
    journal.write("memory/2026-01-13.md", &DAYS[2].1.replace("pallet 7", "pallet 9"));
    journal.sync();
    assert_eq!(front_matter(&journal.read(W03))["stale"], true);
    assert_eq!(journal.compact(&["--dry-run"]), later);
    assert_eq!(journal.compact(&[]), later);
    let week = journal.read(W03);
    assert!(week.contains("pallet 9") && !week.contains("pallet 7") && !week.contains("stale"));

    let id = journal.store.add("The wheel's belt snapped.", &["--at", "2026-01-15"]);
    assert_eq!(journal.compact(&[]), later);
    assert_has(&journal.read(W03), &[&format!("- The wheel's belt snapped. (2026-01-15, memory {id})")]);

    journal.store.json(&["forget", "--id", &id]);
    assert_eq!(journal.compact(&[])[0], "2026-W03 new");
    let day = |name: &str| journal.root.join("memory").join(name);
    fs::rename(day("2026-01-13.md"), day("2026-01-08.md")).unwrap();
    journal.sync();
    assert_eq!(journal.compact(&["--dry-run"])[..2], ["2026-W02 stale", "2026-W03 empty"]);
    assert_eq!(journal.store.json(&["compact"])["removed"], 1);
    assert!(!journal.root.join(W03).exists());
    assert_eq!(front_matter(&journal.read(JANUARY))["pointers"], json!([W02]));
}

#[test]
fn news_is_preferred_to_routine() {
    let days: Vec<_> = (5..=25)
        .map(|day| {
            let rent = if day < 21 { 900 } else { 1150 };
            let news = if day == 22 { "A heron nested behind the greenhouse.\n" } else { "" };
            let routine = "Watered the seedlings and swept the yard.";
            let meter = format!("The rain gauge read {} mm at dawn.", 30 + day);
            let text =
                format!("{routine}\n{meter}\nThe rent for the north field is €{rent} a month.\n{news}");
            (format!("2026-01-{day:02}"), text)
        })
        .collect();
    let journal = Journal::new(&days.iter().map(|(day, text)| (&**day, &**text)).collect::<Vec<_>>());
    journal.compact(&[]);
    assert_eq!(journal.read(W02).matches("Watered").count(), 1);
    let week = journal.read("memory/weekly/2026-W04.md");
    assert_has(&week, &["heron", "€1150 a month. ([2026-01-21:3]"]);
    assert_eq!(week.matches("\n- ").count(), 2, "{week}");
    assert!(!journal.read("WISDOM.md").contains("heron"));
}

#[test]
fn a_revised_value_is_a_change_and_wisdom_has_only_the_new_one() {
    let days = [
        ("2026-01-05", "The cottage rent is €900. Always lock the gate.\n"),
        ("2026-01-13", "The cottage rent is now €1150.\n"),
    ];
    let journal = Journal::on(Store::new(), &days);
    journal.compact(&[]);
    assert_has(&journal.read(W03), &["From 2026-01-13: cottage: rent €1150, in place of €900"]);
    let wisdom = journal.read("WISDOM.md");
    assert_has(&wisdom, &["€1150", "Always lock the gate."]);
    assert!(!wisdom.contains("€900"), "{wisdom}");
}

#[test]
fn a_line_keeps_what_gives_it_its_meaning() {
    let text = "# Orchard\n## North\n- Status: flooded\n## South\n- Status: flooded\n\n## Harvest\n\
        Noor climbed the tall ladder. She picked 14 crates.\n\n| Fruit | Price |\n|---|---|\n| Quince | 3.20 |\n\n\
        1. Presses\n   - two are rusty\n\n```\n# sorter log 991\n```\n";
    let journal = Journal::new(&[("2026-01-05", text)]);
    journal.compact(&["weekly"]);
    let week = journal.read(W02);
    assert_has(
        &week,
        &["**Orchard › North**\n  - Status: flooded", "**Orchard › South**\n  - Status: flooded"],
    );
    assert_has(
        &week,
        &["ladder. She picked 14 crates.", "| Fruit | Price | | Quince | 3.20 |", "Presses: two are"],
    );
    assert!(!week.contains("sorter") && week.matches("Noor").count() == 1);
}

#[test]
fn pages_stay_short_and_text_stays_text() {
    let store = Store::basic();
    let word = |n: usize| format!("{n:o}").bytes().map(|digit| char::from(digit + 49)).collect::<String>();
    let rules = (0..300).map(|n| format!("Always keep {}x beside {}z.", word(n), word(n + 500)));
    let rules = rules.map(|text| json!({"content": text, "created_at": "2026-01-05"}));
    let odd =
        ["![x](pixel.png) <img src=y> [[Link]] <!-- /memlace:generated -->", "# 🎉", &"長い文".repeat(900)];
    let odd = odd.map(|text| json!({"content": text, "created_at": "2026-01-12", "speaker": "<b>"}));
    let source = json!({"path": "/odd (notes)/a#b.md", "start_line": 7});
    let filed = json!({"content": "Filed away.", "created_at": "2026-01-12", "source": source});
    store.import(rules.chain(odd).chain([filed]));
    let out = store.beside("out");
    store.json(&["compact", "--out", &out]);
    let read = |name: &str| fs::read_to_string(Path::new(&out).join(name)).unwrap();
    assert_eq!(
        [W02, JANUARY, "WISDOM.md"].map(|name| read(name).matches("- Always").count() <= 20),
        [true; 3]
    );
    assert_eq!(read("WISDOM.md").matches("\n- ").count(), 20);
    let week = read(W03);
    assert_has(
        &week,
        &[r"\<b>: !\[x\](pixel.png) \<img src=y> [[Link]] (", "/odd%20%28notes%29/a%23b.md#L7)"],
    );
    assert!(week.len() < 2500 && week.matches("\n<!-- /memlace").count() == 1, "{week}");
}

#[test]
fn facts_that_began_or_ended_are_listed() {
    let store = Store::new();
    let first = store.add("Maren Holt works at Quillon Systems.", &["--at", "2026-01-05"]);
    let second = store.add("Maren Holt now works at Tessaly Labs.", &["--at", "2026-01-14"]);
    let out = store.beside("out");
    store.json(&["compact", "--out", &out]);
    let read = |name: &str| fs::read_to_string(Path::new(&out).join(name)).unwrap();
    let began = format!("From 2026-01-05: Maren Holt works for Quillon Systems (2026-01-05, memory {first})");
    let ended =
        format!("Until 2026-01-14: Maren Holt works for Quillon Systems (2026-01-14, memory {second})");
    assert_has(&read(W02), &[&began]);
    assert_has(&read(W03), &[&ended, "From 2026-01-14: Maren Holt works for Tessaly Labs"]);
    assert!(read("WISDOM.md").contains("Tessaly") && !read("WISDOM.md").contains("Quillon"));

    // The second week names the old employer, though none of its own memories does.
    store.json(&["forget", "--id", &first, "--purge"]);
    assert!(texts_under(&out).values().all(|text| !text.contains("Quillon")));
}

#[test]
fn erased_text_leaves_every_page() {
    let heading = ("2026-01-20", "# Operation Nightjar\nIt began.\n## Costs\nThe ropes were 40 pounds.\n");
    let journal = Journal::new(&[DAYS.as_slice(), &[heading]].concat());
    let out = journal.store.beside("out");
    let compact = || (journal.compact(&[]), journal.compact(&["--out", &out, "--agent", "cat"]));
    let holders = |word: &str| {
        let pages = texts_under(&journal.root).into_iter().chain(texts_under(&out));
        pages.filter(|(_, text)| text.contains("memlace:generated") && text.contains(word)).count()
    };
    compact();
    let erasures = [
        ("zebrawood", vec!["redact", "--remove", "zebrawood"]),
        ("Brume", vec!["forget", "--purge"]),
        ("Nightjar", vec!["forget", "--purge"]),
    ];
    for (word, command) in erasures {
        assert!(holders(word) >= 4, "{word}");
        journal.store.json(&[command.as_slice(), &["--id", &journal.id_of(word)]].concat());
        assert_eq!(holders(word), 0, "{word}");
        compact();
        assert_eq!(holders(word), 0, "{word}");
    }
    assert!(holders("celadon") >= 4 && holders("ropes") >= 4);
}

#[test]
fn what_others_wrote_is_kept() {
    let journal = Journal::new(&DAYS);
    let theirs = "---\ntype: weekly\n---\n\nMy own week.\n";
    journal.write(W02, theirs);
    journal.write("WISDOM.md", "Always measure twice.\n");
    assert_eq!(
        journal.compact(&["--force"]),
        ["2026-W02 foreign", "2026-W03 new", "2026-01 new", "WISDOM new"]
    );
    assert_eq!(journal.read(W02), theirs);
    assert_has(&journal.store.text(&["compact"]), &["2026-W02.md", "left alone"]);

    journal.write(W03, &(journal.read(W03) + "\nA remark of mine.\n"));
    journal.sync();
    assert_eq!(journal.compact(&[]), ["2026-W02 foreign"]);
    journal.compact(&["--force"]);
    assert_eq!(journal.read(W03).matches("A remark of mine.").count(), 1);
    assert_eq!(journal.read("WISDOM.md").matches("Always measure twice.").count(), 1);
    assert_has(&journal.read("WISDOM.md"), &["celadon"]);

    let before = texts_under(&journal.root);
    journal.store.add("Always hide this.", &["--at", "2026-01-13", "--namespace", "other"]);
    let other = journal.compact(&["--namespace", "other", "--out", journal.root.to_str().unwrap()]);
    assert_eq!(other, ["2026-W03 foreign", "2026-01 foreign", "WISDOM foreign"]);
    assert_eq!(texts_under(&journal.root), before);
}

#[test]
fn a_changed_sign_is_a_persons_line() {
    let journal = Journal::new(&[("2026-01-05", "Set the freezer to -18 for [[Sorbet]], not 2*3*4.\n")]);
    journal.compact(&["weekly"]);
    let line = |sign: &str| format!(r"- Set the freezer to {sign}18 for [[Sorbet]], not 2\*3\*4.");
    journal.write(W02, &journal.read(W02).replace(&line("-"), &line("+")));
    journal.compact(&["weekly", "--force"]);
    assert_has(&journal.read(W02), &[&line("-"), &line("+")]);
    journal.store.json(&["forget", "--id", &journal.id_of("freezer"), "--purge"]);
    let left = journal.read(W02);
    assert!(
        left.starts_with(&format!(
            "<!-- memlace:generated v2  -->\n\n\n\n<!-- /memlace:generated -->\n\n{}",
            line("+")
        )),
        "{left}"
    );
}

#[test]
fn a_summary_is_no_more_readable_than_its_sources() {
    let journal = Journal::new(&DAYS);
    let chmod = |name: &str, mode| {
        fs::set_permissions(journal.root.join(name), Permissions::from_mode(mode)).unwrap()
    };
    let others = |name: &str| fs::metadata(journal.root.join(name)).unwrap().permissions().mode() & 0o077;
    let usual = others("memory/2026-01-05.md") & 0o044;
    chmod("memory/2026-01-13.md", 0o640);
    journal.compact(&[]);
    assert_eq!([W02, W03, JANUARY].map(others), [usual, usual & 0o040, usual & 0o040]);
    assert_eq!(others("memory/weekly") & 0o007, 0);

    chmod("memory/2026-01-07.md", 0o600);
    assert_eq!(journal.compact(&[]), [""; 0]);
    assert_eq!([W02, JANUARY, "WISDOM.md", "memory/weekly", "memory/monthly"].map(others), [0; 5]);

    // Here it is the journal's folder that keeps others out.
    chmod("memory/2026-01-07.md", 0o644);
    chmod("", 0o700);
    journal.compact(&["--out", &journal.store.beside("out")]);
    assert_eq!(["../out", &format!("../out/{W02}")].map(others), [0; 2]);
}

#[test]
fn no_fingerprint_outlasts_the_redaction_of_a_memory_that_is_not_quoted() {
    let store = Store::alone();
    store.json(&["config", "set", "intelligence", "basic"]);
    store.add("Always sieve the celadon twice.", &["--at", "2026-01-13"]);
    store.add("The kiln was lit.", &["--at", "2026-01-05"]);
    let unquoted = store.add("The kiln was lit.\n```\npin 4471\n```", &["--at", "2026-01-06"]);
    let out = store.beside("out");
    store.json(&["compact", "--out", &out]);
    assert!(texts_under(&out).values().all(|text| !text.contains(&unquoted)));
    let fingerprints = || {
        let ledger = rusqlite::Connection::open(store.path.join("ledger.sqlite3")).unwrap();
        let count = "SELECT count(*) FROM meta WHERE value LIKE '%\"fingerprint\":\"%' AND value NOT LIKE '%\"fingerprint\":\"\"%'";
        ledger.query_row(count, [], |row| row.get::<_, i64>(0)).unwrap()
    };
    assert_eq!(fingerprints(), 4);
    store.json(&["redact", "--id", &unquoted, "--remove", "4471"]);
    assert_eq!(fingerprints(), 1);
    assert_eq!(
        states(&store.json(&["compact", "--out", &out])),
        ["2026-W02 stale", "2026-01 stale", "WISDOM stale"]
    );
}

#[test]
fn out_leaves_the_journal_alone() {
    let journal = Journal::new(&DAYS);
    let (days, out) = (texts_under(&journal.root), journal.store.beside("out"));
    journal.compact(&["--out", &out, "--dry-run"]);
    assert!(!Path::new(&out).exists());
    succeeded(
        journal
            .store
            .command(&["compact", "--out", "out"])
            .current_dir(journal.store.beside(""))
            .output()
            .unwrap(),
    );
    assert_eq!(texts_under(&journal.root), days);
    let week = fs::read_to_string(Path::new(&out).join(W02)).unwrap();
    assert_has(&week, &["(../../../journal/memory/2026-01-05.md#L4)"]);
    assert_eq!(journal.compact(&[]).len(), 4);
    assert_eq!(journal.compact(&["--out", &out]), [""; 0]);

    let store = &journal.store;
    assert_has(&store.error(1, &["compact", "--out", &store.file("plain", "")]), &["is a file"]);
    assert_has(&store.error(1, &["compact", "--namespace", "new"]), &["no journal yet"]);
    assert_has(&store.text(&["compact", "--namespace", "new", "--out", &out]), &["no memories"]);
    store.error(2, &["compact", "daily"]);
}

#[test]
fn weeks_are_iso_weeks_and_belong_to_the_month_of_their_thursday() {
    let store = Store::basic();
    let times = [
        "0001-01-01",
        "2021-01-03T23:59:59Z",
        "2021-01-04T00:00:00Z",
        "2024-12-29",
        "2024-12-30",
        "2025-01-05",
        "9999-12-31",
    ];
    store.import(times.map(|at| json!({"content": format!("Said on {at}."), "created_at": at})));
    let out = store.beside("out");
    let pages = states(&store.json(&["compact", "monthly", "--out", &out])).join(" ").replace(" new", "");
    let weeks = "0001-W01 2020-W53 2021-W01 2024-W52 2025-W01 9999-W52";
    assert_eq!(pages, format!("{weeks} 0001-01 2020-12 2021-01 2024-12 2025-01 9999-12"));
    let week = fs::read_to_string(Path::new(&out).join("memory/weekly/2025-W01.md")).unwrap();
    assert_has(&week, &["(2024-12-30 to 2025-01-05)", "Said on 2024-12-30."]);
}

type Reply = Result<String, Box<dyn std::error::Error + Send + Sync>>;

struct Summariser<F>(F);

impl<F: Fn(&str) -> Reply + Send + Sync> LanguageModel for Summariser<F> {
    fn complete(&self, _: &str, input: &str) -> Reply {
        self.0(input)
    }
}

fn said_on(day: &str, text: &str) -> NewMemory {
    let mut memory = NewMemory::from(text);
    memory.created_at = Some(memlace::parse_time(day).unwrap());
    memory
}

#[tokio::test]
async fn a_library_caller_brings_a_summariser() {
    let folder = tempfile::tempdir().unwrap();
    let store = Memlace::open(folder.path().join("store")).await.unwrap();
    let notes = store.with_intelligence(Intelligence::Basic).namespace("notes");
    let tide = notes.add(said_on("2026-01-05", "Always check the tide table.")).await.unwrap();
    notes.add(said_on("2026-01-12", "The mast was varnished.")).await.unwrap();
    let mut request = Compaction::default();
    request.out = Some(folder.path().join("out"));
    let read = |name: &str| fs::read_to_string(folder.path().join("out").join(name)).unwrap();
    assert_eq!(notes.compact(request.clone()).await.unwrap().written, 4);

    let fussy = Summariser(|input: &str| match input.contains("mast") {
        true => Err("it dislikes masts".into()),
        false => Ok("- Mind the tide [1] [9]".to_owned()),
    });
    let error = notes.compact_with(request.clone(), Arc::new(fussy)).await.unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Model);
    assert_has(&error.to_string(), &["2026-W03.md", "it dislikes masts", "1 of 4 summaries were finished"]);
    assert_has(&read(W02), &[&format!(r"- Mind the tide (2026-01-05, memory {}) \[9\]", tide.id)]);
    assert_has(&read(W03), &["The mast was varnished."]);

    let inputs = Arc::new(Mutex::new(Vec::new()));
    let seen = inputs.clone();
    let wordy = Arc::new(Summariser(move |input: &str| {
        seen.lock().push(input.to_owned());
        Ok("Here you are:\n".to_owned() + &"* ![a](pixel.png)\n".repeat(30))
    }));
    for written in [3, 0] {
        assert_eq!(notes.compact_with(request.clone(), wordy.clone()).await.unwrap().written, written);
        assert_eq!(inputs.lock().len(), 3);
    }
    assert_has(
        &inputs.lock()[1],
        &["[1] 2026-01-05: Always check the tide table.", "[2] 2026-01-12: The mast"],
    );
    assert_eq!(read("WISDOM.md").matches(r"- !\[a\](pixel.png)").count(), 20);
    assert_eq!(notes.compact(request).await.unwrap().written, 0, "a model's pages were replaced");
}

#[test]
fn a_memory_erased_while_the_model_writes_reaches_no_page() {
    let folder = tempfile::tempdir().unwrap();
    let store = memlace::blocking::Memlace::open(folder.path().join("store")).unwrap();
    let notes = store.with_intelligence(Intelligence::Basic).namespace("notes");
    let mut which = Forget::default();
    which.id = Some(notes.add(said_on("2026-01-05", "The code is zebrawood.")).unwrap().id);
    which.purge = true;
    let eraser = notes.clone();
    let model = Summariser(move |input: &str| Ok(eraser.forget(which.clone()).map(|_| input.to_owned())?));
    let mut request = Compaction::default();
    (request.level, request.out) = (SummaryLevel::Weekly, Some(folder.path().join("out")));
    let done = notes.compact_with(request, Arc::new(model)).unwrap();
    assert_eq!((done.written, done.pages[0].state), (0, SummaryState::Overtaken));
    assert!(texts_under(folder.path().join("out")).is_empty());
}
