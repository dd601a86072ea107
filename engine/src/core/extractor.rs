//! Running the models that find names, dates and relations, with the store's settings.

use std::sync::Arc;

use memlace_models::{ExtractorSettings, Models, PATTERNS};
use memlace_text::{Analysis, Document, Turn};

use super::settings::{Mode, Settings};
use crate::digest::digest;
use crate::labels::check_label;
use crate::note::note_of;
use crate::time::{self, Timezone};
use crate::{Extraction, Memory, Result, Utterance};

pub(crate) struct Extractor {
    models: Arc<dyn Models>,
    settings: Arc<Settings>,
}

impl Extractor {
    pub fn new(models: Arc<dyn Models>, settings: Arc<Settings>) -> Self {
        Self { models, settings }
    }

    /// What the models find in each text. Nothing is stored.
    pub fn extract(&self, mode: Mode, utterances: &[Utterance]) -> Result<Vec<Extraction>> {
        let config = self.settings.get();
        let documents = utterances.iter().map(|Utterance { text, at, timezone, speaker }| {
            config.limits.check_memory(text)?;
            speaker.iter().try_for_each(|speaker| check_label("speaker", speaker))?;
            Ok(Document {
                text: text.clone(),
                speaker: speaker.clone(),
                said_on: timezone.unwrap_or_else(Timezone::machine).day(at.unwrap_or_else(time::now)),
                ..Document::default()
            })
        });
        let documents = documents.collect::<Result<Vec<_>>>()?;
        let analyses = self.models.analyse(&documents, &self.model_settings(mode))?;
        Ok(documents
            .iter()
            .zip(&analyses)
            .map(|(it, analysis)| Extraction::of(&it.text, analysis, it.said_on))
            .collect())
    }

    /// The chunks, names and relations of each memory, read after its earlier turns.
    pub fn analyse(&self, mode: Mode, memories: &[&Memory], earlier: &[Vec<Turn>]) -> Result<Vec<Analysis>> {
        let documents = memories.iter().zip(earlier).map(|(memory, earlier)| Document {
            text: memory.content.clone(),
            speaker: memory.speaker.clone(),
            said_on: memory.day(),
            earlier: earlier.clone(),
            note: note_of(memory),
        });
        Ok(self.models.analyse(&documents.collect::<Vec<_>>(), &self.model_settings(mode))?)
    }

    /// Names the extractor and its settings, so that `reextract` knows what is out of date.
    pub fn name(&self, mode: Mode) -> String {
        let ExtractorSettings { ner, names, predicates, .. } = self.model_settings(mode);
        let names = digest(&[&serde_json::json!(names).to_string()]);
        let name = format!("{ner} heads={} names={names:016x}", self.models.extractor_version());
        if predicates.is_empty() {
            return name;
        }
        // Only the index asks whether a predicate is single, so a change to that leaves no memory out of date.
        let wordings: Vec<_> = predicates.iter().map(|own| (&own.name, &own.examples)).collect();
        format!("{name} predicates={:016x}", digest(&[&serde_json::json!(wordings).to_string()]))
    }

    fn model_settings(&self, mode: Mode) -> ExtractorSettings {
        let config = self.settings.get();
        let ner = if self.settings.is_basic(mode) { PATTERNS } else { &config.ner };
        ExtractorSettings {
            ner: ner.to_owned(),
            names: config.names.clone(),
            predicates: if ner == PATTERNS { Vec::new() } else { config.predicates.clone() },
            precision: mode.precision.unwrap_or_default(),
        }
    }
}
