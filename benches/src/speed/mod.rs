//! The speed benchmark: memlace and its baselines on the same data. Each figure is compared with its *bar*,
//! the value that it must reach.

mod baselines;
mod copies;
mod daemon;
pub mod everyday;
mod machine;
mod parts;
mod stores;
mod table;
mod timing;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::time::Instant;

use clap::{Args, ValueEnum};

use self::baselines::Baselines;
use self::copies::{Copies, hash};
use self::stores::Stores;
use self::timing::Queries;
use crate::Result;
use crate::sets::Set;

const NAMESPACE: &str = "default";
/// `--quick` divides the amounts of work by this.
const QUICKER: usize = 10;

#[derive(Args)]
pub struct Options {
    /// The first fills the stores and gives the queries; the import is measured on each
    #[arg(required = true, value_name = "SET")]
    sets: Vec<PathBuf>,
    /// Run only these parts
    #[arg(long, value_delimiter = ',', value_name = "PART")]
    only: Vec<Part>,
    /// Search is measured at each size, and the other parts at the first or the last
    #[arg(long, value_delimiter = ',', default_value = "10000,100000", value_parser = clap::value_parser!(u32).range(100..))]
    sizes: Vec<u32>,
    /// Also measure at 1,000,000 memories
    #[arg(long)]
    million: bool,
    /// A Python with the packages of baselines/requirements.txt; without one, no baseline runs
    #[arg(long, env = "MEMLACE_BENCH_PYTHON")]
    python: Option<PathBuf>,
    /// The URL of an empty PostgreSQL database for `team` to write to; without one, that part is left out
    #[arg(long, value_name = "URL")]
    ledger: Option<String>,
    /// Only try the parts out
    #[arg(long, hide = true)]
    quick: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, ValueEnum)]
enum Part {
    Embed,
    Search,
    Filter,
    AfterAdds,
    DuringImport,
    Connections,
    Analysis,
    Import,
    Growth,
    Add,
    Corrections,
    Purge,
    Start,
    Process,
    Clients,
    Team,
    Footprint,
    Namespaces,
    PastBudget,
    Million,
}

/// What the parts share.
struct Bench {
    options: Options,
    stores: Stores,
    baselines: Baselines,
    /// Distinct, and shuffled.
    questions: Vec<String>,
}

impl Bench {
    fn new(options: Options, ingested: &Path) -> Result<Self> {
        let name = set_name(&options.sets[0])?;
        let folder = std::path::absolute(ingested.join("speed").join(&name))?;
        // The benchmark has its own copy, so that the quality benchmarks can run meanwhile.
        let seeds = folder.join("seed");
        if !seeds.exists() && ingested.join(&name).exists() {
            stores::copy_folder(&ingested.join(&name), &seeds.join(&name))?;
        }
        let set = Set::open(&options.sets[0], &seeds)?;
        let distinct: BTreeSet<_> = set.questions.iter().map(|asked| asked.question.clone()).collect();
        let mut questions = Vec::from_iter(distinct);
        questions.sort_by_key(|question| hash(question));
        if questions.len() < Queries::FEWEST {
            return Err(
                format!("{name} has under {} questions; put a larger set first", Queries::FEWEST).into()
            );
        }
        Ok(Self {
            baselines: Baselines::new(options.python.clone(), folder.clone()),
            stores: Stores::new(folder, Copies::of(&set)?),
            options,
            questions,
        })
    }

    fn scaled(&self, amount: usize) -> usize {
        if self.options.quick { amount / QUICKER } else { amount }
    }

    fn sizes(&self) -> impl Iterator<Item = usize> {
        self.options.sizes.iter().map(|&size| size as usize)
    }

    fn small(&self) -> usize {
        self.sizes().min().unwrap_or_default()
    }

    fn large(&self) -> usize {
        self.sizes().max().unwrap_or_default()
    }

    /// Two disjoint sets of queries, so that an open store is never asked the same thing twice.
    fn queries(&self) -> [Queries<'_>; 2] {
        let (first, second) = self.questions.split_at(self.questions.len() / 2);
        [first, second].map(|half| Queries::among(half, self.scaled(300)))
    }

    fn measure(&self, part: Part) -> Result<()> {
        match part {
            Part::Embed => parts::search::embed(self),
            Part::Search => parts::search::against_lancedb(self),
            Part::Filter => parts::search::filtered(self),
            Part::AfterAdds => parts::writes::search_after_adds(self),
            Part::DuringImport => parts::import::search_meanwhile(self),
            Part::Connections => parts::connections::four_hops(self),
            Part::Analysis => parts::analysis::whole_namespace(self),
            Part::Import => parts::import::rates(self),
            Part::Growth => parts::growth::ratios(self),
            Part::Add => parts::writes::add(self),
            Part::Corrections => parts::writes::corrections(self),
            Part::Purge => parts::writes::purge(self),
            Part::Start => parts::process::first_search(self),
            Part::Process => parts::process::search(self),
            Part::Clients => parts::serving::searchers(self),
            Part::Team => parts::serving::team(self),
            Part::Footprint => parts::process::footprint(self),
            Part::Namespaces => parts::search::many_namespaces(self),
            Part::PastBudget => parts::large::past_the_budget(self),
            Part::Million => parts::large::million(self),
        }
    }

    fn wants(&self, part: Part) -> bool {
        let Options { only, million, .. } = &self.options;
        only.contains(&part) || if part == Part::Million { *million } else { only.is_empty() }
    }
}

fn set_name(folder: &Path) -> Result<String> {
    let real = folder.canonicalize().map_err(|error| format!("cannot read {}: {error}", folder.display()))?;
    Ok(real.file_name().unwrap_or_default().to_string_lossy().into_owned())
}

pub fn run(options: Options, ingested: &Path) -> Result<()> {
    let bench = Bench::new(options, ingested)?;
    println!("{}\n", machine::describe()?);
    table::print_heading();
    for &part in Part::value_variants().iter().filter(|&&part| bench.wants(part)) {
        let started = Instant::now();
        bench.measure(part)?;
        eprintln!("{part:?} took {:.0} s", started.elapsed().as_secs_f64());
    }
    Ok(())
}
