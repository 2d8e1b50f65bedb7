//! Outputs are written to a hidden sibling, and take their place only when the whole run has succeeded.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use rowloom_plan::{Notice, Result, quoted};

use super::partitions::first_stranger;
use super::{SafePath, cannot};

const SUFFIX: &str = ".rowloom-tmp";
/// Before that, in the name of something that may be in use without being locked.
const UNLOCKED: &str = ".aside";

/// A file or folder on its way to a target. Dropping it before it is committed leaves no trace.
pub struct Staged {
    target: SafePath,
    /// The target as the user wrote it.
    name: String,
    temporary: PathBuf,
    /// The folders made for it, deepest first.
    made: Vec<PathBuf>,
    /// Held while it is being written, so that another run can tell it from a leftover.
    _lock: Option<File>,
}

impl Staged {
    /// Fails if what stands at the target must not be replaced by a file, or by a partitioned folder.
    pub fn check(target: &SafePath, name: &str, as_folder: bool) -> Result<()> {
        let Ok(existing) = target.metadata() else { return Ok(()) };
        let refuse = |why: String| {
            Err(Notice::error("output.occupied", format!("{} {why}.", quoted(name)))
                .setting("path")
                .hint("Choose another path."))
        };
        if existing.is_dir() != as_folder || !(existing.is_dir() || existing.is_file()) {
            refuse(format!("exists, and is not {}", if as_folder { "a folder" } else { "an ordinary file" }))
        } else if existing.permissions().readonly() {
            refuse("is read-only".into())
        } else if let Some(stranger) = as_folder.then(|| first_stranger(target)).flatten() {
            refuse(format!("holds {}, which is no partition and would be lost", quoted(&stranger)))
        } else {
            Ok(())
        }
    }

    pub fn new(target: SafePath, name: &str, as_folder: bool) -> Result<Self> {
        Self::check(&target, name, as_folder)?;
        let folder = target.parent().unwrap_or(&target).to_owned();
        let made = folder.ancestors().take_while(|ancestor| !ancestor.exists()).map(Path::to_owned).collect();
        let mut staged = Self {
            temporary: sibling(&target, if as_folder { UNLOCKED } else { "" }),
            target,
            name: name.to_owned(),
            made,
            _lock: None,
        };
        staged.create(&folder, as_folder).map_err(cannot("write", name))?;
        Ok(staged)
    }

    fn create(&mut self, folder: &Path, as_folder: bool) -> io::Result<()> {
        fs::create_dir_all(folder)?;
        remove_leftovers(folder);
        // Another run may take it for a leftover in the moment before it is locked.
        while !self.temporary.exists() {
            if as_folder {
                fs::create_dir(&self.temporary)?;
            } else {
                File::create_new(&self.temporary)?;
            }
            // On Windows a lock would shut out the writer too, and an open file cannot be mistaken for a leftover.
            if cfg!(unix) {
                self._lock = File::open(&self.temporary).ok().filter(|file| file.lock().is_ok());
            }
        }
        // A private file stays private, also while it is being written.
        self.target.metadata().map_or(Ok(()), |existing| fs::set_permissions(&self.temporary, existing.permissions()))
    }

    /// Where to write.
    pub fn path(&self) -> &Path {
        &self.temporary
    }

    pub fn open(&self) -> io::Result<File> {
        File::options().write(true).open(&self.temporary)
    }

    pub fn commit(self) -> Result<()> {
        Staging(vec![self]).commit_before(None)
    }

    /// Chooses another name in the same folder.
    pub fn retarget(&mut self, target: SafePath) {
        self.target = target;
    }

    pub fn target(&self) -> &SafePath {
        &self.target
    }

    /// Takes the target's place. With `keep_old`, or for a folder, gives where the old one now is.
    fn swap_in(&self, keep_old: bool) -> io::Result<Option<PathBuf>> {
        if self.target.is_dir() && self.temporary.is_dir() {
            return exchange(&self.temporary, &self.target).map(|()| Some(self.temporary.clone()));
        }
        let old = (keep_old && self.target.exists()).then(|| sibling(&self.target, UNLOCKED));
        if let Some(old) = &old {
            fs::hard_link(&self.target, old).or_else(|_| fs::copy(&self.target, old).map(drop))?;
        }
        fs::rename(&self.temporary, &self.target).inspect_err(|_| old.iter().for_each(|old| remove(old)))?;
        Ok(old)
    }

