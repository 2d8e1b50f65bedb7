//! PostgreSQL and MySQL. Names are always quoted, and values bound or bulk-loaded.

mod catalogue;
mod column;
mod delimited;
pub(crate) mod merge;
mod mysql;
mod operand;
mod postgres;
pub mod query;
mod respelling;
mod write;

use rowloom_plan::{Loaded, Notice, Result, SqlText, TableWrite, quoted};

pub use query::Flavour;
pub use write::Transaction;

use crate::Monitor;
use crate::connection::{Connection, Login, Offer};
use crate::table::{Chunk, TableWriter};
use catalogue::{Catalogue, TableName};
use column::TargetColumn;
use query::Template;

/// A column that numbers the rows of a MySQL table that must have a primary key.
const ROW_NUMBER: &str = "rowloom_row";

/// What runs statements, on a server or in a SQLite file.
pub trait Session {
    fn flavour(&self) -> Flavour;

    /// Gives the number of rows that the statement changed. The inner error says that it broke a constraint.
    fn attempt(&self, sql: &str) -> Result<Result<u64>>;

    fn execute(&self, sql: &str) -> Result<u64> {
        self.attempt(sql)?
    }

    /// A small result whose columns are all text. A null is empty.
    fn rows(&self, sql: &str, values: &[&str]) -> Result<Vec<Vec<String>>>;
}

/// What to know in changing a table that exists.
#[derive(Default)]
pub struct Handling {
    /// The statement that deletes its rows, if they are to be replaced.
    emptying: Option<String>,
    /// Whether a trigger, rule or policy could keep a row from being deleted.
    may_keep_rows: bool,
    /// Whether rows must come by way of a temporary table.
    refuses_loading: bool,
    /// The other tables that its deletions reach.
    cascades_to: Vec<String>,
    /// Whether they could also reach one that this user cannot see.
    may_cascade_unseen: bool,
}

/// One session with a server. Dropping it undoes whatever was not committed.
pub trait Server: Session + Send + Sync {
    fn describe(&self) -> Result<String>;

    fn catalogue(&self) -> Result<Catalogue>;

    fn primary_key(&self, table: &TableName) -> Result<Vec<String>>;

    /// Reads in a transaction that can change nothing.
    fn read(&self, query: &Template, table: &TableWriter, monitor: Monitor) -> Result<(Loaded, Vec<Chunk>)>;

    fn begin(&self) -> Result<()>;

    fn columns(&self, table: &TableName) -> Result<Vec<TargetColumn>>;

    /// Makes a table, and gives the name to fill it under. It replaces any old one no sooner than the commit.
    fn create(&self, table: &TableName, exists: bool, definition: &str, has_key: bool) -> Result<TableName>;

    /// Readies a table that exists for these changes, or says why they could lose other data.
    fn take(&self, table: &TableName, request: &TableWrite) -> Result<Handling>;

    /// Makes a temporary table with the types of these columns, so that keys compare as they will be stored.
    fn create_incoming(&self, name: &str, table: &str, columns: &[TargetColumn], key: &[&TargetColumn]) -> Result<()>;

    /// Adds rows in the form of [`delimited`], and gives how many the table took.
    fn load(&self, table: &str, columns: &[TargetColumn], rows: Vec<u8>) -> Result<u64>;

    /// What a column of this type would give back for each text.
    fn round_trip(&self, column: &TargetColumn, texts: &[&str]) -> Result<Vec<String>>;

    /// Has the commit move the sequences that number these columns past the values that they hold.
    fn advance_sequences(&self, table: &str, columns: &[TargetColumn]) -> Result<Vec<Notice>>;

    /// Brings forward what could make the commit fail.
    fn check(&self) -> Result<()>;

    fn commit(&self) -> Result<()>;
}

pub fn connect(flavour: Flavour, login: &Login) -> Result<Box<dyn Server>> {
    Ok(match flavour {
        Flavour::Mysql => Box::new(mysql::Mysql::connect(login)?),
        _ => Box::new(postgres::Postgres::connect(login)?),
    })
}

/// Rows come in the order of the primary key, if there is one.
pub fn read_table(
    server: &dyn Server,
    name: &str,
    table: &TableWriter,
    monitor: Monitor,
) -> Result<(Loaded, Vec<Chunk>)> {
    let (name, flavour) = (server.catalogue()?.existing(name)?, server.flavour());
    let key = server.primary_key(&name)?;
    let order = if key.is_empty() { String::new() } else { format!(" ORDER BY {}", flavour.list(&key)) };
    server.read(&Template::plain(format!("SELECT * FROM {}{order}", name.quoted(flavour))), table, monitor)
}

/// `None` if the user may not read them. It needs a transaction, which it leaves usable and with no further lock.
fn count_rows(server: &dyn Server, table: &TableName) -> Result<Option<u64>> {
    server.execute("SAVEPOINT rowloom_count")?;
    let count = match merge::count_rows(server, &table.quoted(server.flavour())) {
        Err(fault) if fault.code == REFUSED => None,
        count => Some(count?),
    };
    server.execute("ROLLBACK TO SAVEPOINT rowloom_count")?;
    Ok(count)
}

/// The table that a name means, if there is one, with the number of its rows.
pub fn offer_table(server: &dyn Server, name: &str) -> Result<Option<Offer>> {
    server.begin()?;
    let offer = |table| Ok(Offer { value: name.into(), label: name.into(), rows: count_rows(server, &table)? });
    server.catalogue()?.find(name).map(offer).transpose()
}

pub fn read_query(
    connection: &Connection,
    query: &SqlText,
    table: &TableWriter,
    monitor: Monitor,
) -> Result<(Loaded, Vec<Chunk>)> {
    let template = Template::new(query, connection.login()?.0)?;
    connection.server()?.read(&template, table, monitor).map_err(|fault| {
        if fault.code == REFUSED { fault.setting("query").hint("Check the query. It may only read.") } else { fault }
    })
}

/// The class of SQLSTATE codes for a broken constraint.
const CONSTRAINT_STATES: &str = "23";
const REFUSED: &str = "database.refused";
const LOST: &str = "database.lost";

fn refused(reason: &str) -> Box<Notice> {
    Notice::error(REFUSED, format!("The database says: {}.", reason.trim_end_matches('.')))
        .hint("Nothing was changed. Check the table's constraints, and what this user is allowed.")
}

fn lost(reason: &str) -> Box<Notice> {
    Notice::error(LOST, format!("The connection to the database was lost: {reason}."))
        .setting("connection")
        .hint("Nothing was changed. Try again.")
}

fn unreachable(login: &Login, reason: &str) -> Box<Notice> {
    let about_tls = ["certificate", "tls", "ssl", "encryption"].iter().any(|word| reason.to_lowercase().contains(word));
    let hint = if about_tls {
        "Give the connection its server's CA certificate, or change its encryption."
    } else {
        "Check the connection's host, port, database, user and password."
    };
    Notice::error(
        "connection.failed",
        format!("Cannot connect to {}: {}.", quoted(&login.host), reason.trim_end_matches('.')),
    )
    .setting("connection")
    .hint(hint)
}

fn described(version: &str, is_encrypted: bool) -> String {
    format!("Connected to {version}, {} encryption.", if is_encrypted { "with" } else { "without" })
}
