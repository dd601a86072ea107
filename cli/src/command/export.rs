//! The `export` command: to standard output, a file or S3.

use std::fs::File;
use std::io;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use memlace_api::{Error, ErrorKind, ExportRequest, Result};
use memlace_s3::Location;

use crate::files::resolved;
use crate::session::Session;
use crate::{arguments, interruption, render};

impl Session {
    pub(super) fn export(&mut self, flags: arguments::Export) -> Result<()> {
        let by_extension = || flags.out.as_ref()?.extension()?.to_str()?.parse().ok();
        let format =
            flags.format.or_else(by_extension).unwrap_or_default().with_history(flags.include_history)?;
        let mut request = ExportRequest::from(format);
        (request.as_of, request.ever, request.mentions) = (flags.when.as_of, flags.when.ever, flags.mentions);
        let Some(path) = flags.out.filter(|path| path != Path::new("-")) else {
            return self.client.export(&self.namespace, request, &mut self.out);
        };
        let Some(location) = Location::of(&path)? else { return self.export_to_file(&path, request) };
        let (_runtime, stop) = interruption::runtime_and_token()?;
        memlace_s3::export(&location, &stop, |out| self.client.export(&self.namespace, request, out))?;
        self.report_export(&path)
    }

    fn export_to_file(&mut self, path: &Path, request: ExportRequest) -> Result<()> {
        let unwritable = |error: io::Error| {
            Error::new(
                ErrorKind::Output,
                format!(
                    "cannot write {}: {}; check the folder, and the free space",
                    path.display(),
                    error.kind()
                ),
            )
        };
        let target = resolved(path).map_err(unwritable)?;
        if target.exists() && target.starts_with(self.client.store()) {
            return Err(Error::invalid(format!(
                "{} is part of the store; export to another place",
                path.display()
            )));
        }
        if target.exists() && !target.is_file() {
            let mut device = File::options().write(true).open(path).map_err(unwritable)?;
            return self.client.export(&self.namespace, request, &mut device);
        }
        // The export is written to a temporary file and then renamed, so that a failure leaves an earlier one
        // whole.
        let permissions =
            target.metadata().map_or(PermissionsExt::from_mode(0o666), |earlier| earlier.permissions());
        let mut file = tempfile::Builder::new()
            .permissions(permissions)
            .tempfile_in(target.parent().unwrap_or(&target))
            .map_err(unwritable)?;
        self.client.export(&self.namespace, request, &mut file)?;
        file.as_file().sync_all().and_then(|()| Ok(file.persist(&target)?)).map_err(unwritable)?;
        self.report_export(path)
    }

    fn report_export(&mut self, path: &Path) -> Result<()> {
        self.out.reply(&path.display().to_string(), Some("path"), |out, path| render::exported(out, path))
    }
}
