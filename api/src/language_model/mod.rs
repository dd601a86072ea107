//! Language models that a user may plug in. They run in the caller's process, never in the daemon.

mod chat;
mod dialect;
mod program;

use std::time::Duration;

pub use self::chat::Chat;
pub use self::program::Program;
use crate::{Error, ErrorKind, Result};

/// Set to `off`, it keeps the hooks of an agent from storing its turns.
pub const CAPTURE_VARIABLE: &str = "MEMLACE_CAPTURE";
/// In bytes.
const LARGEST_REPLY: usize = 1 << 20;

type Failure = Box<dyn std::error::Error + Send + Sync>;

/// A language model of your own, for writing answers and summaries.
pub trait LanguageModel: Send + Sync {
    /// The model's reply to `input`, following `instructions`.
    fn complete(
        &self,
        instructions: &str,
        input: &str,
    ) -> std::result::Result<String, Box<dyn std::error::Error + Send + Sync>>;
}

/// The model's reply, trimmed and without control characters. An empty or oversized reply is an error.
pub(crate) fn complete(model: &dyn LanguageModel, instructions: &str, input: &str) -> Result<String> {
    let failed = |cause: &str| Error::new(ErrorKind::Model, format!("the language model failed: {cause}"));
    let mut reply = model.complete(instructions, input).map_err(|cause| failed(&cause.to_string()))?;
    reply.retain(|c| !c.is_control() || matches!(c, '\n' | '\t'));
    match reply.trim() {
        "" => Err(failed("its reply is empty. Try again, or use another model")),
        reply if reply.len() > LARGEST_REPLY => Err(failed(&too_large().to_string())),
        reply => Ok(reply.to_owned()),
    }
}

fn too_large() -> Failure {
    format!("its reply is over {} MiB. Check that it prints the answer alone", LARGEST_REPLY >> 20).into()
}

fn too_slow(timeout: Duration) -> Failure {
    format!("it gave no answer in {} s. Raise `--agent-timeout`", timeout.as_secs()).into()
}

/// Another program's output as one line, for an error message.
fn one_line(text: &str) -> String {
    let words = text.split(|c: char| c.is_whitespace() || c.is_control());
    words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ")
}

#[cfg(test)]
mod tests {
    use super::*;

    struct Says(&'static str);

    impl LanguageModel for Says {
        fn complete(&self, _: &str, _: &str) -> std::result::Result<String, Failure> {
            Ok(self.0.to_owned())
        }
    }

    #[test]
    fn a_reply_is_trimmed_loses_its_control_characters_and_is_not_empty() {
        assert_eq!(complete(&Says(" a\u{1b}[2J\tb\r\nc\n"), "", "").ok().as_deref(), Some("a[2J\tb\nc"));
        assert_eq!(complete(&Says(" \u{7}\n"), "", "").map_err(|error| error.kind()), Err(ErrorKind::Model));
    }
}
