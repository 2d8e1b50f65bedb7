//! The few things that Rowloom asks of a Spark cluster, through Spark Connect. All values travel as text.

#[cfg(feature = "connect")]
mod client;
#[cfg(feature = "connect")]
mod messages;

use std::collections::HashMap;

use rowloom_plan::{Result, TypedColumn};

/// The code of an error that a query raised on purpose, with its node.
pub const RAISED: &str = "spark.value";

/// SQL, and the named tables that it reads.
#[derive(Clone, Default)]
pub struct Query {
    pub sql: String,
    pub tables: Vec<Observed>,
}

/// A table whose rows are summed up as they pass.
#[derive(Clone)]
pub struct Observed {
    pub name: String,
    pub query: Query,
    /// An aggregate that gives a text.
    pub summary: String,
}

impl From<String> for Query {
    fn from(sql: String) -> Self {
        Self { sql, tables: Vec::new() }
    }
}

/// The summaries of the tables that were observed, by name. Spark may leave some out.
pub type Summaries = HashMap<String, String>;
pub type Row = Vec<Option<String>>;

/// Told now and then how many of Spark's tasks are done, and how many there are. An error stops the work.
pub type Watch<'a> = &'a dyn Fn(u64, u64) -> Result<()>;

#[derive(Clone)]
pub enum Place {
    Folder(String),
    Table(String),
}

#[derive(Clone)]
pub struct Write {
    pub place: Place,
    pub format: &'static str,
    pub options: Vec<(&'static str, String)>,
    pub partition_by: Vec<String>,
    /// Otherwise it adds to whatever is there.
    pub overwrites: bool,
}

/// A session on a cluster. Every call blocks.
pub trait Spark: Send + Sync {
    fn configure(&self, settings: &[(&str, &str)]) -> Result<()>;

    /// The query's columns must all be text.
    fn fetch(&self, query: &Query, watch: Watch, take: &mut dyn FnMut(Vec<Row>) -> Result<()>) -> Result<Summaries>;

    fn write(&self, query: &Query, write: &Write, watch: Watch) -> Result<Summaries>;

    /// Makes a view with the columns `c0`, `c1` and so on.
    fn send(&self, view: &str, columns: &[Vec<Option<String>>], watch: Watch) -> Result<()>;

    fn columns(&self, sql: &str) -> Result<Vec<TypedColumn>>;

    fn rows(&self, sql: String, watch: Watch) -> Result<Vec<Row>> {
        let mut all = Vec::new();
        let mut take = |rows| {
            all.extend(rows);
            Ok(())
        };
        self.fetch(&sql.into(), watch, &mut take).map(|_| all)
    }
}

/// Takes an address such as `sc://HOST:PORT/;use_ssl=true;token=…`. Nothing is sent yet.
pub fn connect(address: &str) -> Result<Box<dyn Spark>> {
    #[cfg(feature = "connect")]
    return Ok(Box::new(client::Client::new(address)?));
    #[cfg(not(feature = "connect"))]
    {
        _ = address;
        Err(rowloom_plan::Notice::error("spark.not_built", "This build of Rowloom cannot run on Spark.")
            .hint("Use a release or the Docker image, or install protoc and build with --features spark."))
    }
}
