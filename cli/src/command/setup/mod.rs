//! The `setup` command.

#[derive(Debug, clap::Args)]
pub(super) struct Flags {}

impl super::Session {
    pub(super) fn setup(&mut self, _: Flags) -> crate::Result<()> {
        Err(crate::Error::invalid("`setup` is not built yet"))
    }
}
