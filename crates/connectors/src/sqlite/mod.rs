//! SQLite database files. Names are always quoted, and values bound.

mod column;
mod read;
mod write;

use std::path::Path;
use std::time::Duration;

use rusqlite::{Connection, OpenFlags};

use crate::files::Stamp;

pub use read::read;
pub use write::Database;

/// How long another program may hold the database before that is an error.
const PATIENCE: Duration = Duration::from_secs(5);

fn open(path: &Path, flags: OpenFlags) -> rusqlite::Result<Connection> {
    let connection = Connection::open_with_flags(path, flags | OpenFlags::SQLITE_OPEN_NO_MUTEX)?;
    connection.busy_timeout(PATIENCE)?;
    connection.pragma_update(None, "trusted_schema", false)?;
    Ok(connection)
}

fn beside(path: &Path, suffix: &str) -> Option<Stamp> {
    Stamp::of(format!("{}-{suffix}", path.display()).as_ref()).ok().filter(|stamp| stamp.size > 0)
}

/// Undoes what a writer that was killed or ran out of disk left half done. SQLite does so when the file is next read.
fn recover(path: &Path) -> rusqlite::Result<()> {
    if beside(path, "journal").is_none() {
        return Ok(());
    }
    let connection = open(path, OpenFlags::SQLITE_OPEN_READ_WRITE)?;
    connection.busy_timeout(Duration::ZERO)?;
    connection.query_row("SELECT count(*) FROM sqlite_schema", [], |_| Ok(()))
}

/// Recovers a database, which a read-only connection cannot. Then gives the stamp of the log beside the file, where the
/// latest changes may lie.
pub fn settle_database(path: &Path) -> Option<Stamp> {
    // If this fails, reading the database says why.
    _ = recover(path);
    beside(path, "wal").inspect(Stamp::wait_until_distinct)
}

fn identifier(name: &str) -> String {
    crate::database::Flavour::Sqlite.name(name)
}

/// The names and declared types of a table's columns. A table that does not exist has none.
fn columns_of(connection: &Connection, table: &str) -> rusqlite::Result<Vec<(String, column::Declared)>> {
    let mut query = connection.prepare("SELECT name, type FROM pragma_table_info(?1, 'main')")?;
    query.query_map([table], |row| Ok((row.get(0)?, column::Declared::new(&row.get::<_, String>(1)?))))?.collect()
}
