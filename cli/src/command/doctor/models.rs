//! Checks each model that a store's settings call for, by running it.

use std::collections::HashSet;

use memlace_api::{EmbedderInfo, Intelligence, Result};
use memlace_engine::{Config, Mode};
use memlace_models::{DEFAULT_EMBEDDER, DEFAULT_NER, FACT_ENCODER, PATTERNS, Provider, download_model};
use memlace_server::daemon::probe::{self, Job, ModelRun};

use super::report::Report;

const NOT_DOWNLOADED: &str = "is not downloaded yet, or not all of it";
const FETCH: &str = "It is fetched on first use, or now by `memlace doctor --download`";

/// The settings that choose a store's models. The default is that of a new store.
#[derive(Default)]
pub(super) struct RequiredModels {
    pub config: Config,
    pub embedder: Option<EmbedderInfo>,
}

pub(super) fn check(
    report: &mut Report,
    RequiredModels { config, embedder }: &RequiredModels,
    mode: Mode,
    download: bool,
) {
    if mode.intelligence.unwrap_or(config.intelligence) == Intelligence::Basic {
        return report.pass("models", "none is used, since intelligence is basic");
    }
    let run = |job| try_model(&job, config, download);
    if config.ner == PATTERNS {
        report.pass("extractor", "patterns, which need no model");
    } else {
        let job = Job::Extract { model: config.ner.clone(), precision: mode.precision.unwrap_or_default() };
        let outcome = run(job);
        match &outcome {
            // The extractor stops at the first model that it lacks, so all that it needs are named.
            Err(error) if let Some(model) = error.missing_model() => {
                let chosen = (config.ner != DEFAULT_NER).then_some(config.ner.as_str());
                let needed: Vec<_> = [DEFAULT_NER, FACT_ENCODER].into_iter().chain(chosen).collect();
                let problem = format!("it needs {}, and {model} {NOT_DOWNLOADED}", needed.join(" and "));
                report.warn("extractor", problem, FETCH);
            }
            _ => note(report, "extractor", outcome),
        }
    }
    match embedder {
        Some(embedder) if embedder.provider != Provider::Local.as_str() => check_service(report, embedder),
        _ => {
            let model = embedder.as_ref().map_or(DEFAULT_EMBEDDER, |embedder| &embedder.model).to_owned();
            match (run(Job::Embed { model }), embedder) {
                (Ok(ModelRun { dimension: Some(made), .. }), Some(kept)) if made != kept.dimension => report
                    .fail(
                        "embedder",
                        format!(
                            "{} gives {made} numbers a text, and the store has {}",
                            kept.model, kept.dimension
                        ),
                        "Put back the model that made the store's vectors, or run `memlace rebuild-index`",
                    ),
                (outcome, _) => note(report, "embedder", outcome),
            }
        }
    }
    note(report, "reranker", run(Job::Rerank));
    note(report, "reader", run(Job::Read));
}

fn try_model(job: &Job, config: &Config, download: bool) -> Result<ModelRun> {
    let mut fetched = HashSet::new();
    loop {
        let outcome = probe::model(job.clone(), config.models.clone());
        match outcome.as_ref().err().and_then(memlace_api::Error::missing_model) {
            Some(model) if download && fetched.insert(model.to_owned()) => download_model(model)?,
            _ => return outcome,
        };
    }
}

fn note(report: &mut Report, name: &'static str, outcome: Result<ModelRun>) {
    match &outcome {
        Ok(ModelRun { models, .. }) => report.pass(name, format!("ran {}", models.join(" and "))),
        Err(error) if let Some(model) = error.missing_model() => {
            report.warn(name, format!("{model} {NOT_DOWNLOADED}"), FETCH)
        }
        Err(error) => report.fail(
            name,
            error,
            "Replace the model's folder, or delete a download and run `memlace doctor --download`",
        ),
    }
}

/// A call to a service may cost money, so none is made.
fn check_service(report: &mut Report, EmbedderInfo { provider, model, .. }: &EmbedderInfo) {
    let Ok(service) = serde_json::from_value::<Provider>(provider.as_str().into()) else {
        return report.warn(
            "embedder",
            format!("{model} is a program's own embedder, which commands cannot call"),
            "Use the store from that program, or run `memlace rebuild-index --embedder local`",
        );
    };
    // A compatible server may well need no key.
    let key = service.key_variable().filter(|_| service != Provider::Compatible);
    match key.filter(|key| crate::environment::variable(key).is_none()) {
        Some(key) => {
            report.warn("embedder", format!("{model} at {provider} needs a key"), format!("Set {key}"));
        }
        None => report.pass("embedder", format!("{model} is a service's ({provider}), and was not called")),
    }
}
