//! Unattended upkeep: refreshes the wiki, and reports in `DREAMS.md` what a person should settle.

use std::path::PathBuf;

use memlace_engine::index::{Dated, Node};
use memlace_engine::pages::{Layout, PageKind, Unanswered};
use memlace_engine::{Result, Store};
use memlace_text::markdown::escaped;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::catalogue::Catalogue;
use super::doubts::{clashes, likely_duplicates};
use super::draft::Draft;
use super::folder::Folder;
use super::{Rebuilt, Wiki};

/// The most findings of each kind.
const LISTED: usize = 25;

/// Where to dream. By default, in the namespace's journal.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
#[non_exhaustive]
pub struct DreamRequest {
    /// Write into this folder, and leave the journal alone.
    pub out: Option<PathBuf>,
    /// Write nothing; only report.
    pub dry_run: bool,
}

/// What a dream did and found. Each finding is a line of Markdown, as in `DREAMS.md`.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Dreamed {
    /// The wiki's pages, and `DREAMS.md`.
    #[serde(flatten)]
    pub files: Rebuilt,
    /// Values and facts that conflict, where time does not say which holds.
    pub contradictions: Vec<String>,
    /// Entities that are likely one, each pair with the command that merges it.
    pub duplicates: Vec<String>,
    /// Questions that still have no answer.
    pub unanswered: Vec<String>,
}

/// Refreshes the wiki, and writes `DREAMS.md`.
pub fn dream(store: &Store, namespace: &str, request: &DreamRequest) -> Result<Dreamed> {
    let _lock = super::lock_files();
    let wiki = Wiki::new(store, namespace, request.out.clone());
    let layout = wiki.layout()?;
    let mirror =
        || if request.dry_run || request.out.is_some() { Ok(()) } else { wiki.mirror_notes(&layout) };
    mirror()?;
    let questions = memlace_query::still_unanswered(store, namespace)?;
    let folder = Folder::read(&layout, namespace)?;
    let (plan, dreamed) = wiki.with_catalogue(&folder, |catalogue| {
        let (mut plan, mut draft) = (catalogue.plan(), report_draft(catalogue, &layout));
        let dreamed = draft.findings(&questions);
        plan.pages.push(draft.finish(PageKind::Dreams, json!({"type": "dreams"})));
        Ok((plan, dreamed))
    })?;
    let files = wiki.carry_out(plan, request.dry_run)?;
    mirror().map(|()| Dreamed { files, ..dreamed })
}

fn report_draft<'a>(catalogue: &'a Catalogue, layout: &Layout) -> Draft<'a> {
    let mut draft = Draft::new(catalogue, Some(layout.root.join("DREAMS.md")), true);
    draft.paragraph("# Dreams");
    draft
}

impl Draft<'_> {
    fn findings(&mut self, questions: &[Unanswered]) -> Dreamed {
        let wiki = self.wiki;
        let (clashes, mut likely_duplicates) = (clashes(wiki.index), likely_duplicates(wiki.index));
        likely_duplicates.retain(|pair| pair.iter().all(|&node| wiki.is_proper(node)));
        let contradictions: Vec<_> = clashes
            .iter()
            .take(LISTED)
            .map(|sides| sides.map(|side| self.side(side)).join(", but "))
            .collect();
        let duplicates: Vec<_> =
            likely_duplicates.iter().take(LISTED).map(|&pair| self.likely_duplicates(pair)).collect();
        let question = |asked: &Unanswered| {
            let times = if asked.times == 1 { "once".to_owned() } else { format!("{} times", asked.times) };
            format!(
                "“{}” (asked {times}, last on {})",
                escaped(&asked.question),
                memlace_engine::time::day(asked.asked_at)
            )
        };
        let unanswered: Vec<_> = questions.iter().take(LISTED).map(question).collect();
        self.section("Contradictions", &contradictions, clashes.len());
        self.section("Likely duplicates", &duplicates, likely_duplicates.len());
        self.section("Unanswered questions", &unanswered, questions.len());
        if contradictions.is_empty() && duplicates.is_empty() && unanswered.is_empty() {
            self.paragraph("No contradictions, likely duplicates or unanswered questions.");
        }
        Dreamed { contradictions, duplicates, unanswered, ..Dreamed::default() }
    }

    fn side(&mut self, (edge, period): Dated) -> String {
        let denial = if period.is_denial { "it is denied that " } else { "" };
        format!("{denial}{} ({})", self.fact(edge), self.support(edge, period))
    }

    /// The command takes ids, so that no name can mean anything to a shell.
    fn likely_duplicates(&mut self, pair: [Node; 2]) -> String {
        let index = self.wiki.index;
        let [lesser, greater] = pair.map(|node| index.graph().entity(node).id);
        let is_plain = index.namespace().chars().all(|c| c.is_alphanumeric() || "-_.@".contains(c));
        let (flag, aside) = match index.namespace() {
            "default" => (String::new(), ""),
            namespace if is_plain => (format!(" --namespace={namespace}"), ""),
            _ => (String::new(), ", with this --namespace"),
        };
        let names = pair.map(|node| self.entity(node)).join(" and ");
        format!("{names}: `memlace{flag} wiki merge {lesser} {greater}`{aside}")
    }
}
