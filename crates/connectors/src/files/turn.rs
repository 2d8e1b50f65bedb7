//! Processes that write to one folder take turns, so that none replaces a file which another has just added to.

use std::collections::BTreeSet;
use std::fs::{File, TryLockError};
use std::path::{Path, PathBuf};
use std::time::Duration;

use rowloom_plan::Result;

/// The turn lasts until this is dropped, or its process ends.
pub struct Turn {
    _locks: Vec<File>,
}

impl Turn {
    /// `keep_waiting` is asked while another has the turn.
    pub fn take<'a>(
        folders: impl IntoIterator<Item = &'a Path>,
        keep_waiting: impl Fn() -> Result<()>,
    ) -> Result<Self> {
        // Windows cannot lock a folder, so one file stands for them all.
        let lockable =
            |folder: &Path| if cfg!(unix) { folder.to_owned() } else { std::env::temp_dir().join("rowloom.lock") };
        let open = |path: PathBuf| if cfg!(unix) { File::open(path) } else { File::create(path) };
        // Always in one order, so that two runs never wait for each other.
        let locks = Vec::from_iter(BTreeSet::from_iter(folders.into_iter().map(lockable)).into_iter().flat_map(open));
        for lock in &locks {
            while matches!(lock.try_lock(), Err(TryLockError::WouldBlock)) {
                keep_waiting()?;
                std::thread::sleep(Duration::from_millis(5));
            }
        }
        Ok(Self { _locks: locks })
    }
}
