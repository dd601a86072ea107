//! How a sentence-transformers model turns its encoder's states into one vector.

use serde::Deserialize;
use serde_json::Value;

use super::Purpose;
use crate::models::folder::{CONFIG, ModelFolder, WEIGHTS};
use crate::{Error, Result};

const MODULES: &str = "modules.json";
const INPUT_SETTINGS: &str = "sentence_bert_config.json";
const PROMPT_SETTINGS: &str = "config_sentence_transformers.json";
/// For a folder that does not say. It is the default model's, whose download leaves the file out.
const USUAL_LENGTH: usize = 256;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Pooling {
    Mean,
    FirstToken,
}

#[derive(Deserialize)]
struct Module {
    path: String,
    #[serde(rename = "type")]
    class: String,
}

impl Module {
    fn kind(&self) -> &str {
        self.class.rsplit('.').next().unwrap_or_default()
    }

    /// The path comes from a download, so it may name nothing but a subfolder.
    fn has_subfolder(&self) -> bool {
        !self.path.is_empty() && self.path.chars().all(|c| c.is_ascii_alphanumeric() || "_-".contains(c))
    }
}

pub(super) struct Recipe {
    pub pooling: Pooling,
    /// The subfolders of the layers that follow the pooling.
    pub dense: Vec<String>,
    /// The longest input that the model was trained on, with its two markers.
    pub length: usize,
    pub lower_case: bool,
    query_prompt: String,
    document_prompt: String,
}

impl Recipe {
    pub fn read(folder: &ModelFolder, model: &str) -> Result<Self> {
        let input: Value = folder.optional_json(INPUT_SETTINGS)?;
        let (query_prompt, document_prompt) = prompts(&folder.optional_json(PROMPT_SETTINGS)?, model);
        let mut recipe = Self {
            pooling: Pooling::Mean,
            dense: Vec::new(),
            length: input["max_seq_length"].as_u64().map_or(USUAL_LENGTH, |length| length as usize),
            lower_case: input["do_lower_case"] == true,
            query_prompt,
            document_prompt,
        };
        let unsupported = |cause| Error::Unsupported { model: model.to_owned(), cause };
        let modules: Vec<Module> = folder.optional_json(MODULES)?;
        for (at, module) in modules.iter().enumerate() {
            match module.kind() {
                "Transformer" if module.path.is_empty() => {}
                "Normalize" if at + 1 == modules.len() => {}
                "Dense" if module.has_subfolder() => recipe.dense.push(module.path.clone()),
                "Pooling" if module.has_subfolder() => {
                    let settings = folder.json(&format!("{}/{CONFIG}", module.path))?;
                    recipe.pooling = recipe.pooling_in(&settings).map_err(unsupported)?;
                }
                kind => return Err(unsupported(format!("it has a {kind} module in `{}`", module.path))),
            }
        }
        Ok(recipe)
    }

    pub fn prompt(&self, purpose: Purpose) -> &str {
        match purpose {
            Purpose::Query => &self.query_prompt,
            Purpose::Document => &self.document_prompt,
        }
    }

    fn pooling_in(&self, settings: &Value) -> std::result::Result<Pooling, String> {
        if settings["include_prompt"] == false && self.query_prompt.len() + self.document_prompt.len() > 0 {
            return Err("its pooling leaves out the prompt".to_owned());
        }
        let switches = settings.as_object().into_iter().flatten().filter(|(_, is_on)| **is_on == true);
        let switched = switches.filter_map(|(name, _)| name.strip_prefix("pooling_mode_"));
        let modes: Vec<_> = switched.chain(settings["pooling_mode"].as_str()).collect();
        match modes[..] {
            ["mean" | "mean_tokens"] => Ok(Pooling::Mean),
            ["cls" | "cls_token"] => Ok(Pooling::FirstToken),
            _ => Err(format!("it pools by `{}`", modes.join(" and "))),
        }
    }
}

/// The prefixes of queries and of documents.
fn prompts(settings: &Value, model: &str) -> (String, String) {
    let named = |names: &[&str]| {
        let names = names.iter().copied().chain(settings["default_prompt_name"].as_str());
        names.filter_map(|name| settings["prompts"][name].as_str()).find(|prompt| !prompt.is_empty())
    };
    // E5 was trained with prompts, but only its model card says so.
    let name = model.rsplit('/').next().unwrap_or(model).to_lowercase();
    let is_e5 = name.split(['-', '_']).any(|part| part == "e5") && !name.contains("instruct");
    let (query, document) = match (named(&["query"]), named(&["document", "passage", "corpus"])) {
        (None, None) if is_e5 => ("query: ", "passage: "),
        (query, document) => (query.unwrap_or_default(), document.unwrap_or_default()),
    };
    (query.to_owned(), document.to_owned())
}

/// The files that a recipe may be in, as far as those already in `folder` tell.
pub(crate) fn recipe_files(folder: &ModelFolder) -> Vec<String> {
    let mut files = [MODULES, INPUT_SETTINGS, PROMPT_SETTINGS].map(str::to_owned).to_vec();
    let modules: Vec<Module> = folder.json(MODULES).unwrap_or_default();
    for module in modules.iter().filter(|module| module.has_subfolder()) {
        let own: &[&str] = match module.kind() {
            "Pooling" => &[CONFIG],
            "Dense" => &[CONFIG, WEIGHTS],
            _ => &[],
        };
        files.extend(own.iter().map(|file| format!("{}/{file}", module.path)));
    }
    files
}
