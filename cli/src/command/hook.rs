//! The `hook` command.

#[derive(Debug, clap::Args)]
pub(super) struct Flags {}

impl super::Session {
    pub(super) fn hook(&mut self, _: Flags) -> crate::Result<()> {
        Err(crate::Error::invalid("`hook` is not built yet"))
    }
}
