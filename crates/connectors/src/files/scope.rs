//! The path guard. A [`SafePath`] comes only from a [`Scope`], and readers and writers take nothing else.

use std::ops::Deref;
use std::path::{Component, Path, PathBuf};

use rowloom_plan::{Notice, Result, quoted};
use serde::{Deserialize, Serialize};

use super::cannot;

/// An absolute path with no links in it, known to be in scope.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct SafePath(PathBuf);

impl Deref for SafePath {
    type Target = Path;

    fn deref(&self) -> &Path {
        &self.0
    }
}

impl AsRef<Path> for SafePath {
    fn as_ref(&self) -> &Path {
        &self.0
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Scope {
    /// What relative paths start from.
    base: PathBuf,
    /// `None` allows anything that the user can reach.
    allowed: Option<Vec<PathBuf>>,
    denied: Vec<PathBuf>,
}

impl Scope {
    /// For the command line, where the workflow acts for whoever runs it.
    pub fn anywhere(base: &Path) -> Result<Self> {
        Ok(Self { base: existing_folder(base)?, allowed: None, denied: Vec::new() })
    }

    /// Only the workspace and the `allowed` folders, less what is hidden in them and the `denied` folders.
    pub fn confined(workspace: &Path, allowed: &[PathBuf], denied: &[PathBuf]) -> Result<Self> {
        let base = existing_folder(workspace)?;
        let allowed =
            allowed.iter().map(|folder| existing_folder(folder)).chain([Ok(base.clone())]).collect::<Result<_>>()?;
        let denied = denied.iter().filter_map(|folder| without_links(&std::path::absolute(folder).ok()?)).collect();
        Ok(Self { base, allowed: Some(allowed), denied })
    }

    pub fn base(&self) -> &Path {
        &self.base
    }

    pub fn is_confined(&self) -> bool {
        self.allowed.is_some()
    }

    /// The folders that it is confined to.
    pub fn folders(&self) -> &[PathBuf] {
        self.allowed.as_deref().unwrap_or_default()
    }

    /// The path need not exist yet. One that is out of scope gets the same answer whether it exists or not.
    pub fn resolve(&self, path: impl AsRef<Path>) -> Result<SafePath> {
        let real = self.resolve_own(&path)?;
        let is_visible = |below: &Path| below.iter().all(|name| !name.as_encoded_bytes().starts_with(b"."));
        let shows = |folder: &PathBuf| real.strip_prefix(folder).is_ok_and(is_visible);
        if self.allowed.as_ref().is_none_or(|allowed| allowed.iter().any(shows)) {
            return Ok(real);
        }
        let message =
            format!("{} is hidden, or in a hidden folder, which a server leaves alone.", self.named(path.as_ref()));
        Err(Notice::error("path.hidden", message)
            .setting("path")
            .hint("Use names that do not start with a dot, or start the server with --allow for the hidden folder."))
    }

    /// For a path that Rowloom chose itself, which may be hidden.
    pub fn resolve_own(&self, path: impl AsRef<Path>) -> Result<SafePath> {
        let written = path.as_ref();
        let name = self.named(written);
        let within = |real: &Path, folders: &[PathBuf]| folders.iter().any(|folder| real.starts_with(folder));
        match (without_links(&self.base.join(written)), &self.allowed) {
            (Some(real), _) if within(&real, &self.denied) => {
                Err(Notice::error("path.private", format!("{name} is among Rowloom's own files."))
                    .setting("path")
                    .hint("Choose another folder."))
            }
            (Some(real), None) => Ok(SafePath(real)),
            (Some(real), Some(allowed)) if within(&real, allowed) => Ok(SafePath(real)),
            (None, None) => Err(Notice::error("path.broken_link", format!("{name} is a link that leads nowhere."))
                .setting("path")
                .hint("Mend or remove the link.")),
            _ => Err(Notice::error("path.outside", format!("{name} is outside the workspace."))
                .setting("path")
                .hint("Move it into the workspace, or start the server with --allow FOLDER.")),
        }
    }

    fn named(&self, path: &Path) -> String {
        quoted(&path.strip_prefix(&self.base).unwrap_or(path).to_string_lossy())
    }
}

fn existing_folder(path: &Path) -> Result<PathBuf> {
    let path = if path.as_os_str().is_empty() { Path::new(".") } else { path };
    // Joining "." makes a file an error too.
    dunce::canonicalize(path.join(".")).map_err(|fault| {
        let fault = cannot("read", &path.to_string_lossy())(fault);
        Notice::error(&fault.code, fault.message).hint("Name a folder that exists.")
    })
}

/// Follows links in the part of an absolute path that exists. `None` if one of them leads nowhere.
fn without_links(path: &Path) -> Option<PathBuf> {
    if let Ok(real) = dunce::canonicalize(path) {
        return Some(real);
    }
    let mut real = PathBuf::new();
    for component in path.components() {
        match component {
            Component::ParentDir => _ = real.pop(),
            Component::CurDir => {}
            _ => real.push(component),
        }
        if real.has_root() && real.symlink_metadata().is_ok() {
            real = dunce::canonicalize(&real).ok()?;
        }
    }
    Some(real)
}
