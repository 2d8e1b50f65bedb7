//! Standing orders to run a workflow: its schedule and its watch. They are kept among Rowloom's own files, by the
//! workflow's path, so that no file can bring one with it.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use rowloom_connectors::files::{Scope, cannot, create_private_folder};
use rowloom_plan::{Hash, Result};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::schedules::Schedule;
use crate::watches::StoredWatch;

/// Whoever changes one holds `App::saving`.
pub trait StandingOrder: Serialize + DeserializeOwned {
    const FOLDER: &str;
    const NOUN: &str;

    fn file(&self) -> &Path;

    fn moved_to(self, file: &Path) -> Self;

    /// Whether a server with this scope is to carry it out. None is, while its workflow is in the bin.
    fn is_for(&self, scope: &Scope) -> bool;

    fn of(file: &Path) -> Option<Self> {
        read(&record::<Self>(file)?)
    }

    fn all_for(scope: &Scope) -> Vec<Self> {
        let entries = folder::<Self>().and_then(|folder| folder.read_dir().ok()).into_iter().flatten().flatten();
        let records =
            entries.map(|entry| entry.path()).filter(|path| path.extension().is_some_and(|end| end == "json"));
        records.filter_map(|record| read::<Self>(&record)).filter(|order| order.is_for(scope)).collect()
    }

    fn save(&self) -> Result<()> {
        let write = || -> io::Result<()> {
            let (folder, record) = folder::<Self>().zip(record::<Self>(self.file())).ok_or(io::ErrorKind::NotFound)?;
            create_private_folder(&folder)?;
            let mut file = tempfile::NamedTempFile::new_in(folder)?;
            file.write_all(&serde_json::to_vec_pretty(self)?)?;
            file.as_file().sync_data()?;
            Ok(file.persist(record).map(drop)?)
        };
        write().map_err(cannot("write", Self::NOUN))
    }

    fn remove(file: &Path) {
        _ = record::<Self>(file).map(fs::remove_file);
    }

    fn relocate(from: &Path, to: &Path) -> Result<()> {
        if let Some(order) = Self::of(from).filter(|_| from != to) {
            order.moved_to(to).save()?;
            Self::remove(from);
        }
        Ok(())
    }

    /// Keeps two servers from both carrying it out. Gives nothing while another has the lock.
    fn lock(file: &Path) -> Option<File> {
        File::create(record::<Self>(file)?.with_extension("lock")).ok().filter(|lock| lock.try_lock().is_ok())
    }
}

/// Whether whatever has this path would be run unattended.
pub fn is_ordered(file: &Path) -> bool {
    Schedule::of(file).is_some() || StoredWatch::of(file).is_some()
}

/// The files that are to be run unattended, whether or not they are there.
pub fn ordered_files(scope: &Scope) -> Vec<PathBuf> {
    let (schedules, watches) = (Schedule::all_for(scope), StoredWatch::all_for(scope));
    schedules.iter().map(Schedule::file).chain(watches.iter().map(StoredWatch::file)).map(Path::to_owned).collect()
}

fn folder<Order: StandingOrder>() -> Option<PathBuf> {
    Some(rowloom_engine::state_folder()?.join(Order::FOLDER))
}

fn record<Order: StandingOrder>(file: &Path) -> Option<PathBuf> {
    Some(folder::<Order>()?.join(format!("{}.json", &Hash::of(&file.to_string_lossy()).to_string()[..32])))
}

fn read<Order: StandingOrder>(record: &Path) -> Option<Order> {
    serde_json::from_slice(&fs::read(record).ok()?).ok()
}
