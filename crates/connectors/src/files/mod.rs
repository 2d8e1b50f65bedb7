//! The file system: which paths may be used, which files a path means, and replacing outputs safely.

mod durable;
mod found;
pub mod partitions;
mod scope;
mod selection;
mod staging;
mod stamp;
mod turn;

use std::io::{self, ErrorKind};

use rowloom_plan::{Notice, quoted};

pub use durable::DurableFile;
pub use found::{Found, FoundFile, is_of_format, natural_order};
pub use scope::{SafePath, Scope};
pub use selection::{Selection, slashed};
pub use staging::{Staged, Staging, remove, remove_if_abandoned};
pub use stamp::Stamp;
pub use turn::Turn;

/// Turns a failure to `read` or `write` a file into a notice.
pub fn cannot<'a>(verb: &'a str, name: &'a str) -> impl Fn(io::Error) -> Box<Notice> + 'a {
    move |fault| {
        let hint = match fault.kind() {
            ErrorKind::NotFound | ErrorKind::NotADirectory => {
                "Check the path. It is relative to the workflow's folder."
            }
            ErrorKind::PermissionDenied | ErrorKind::ReadOnlyFilesystem => {
                "Check its permissions, and close it in any other program."
            }
            ErrorKind::StorageFull | ErrorKind::QuotaExceeded | ErrorKind::FileTooLarge => "Free some disk space.",
            _ => "Check the path, and close the file in any other program.",
        };
        Notice::error(&format!("file.cannot_{verb}"), format!("Cannot {verb} {}: {fault}.", quoted(name)))
            .setting("path")
            .hint(hint)
    }
}

pub fn changed_while_read() -> Box<Notice> {
    Notice::error("source.changed", "it changed while it was being read.")
        .setting("path")
        .hint("Try again once it has been saved.")
}

/// Makes a folder that only its owner can read.
pub fn create_private_folder(path: &std::path::Path) -> io::Result<()> {
    let mut builder = std::fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(path)
}
