//! Retrains the extraction heads. `scripts/train` runs it with the right folders.

use std::process::ExitCode;

use memlace_extract::training::{Plan, train};

fn main() -> ExitCode {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let [examples, public, weights, cache, only @ ..] = arguments.as_slice() else {
        eprintln!("usage: memlace-train EXAMPLES PUBLIC_SETS WEIGHTS CACHE [entity|relation]");
        return ExitCode::from(2);
    };
    let plan = Plan {
        examples: examples.into(),
        public: public.into(),
        weights: weights.into(),
        cache: cache.into(),
        only: only.first().cloned(),
    };
    match train(&plan) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}
