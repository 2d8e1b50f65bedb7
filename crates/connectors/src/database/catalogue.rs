//! A server's tables, and which of them a name means.

use rowloom_plan::{Notice, Result, names, quoted};

use super::Flavour;

#[derive(Clone, PartialEq)]
pub struct TableName {
    pub schema: String,
    pub name: String,
}

impl TableName {
    pub fn quoted(&self, flavour: Flavour) -> String {
        format!("{}.{}", flavour.name(&self.schema), flavour.name(&self.name))
    }

    pub fn qualified(&self) -> String {
        format!("{}.{}", self.schema, self.name)
    }
}

pub struct Catalogue {
    /// Where a name with no schema is looked for, in order. A new table goes in the first.
    usual: Vec<String>,
    schemas: Vec<String>,
    tables: Vec<TableName>,
}

impl Catalogue {
    /// Each row is a schema and a table, or an empty name for the schema alone.
    pub fn new(usual: Vec<Vec<String>>, rows: Vec<Vec<String>>) -> Self {
        let (schemas, tables): (Vec<_>, Vec<_>) = rows.into_iter().partition(|row| row[1].is_empty());
        let mut catalogue = Self {
            usual: usual.concat(),
            schemas: schemas.into_iter().map(|row| row[0].clone()).collect(),
            tables: tables.into_iter().map(|row| TableName { schema: row[0].clone(), name: row[1].clone() }).collect(),
        };
        let rank = |schema: &String| catalogue.usual.iter().position(|usual| usual == schema).unwrap_or(usize::MAX);
        catalogue.tables.sort_by_cached_key(|table| (rank(&table.schema), table.qualified().to_lowercase()));
        catalogue
    }

    pub fn names(&self) -> Vec<String> {
        let name = |table: &TableName| {
            if self.usual.first() == Some(&table.schema) { table.name.clone() } else { table.qualified() }
        };
        self.tables.iter().map(name).collect()
    }

    /// A name is `table` or `schema.table`, with no quotes. Letter case matters only where it tells two tables apart.
    pub fn find(&self, wanted: &str) -> Option<TableName> {
        let matching = |same: &dyn Fn(&str) -> bool| {
            let is_usual = |table: &TableName| self.usual.contains(&table.schema);
            self.tables.iter().find(|table| (is_usual(table) && same(&table.name)) || same(&table.qualified())).cloned()
        };
        matching(&|name| name == wanted).or_else(|| matching(&|name| name.to_lowercase() == wanted.to_lowercase()))
    }

    pub fn existing(&self, wanted: &str) -> Result<TableName> {
        self.find(wanted).ok_or_else(|| {
            let known = self.names();
            Notice::error("source.table", format!("The database has no table {}.", quoted(wanted)))
                .setting("table")
                .hint(names::suggestion(wanted, known.iter().map(String::as_str), "tables"))
        })
    }

    /// Where a table that does not exist yet would go.
    pub fn place(&self, wanted: &str) -> Result<TableName> {
        let (schema, name) = match wanted.split_once('.') {
            Some((schema, name)) => (self.schemas.iter().find(|known| known.eq_ignore_ascii_case(schema)), name),
            None => (self.usual.first(), wanted),
        };
        schema.map(|schema| TableName { schema: schema.clone(), name: name.into() }).ok_or_else(|| {
            let known = self.schemas.iter().map(String::as_str);
            Notice::error("output.table", format!("The database has no schema to put {} in.", quoted(wanted)))
                .setting("table")
                .hint(format!(
                    "Write schema.table. {}",
                    names::suggestion(wanted.split('.').next().unwrap_or(wanted), known, "schemas")
                ))
        })
    }
}
