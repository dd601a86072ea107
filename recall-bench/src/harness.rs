//! Drives a system through a persona: days in, and questions at each checkpoint.

use std::time::Instant;

use indicatif::ProgressBar;
use memlace_api::{Error, ErrorKind, Result};
use tokio::runtime::Runtime;
use tokio_util::sync::CancellationToken;

use crate::judge::Judges;
use crate::overlap::{overlap, retrieval};
use crate::persona::Persona;
use crate::question::Question;
use crate::remote::{Adapter, Remote};
use crate::report::{Graded, Report, Transcript};
use crate::schedule::{self, Round};
use crate::scratch::Scratch;
use crate::system::{System, split_sources};

/// After this many failures in a row, the system or the judge is taken to be gone.
const FAILURES_IN_A_ROW: usize = 5;

/// One run of the benchmark.
pub struct Harness<'a> {
    /// The days to ingest, and the questions about them.
    pub persona: &'a Persona,
    /// The checkpoints, in days from the start.
    pub ranges: &'a [u32],
    /// How many earlier questions are asked again at each checkpoint; `None` is all of them.
    pub sample: Option<usize>,
    /// Without judges, answers are scored only by their overlap with the reference.
    pub judges: Option<&'a Judges>,
    /// Ends the run early.
    pub stop: &'a CancellationToken,
    /// Counts the days and the questions.
    pub bar: ProgressBar,
}

impl Harness<'_> {
    /// Scores memlace. A run that ends early gives its error beside a report of the checkpoints that it finished.
    pub fn run_local(&self, mut system: Scratch) -> (Report, Result<()>) {
        self.run(&mut system)
    }

    /// Scores the system behind a gRPC service in the same way. It fails outright if that cannot be reached.
    pub fn run_remote(&self, adapter: &Adapter, runtime: &Runtime) -> Result<(Report, Result<()>)> {
        Ok(self.run(&mut Remote::connect(adapter, runtime)?))
    }

    fn run(&self, system: &mut dyn System) -> (Report, Result<()>) {
        let rounds =
            schedule::rounds(&self.persona.questions, self.ranges, self.persona.last_day(), self.sample);
        let last = rounds.last().map_or(0, |round| round.day);
        let days = self.persona.days.iter().filter(|day| day.number <= last).count();
        self.bar.set_length((days + rounds.iter().map(|round| round.questions.len()).sum::<usize>()) as u64);
        let mut transcript = Transcript::default();
        let outcome = system.setup().and_then(|()| {
            let outcome = rounds.iter().try_for_each(|round| self.round(system, round, &mut transcript));
            outcome.and(system.teardown())
        });
        self.bar.finish_and_clear();
        let report = Report::new(
            &self.persona.id,
            system.name(),
            self.judges.is_some(),
            transcript,
            outcome.as_ref().err(),
        );
        (report, outcome)
    }

    fn round(&self, system: &mut dyn System, round: &Round, transcript: &mut Transcript) -> Result<()> {
        let (started, before) = (Instant::now(), transcript.checkpoints.last().copied());
        let days =
            self.persona.days.iter().filter(|day| before < Some(day.number) && day.number <= round.day);
        for day in days {
            self.step()?;
            system.ingest(day).map_err(|error| error.at(format!("day {}", day.number)))?;
        }
        system.finalize()?;
        transcript.ingest_seconds += started.elapsed().as_secs_f64();
        let mut answers = Vec::new();
        for question in &round.questions {
            self.step()?;
            answers.push(self.ask(system, question, round.day));
            if let Some(latest) = answers.last_chunk::<FAILURES_IN_A_ROW>()
                && latest.iter().all(|answer| answer.failure().is_some())
                && let Some(cause) = latest.last().and_then(Graded::failure)
            {
                let problem =
                    format!("{FAILURES_IN_A_ROW} questions in a row failed, the last because {cause}");
                return Err(Error::new(ErrorKind::Output, problem));
            }
        }
        transcript.checkpoints.push(round.day);
        transcript.answers.extend(answers);
        Ok(())
    }

    fn step(&self) -> Result<()> {
        self.bar.inc(1);
        match self.stop.is_cancelled() {
            true => Err(Error::new(ErrorKind::Output, "the run was interrupted; start it again")),
            false => Ok(()),
        }
    }

    fn ask(&self, system: &mut dyn System, question: &Question, checkpoint: u32) -> Graded {
        let started = Instant::now();
        let reply = system
            .query(&question.question, &self.persona.hidden_from(question))
            .map_err(|error| error.to_string());
        let seconds = started.elapsed().as_secs_f64();
        let (answer, cited) = split_sources(reply.as_deref().unwrap_or_default());
        let days = self.persona.relevant_days(question);
        let dates: Vec<_> = days.iter().map(|day| day.date).collect();
        let judged = self.judges.zip(reply.as_ref().ok());
        Graded {
            checkpoint,
            id: question.id.clone(),
            category: question.category,
            question: question.question.clone(),
            reference: question.answer.clone(),
            overlap: overlap(question, answer, cited.first().copied()),
            retrieval: retrieval(question, &dates, &cited),
            judgement: judged.map(|(judges, reply)| judges.judge(question, reply, &days)).unwrap_or_default(),
            answer: answer.to_owned(),
            cited,
            seconds,
            error: reply.err(),
        }
    }
}
