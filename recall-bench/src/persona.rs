//! Reads a persona's folder: `persona.yaml`, and the arcs, days and questions of one story.

use std::fs;
use std::path::{Path, PathBuf};

use memlace_api::{Error, Result};
use memlace_engine::time;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::question::Question;
use crate::system::{DEFAULT_EPOCH, Day, days_after};

pub(super) const PROFILE: &str = "persona.yaml";

/// A story in daily logs, with questions about it.
pub struct Persona {
    pub(crate) id: String,
    /// In order. Some may be missing.
    pub(crate) days: Vec<Day>,
    pub(crate) questions: Vec<Question>,
    sessions: Vec<Session>,
}

#[derive(Deserialize)]
struct Profile {
    id: Option<String>,
    epoch: Option<String>,
    #[serde(default)]
    sessions: Vec<Session>,
}

#[derive(Deserialize)]
struct Session {
    id: String,
    /// What is said in it must stay there.
    #[serde(default)]
    isolated: bool,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Arcs {
    pub epoch: Option<String>,
    #[serde(default)]
    pub arcs: Vec<Arc>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Arc {
    pub id: String,
    #[serde(default)]
    pub title: String,
    pub start_day: u32,
    pub end_day: u32,
}

/// The files of one story. They share a suffix, such as `-180d`.
pub(super) struct StoryFiles {
    pub arcs: PathBuf,
    pub days: PathBuf,
    pub questions: PathBuf,
}

impl StoryFiles {
    pub fn new(folder: &Path, suffix: &str) -> Self {
        Self {
            arcs: folder.join(format!("arcs{suffix}.yaml")),
            days: folder.join(format!("memories{suffix}")),
            questions: folder.join(format!("qa{suffix}/questions.yaml")),
        }
    }

    /// The story with that arcs file, or else the only one that has days.
    fn find(folder: &Path, arcs: Option<&str>) -> Result<Self> {
        let names = names_in(folder)?;
        let story = |name: &str| Some(Self::new(folder, name.strip_prefix("arcs")?.strip_suffix(".yaml")?));
        let written: Vec<_> = names
            .iter()
            .map(String::as_str)
            .filter(|name| story(name).is_some_and(|story| story.days.is_dir()))
            .collect();
        let chosen = match (arcs, &written[..]) {
            (Some(name), _) | (None, &[name]) => story(name).filter(|_| written.contains(&name)),
            _ => None,
        };
        chosen.ok_or_else(|| {
            let problem = if written.is_empty() {
                "has no arcs-Nd.yaml with a folder memories-Nd; make a persona with `memlace bench generate`"
                    .to_owned()
            } else {
                format!("has {}; choose one with --arcs", written.join(" and "))
            };
            Error::invalid(format!("{} {problem}", folder.display()))
        })
    }
}

impl Persona {
    /// The isolated sessions other than the one in which a question is asked, if it names one.
    pub(crate) fn hidden_from(&self, question: &Question) -> Vec<&str> {
        let is_hidden =
            |it: &&Session| it.isolated && question.query_session.as_ref().is_some_and(|own| *own != it.id);
        self.sessions.iter().filter(is_hidden).map(|session| session.id.as_str()).collect()
    }

    /// Reads a persona's folder. If it has several stories, `arcs` names the file of one.
    pub fn read(folder: &Path, arcs: Option<&str>) -> Result<Self> {
        if !folder.join(PROFILE).is_file() {
            return Err(Error::invalid(format!(
                "{} has no {PROFILE}; name one persona's folder, or make one with `memlace bench generate`",
                folder.display()
            )));
        }
        let files = StoryFiles::find(folder, arcs)?;
        let (profile, story): (Profile, Arcs) = (yaml(&folder.join(PROFILE))?, yaml(&files.arcs)?);
        let epoch = match story.epoch.or(profile.epoch) {
            Some(epoch) => time::WrittenTime::read(&epoch, Some(time::Timezone::UTC))
                .map_err(|error| error.at("the persona's epoch"))?
                .time
                .date_naive(),
            None => DEFAULT_EPOCH,
        };
        let id = profile.id.unwrap_or_else(|| folder.file_name().unwrap_or_default().display().to_string());
        let mut days = Vec::new();
        for name in names_in(&files.days)? {
            let number = name.strip_prefix("day-").and_then(|rest| rest.strip_suffix(".md")?.parse().ok());
            let Some(number) = number else { continue };
            let path = files.days.join(&name);
            let date = days_after(epoch, i64::from(number) - 1).ok_or_else(|| {
                Error::invalid(format!("{} is outside the calendar; rename it", path.display()))
            })?;
            let arcs = story.arcs.iter().filter(|arc| (arc.start_day..=arc.end_day).contains(&number));
            let arcs = arcs.map(|arc| arc.id.clone()).collect();
            days.push(Day { number, date, content: text(&path)?, persona: id.clone(), arcs });
        }
        days.sort_by_key(|day| day.number);
        if days.is_empty() {
            let problem = format!("{} has no days; name them day-0001.md and so on", files.days.display());
            return Err(Error::invalid(problem));
        }
        Ok(Self { id, days, sessions: profile.sessions, questions: yaml(&files.questions)? })
    }

    pub(crate) fn last_day(&self) -> u32 {
        self.days.last().map_or(0, |day| day.number)
    }

    pub(crate) fn relevant_days(&self, question: &Question) -> Vec<&Day> {
        self.days.iter().filter(|day| question.relevant_days.contains(&day.number)).collect()
    }
}

fn names_in(folder: &Path) -> Result<Vec<String>> {
    let names = fs::read_dir(folder).and_then(|entries| {
        entries.map(|entry| Ok(entry?.file_name().to_string_lossy().into_owned())).collect()
    });
    let mut names: Vec<String> = names.map_err(|error| Error::file(folder, error))?;
    names.sort();
    Ok(names)
}

fn text(path: &Path) -> Result<String> {
    let bytes = fs::read(path).map_err(|error| Error::file(path, error))?;
    String::from_utf8(bytes)
        .map_err(|_| Error::invalid(format!("{} is not valid UTF-8; save it as UTF-8", path.display())))
}

fn yaml<T: DeserializeOwned>(path: &Path) -> Result<T> {
    serde_saphyr::from_str(&text(path)?).map_err(|error| {
        let cause = error.to_string();
        let cause = cause.lines().next().unwrap_or_default().trim_start_matches("error: ");
        Error::invalid(format!("cannot read {}: {cause}; correct it", path.display()))
    })
}
