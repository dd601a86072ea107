use std::path::PathBuf;

/// Why a model could not be fetched, loaded or run.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The model is not on this machine, and this process may not fetch it.
    #[error("the model {0} is not on this machine; run the command again to download it")]
    ModelMissing(String),
    /// The model hub could not be reached, or refused.
    #[error(
        "cannot download the model {model}: {cause}. Connect to the network once, or name a \
         folder that holds it (see `memlace config`)"
    )]
    Download {
        /// The model's name on the hub.
        model: String,
        /// What went wrong.
        cause: String,
    },
    /// The model's files are incomplete or of an unsupported kind.
    #[error(
        "cannot load the model in {}: {cause}. The folder needs config.json, vocab.txt and \
         model.safetensors of a BERT or DistilBERT model; delete a damaged download to fetch it again",
        folder.display()
    )]
    Load {
        /// Where the model was looked for.
        folder: PathBuf,
        /// What went wrong.
        cause: String,
    },
    /// libtorch failed while running a model.
    #[error("a model failed to run: {0}. Check that the machine has memory to spare, and try again")]
    Inference(String),
    /// Training data could not be read, or the heads could not be written.
    #[error("{0}")]
    Training(String),
}

/// A result whose error is an [`Error`].
pub type Result<T> = std::result::Result<T, Error>;

impl From<tch::TchError> for Error {
    fn from(error: tch::TchError) -> Self {
        Self::Inference(error.to_string())
    }
}

impl From<rust_bert::RustBertError> for Error {
    fn from(error: rust_bert::RustBertError) -> Self {
        Self::Inference(error.to_string())
    }
}
