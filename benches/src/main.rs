//! Measures memlace's quality and speed, and fits its ranker. `scripts/bench` runs it.

mod extraction;
mod fit;
mod logistic;
mod misses;
mod retrieval;
mod sets;
mod speed;
mod thesaurus;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Parser, Subcommand};

use self::sets::Set;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// A set is a folder with memories.jsonl and questions.jsonl, as datasets/README.md describes.
#[derive(Parser)]
struct Arguments {
    /// Where ingested stores are kept between runs, one for each set
    #[arg(long, global = true, env = "MEMLACE_BENCH_STORES", default_value = "stores")]
    store: PathBuf,
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Recall, MRR and nDCG by category, and with each factor switched off in turn
    Retrieval {
        set: PathBuf,
        /// The results that count
        #[arg(short, default_value_t = 10)]
        k: usize,
        /// Also measure with the cross-encoder
        #[arg(long)]
        rerank: bool,
    },
    /// Error rates of score thresholds, with each question also asked of the wrong namespace
    Misses { set: PathBuf },
    /// Fit the ranker's weights, and write them into the checkout
    Fit {
        #[arg(required = true)]
        sets: Vec<PathBuf>,
        /// The checkout to write into; without it, only report
        #[arg(long)]
        write: Option<PathBuf>,
    },
    /// Make the table of related terms, and write it into the checkout
    Thesaurus { checkout: PathBuf },
    /// Precision of entities and relations by confidence band, on labelled notes
    Confidence {
        #[arg(required = true)]
        notes: Vec<PathBuf>,
    },
    /// Latency, import rate, memory and disk, each against its baseline and its bar
    Speed(speed::Options),
    /// The time of a capturing hook, of a deferred import and of syncing one note, each against its baseline
    Everyday(speed::everyday::Options),
}

fn run(Arguments { store, command }: Arguments) -> Result<()> {
    match command {
        Command::Retrieval { set, k, rerank } => retrieval::report(&Set::open(&set, &store)?, k, rerank),
        Command::Misses { set } => misses::report(&Set::open(&set, &store)?),
        Command::Fit { sets, write } => fit::run(&sets, &store, write.as_deref()),
        Command::Thesaurus { checkout } => thesaurus::write(&checkout),
        Command::Confidence { notes } => extraction::report(&notes, &store),
        Command::Speed(options) => speed::run(options, &store),
        Command::Everyday(options) => speed::everyday::run(options, &store),
    }
}

fn main() -> ExitCode {
    run(Arguments::parse()).map_or_else(
        |error| {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}