    fn swap_back(&self, old: Option<&Path>) -> io::Result<()> {
        match old {
            Some(old) if old.is_dir() => exchange(old, &self.target),
            Some(old) => fs::rename(old, &self.target),
            None => fs::rename(&self.target, &self.temporary),
        }
    }
}

impl Drop for Staged {
    fn drop(&mut self) {
        remove(&self.temporary);
        // Fails, as it should, once a folder holds anything.
        self.made.iter().for_each(|folder| _ = fs::remove_dir(folder));
    }
}

/// Outputs that take their places together.
#[derive(Default)]
pub struct Staging(pub Vec<Staged>);

impl Staging {
    /// Puts every output in place, and then does the `last` step. If any of that fails, the outputs are put back.
    pub fn commit_before(self, last: Option<&dyn Fn() -> Result<()>>) -> Result<()> {
        // Something may have been put in a folder since the run began.
        let mut folders = self.0.iter().filter(|output| output.temporary.is_dir());
        folders.try_for_each(|output| Staged::check(&output.target, &output.name, true))?;
        let mut replaced: Vec<Option<PathBuf>> = Vec::new();
        let swap = |(place, output): (usize, &Staged)| {
            let keep_old = last.is_some() || place + 1 < self.0.len();
            output.swap_in(keep_old).map(|old| replaced.push(old)).map_err(cannot("write", &output.name))
        };
        let swapped = self.0.iter().enumerate().try_for_each(swap);
        // The last step may be long, and no other run must take the old versions for leftovers meanwhile.
        let held = replaced.iter().flatten().filter(|_| cfg!(unix)).flat_map(File::open);
        let _locks = Vec::from_iter(held.filter(|old| old.try_lock().is_ok()));
        let outcome = swapped.and_then(|()| last.map_or(Ok(()), |last| last()));
        if outcome.is_err() {
            // An old version that cannot be put back is at least not deleted.
            replaced = self
                .0
                .iter()
                .zip(replaced)
                .map(|(output, old)| output.swap_back(old.as_deref()).ok().and(old))
                .collect();
        }
        replaced.iter().flatten().for_each(|old| remove(old));
        outcome
    }
}

impl Drop for Staging {
    fn drop(&mut self) {
        // Last first, so that a folder made for one output is empty of the others by its turn.
        while self.0.pop().is_some() {}
    }
}

fn sibling(target: &Path, mark: &str) -> PathBuf {
    target.with_file_name(format!(".{}{mark}{SUFFIX}", uuid::Uuid::new_v4().simple()))
}

/// Removes a file or a folder, if it is there.
pub fn remove(path: &Path) {
    _ = fs::remove_file(path).or_else(|_| fs::remove_dir_all(path));
}

/// Removes a temporary file or folder if its maker has gone. `grace` is for one that may be in use without a lock.
pub fn remove_if_abandoned(path: &Path, grace: Duration) {
    let grace = if cfg!(unix) { grace } else { Duration::from_secs(24 * 3600) };
    if super::Stamp::of(path).is_ok_and(|stamp| stamp.age() >= grace)
        && let Ok(held) = File::open(path)
        && held.try_lock().is_ok()
    {
        remove(path);
    }
}

/// Clears what killed runs left behind.
fn remove_leftovers(folder: &Path) {
    for entry in folder.read_dir().into_iter().flatten().flatten() {
        if let Some(stem) = entry.file_name().to_str().and_then(|name| name.strip_prefix('.')?.strip_suffix(SUFFIX)) {
            remove_if_abandoned(&entry.path(), Duration::from_secs(if stem.ends_with(UNLOCKED) { 60 } else { 0 }));
        }
    }
}

/// Swaps two folders: in one step where the system can, and otherwise in three.
fn exchange(a: &Path, b: &Path) -> io::Result<()> {
    #[cfg(any(target_os = "linux", target_os = "macos"))]
    if rustix::fs::renameat_with(rustix::fs::CWD, a, rustix::fs::CWD, b, rustix::fs::RenameFlags::EXCHANGE).is_ok() {
        return Ok(());
    }
    let aside = sibling(b, UNLOCKED);
    fs::rename(b, &aside)?;
    fs::rename(a, b).inspect_err(|_| _ = fs::rename(&aside, b))?;
    fs::rename(&aside, a)
}
