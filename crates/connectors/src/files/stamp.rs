//! Telling whether a file has changed, without reading it.

use std::io;
use std::path::Path;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Stamp {
    pub size: u64,
    modified: Duration,
    /// Unlike `modified`, no program can set this back.
    changed: Duration,
    file_id: u64,
}

impl Stamp {
    pub fn of(path: &Path) -> io::Result<Self> {
        let metadata = path.metadata()?;
        let modified = since_1970(metadata.modified()?);
        #[cfg(unix)]
        let (changed, file_id) = {
            use std::os::unix::fs::MetadataExt;
            (Duration::new(metadata.ctime().max(0) as u64, metadata.ctime_nsec() as u32), metadata.ino())
        };
        #[cfg(not(unix))]
        let (changed, file_id) =
            (modified, metadata.created().map_or(0, |created| since_1970(created).as_nanos() as u64));
        Ok(Self { size: metadata.len(), modified, changed, file_id })
    }

    /// Waits until the file system's clock has ticked since the last change, so that any later one gets another stamp.
    pub fn wait_until_distinct(&self) {
        let tick = if self.changed.subsec_nanos() == 0 { Duration::from_secs(2) } else { Duration::from_millis(20) };
        std::thread::sleep(tick.saturating_sub(self.age()));
    }

    /// The time since the last change.
    pub fn age(&self) -> Duration {
        since_1970(SystemTime::now()).abs_diff(self.changed)
    }
}

fn since_1970(time: SystemTime) -> Duration {
    time.duration_since(UNIX_EPOCH).unwrap_or_default()
}
