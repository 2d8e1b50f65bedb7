//! The foreign keys that refer to a table. The catalogue leaves out those of tables on which this user has no rights,
//! though deletions cascade to them all the same.

use mysql_async::Error;
use mysql_async::prelude::Queryable;
use rowloom_plan::{Notice, Result, phrase, quoted};

use super::{FLAVOUR, Mysql, failed};
use crate::database::catalogue::TableName;
use crate::database::{LOST, Session};
use crate::network::wait;

pub struct Reference {
    pub from: TableName,
    pub cascades: bool,
}

/// Those that this user can see, with the table's own.
pub fn visible(server: &Mysql, table: &TableName) -> Result<Vec<Reference>> {
    let sql = "SELECT constraint_schema, table_name, max(delete_rule NOT IN ('RESTRICT', 'NO ACTION')) \
               FROM information_schema.referential_constraints \
               WHERE unique_constraint_schema = ? AND referenced_table_name = ? GROUP BY constraint_name, 1, 2 ORDER BY 1, 2";
    let reference = |row: Vec<String>| Reference {
        from: TableName { schema: row[0].clone(), name: row[1].clone() },
        cascades: row[2] == "1",
    };
    Ok(server.rows(sql, &[&table.schema, &table.name])?.into_iter().map(reference).collect())
}

/// The other tables among those that these come from.
pub fn others<'a>(references: impl IntoIterator<Item = &'a Reference>, table: &TableName) -> Vec<String> {
    let froms = references.into_iter().map(|reference| &reference.from).filter(|from| *from != table);
    let mut names = Vec::from_iter(
        froms.map(|from| if from.schema == table.schema { from.name.clone() } else { from.qualified() }),
    );
    names.dedup();
    names
}

/// How a table's rows are to go.
#[derive(Clone, Copy, PartialEq)]
pub enum Removal {
    /// The server itself refuses one that a foreign key forbids, so only the keys that cascade matter.
    Delete,
    /// Every foreign key would follow the old table.
    Recreate,
}

/// Whether it can be shown that no foreign key that matters is hidden. It may commit.
pub fn are_all_visible(server: &Mysql, table: &TableName, visible: &[Reference], removal: Removal) -> Result<bool> {
    let unproven = |fault: Box<Notice>| if fault.code == LOST { Err(fault) } else { Ok(false) };
    Ok(sees_every_table(server)?
        || opens_only_visible(server, table, visible, removal).or_else(unproven)?
        || is_partitioned(server, table)?
        || has_no_foreign_keys(server, table)?)
}

pub fn may_be_hidden(table: &TableName) -> Box<Notice> {
    let message = format!(
        "A table that this user cannot see may refer to {}, so replacing its rows could delete or change others.",
        quoted(&table.name)
    );
    Notice::error("output.foreign_key", message).setting("mode").hint(phrase!(
        "Use [mode=upsert], which deletes nothing, or grant the user REFERENCES ON *.* to see every foreign key."
    ))
}

fn sees_every_table(server: &Mysql) -> Result<bool> {
    // Unlike the catalogue, this counts roles. MariaDB shows a table's foreign keys only for a right beyond SELECT.
    let grants = server.rows("SHOW GRANTS", &[])?.concat();
    let shows_all = |grant: &String| {
        let rights = grant.strip_prefix("GRANT ").and_then(|grant| grant.split_once(" ON "));
        rights.is_some_and(|(rights, on)| {
            on.starts_with("*.* ")
                && rights
                    .split(", ")
                    .any(|right| ["ALL PRIVILEGES", "INSERT", "UPDATE", "DELETE", "REFERENCES"].contains(&right))
        })
    };
    Ok(grants.iter().any(shows_all) && !grants.iter().any(|grant| grant.starts_with("REVOKE")))
}

/// To plan a `DELETE`, a server opens the tables that it could reach, whoever may see them, and it counts what it opens.
/// MariaDB opens those that cascade, or all for a lock. MySQL opens all the others, unless it leaves foreign keys to
/// InnoDB, as it always did before 9.6.
fn opens_only_visible(server: &Mysql, table: &TableName, visible: &[Reference], removal: Removal) -> Result<bool> {
    let name = table.quoted(FLAVOUR);
    let plan = format!("EXPLAIN DELETE FROM {name}");
    let handles_keys = "SHOW VARIABLES WHERE variable_name = 'innodb_native_foreign_keys' AND value = 'OFF'";
    let (trial, is_opened): (String, &dyn Fn(&&Reference) -> bool) = match (server.is_mariadb()?, removal) {
        (true, Removal::Delete) => (plan, &|reference| reference.cascades),
        (true, Removal::Recreate) => (format!("LOCK TABLES {name} WRITE; UNLOCK TABLES"), &|_| true),
        _ if server.rows(handles_keys, &[])?.is_empty() => return Ok(false),
        _ => (plan, &|reference| reference.from != *table),
    };
    let mut known = Vec::from_iter(visible.iter().filter(is_opened).map(|reference| &reference.from));
    known.dedup();
    let opened = || -> Result<usize> {
        let sql = "SHOW SESSION STATUS WHERE variable_name IN ('Table_open_cache_hits', 'Table_open_cache_misses')";
        server.rows(sql, &[])?.iter().map(|row| row[1].parse::<usize>().map_err(Notice::internal)).sum()
    };
    // While its caches are cold, a server opens tables of its own as well.
    for _ in 0..3 {
        let before = opened()?;
        server.execute(&trial)?;
        if opened()? == before + 1 + known.len() {
            return Ok(true);
        }
    }
    Ok(false)
}

/// InnoDB allows such a table no foreign keys.
fn is_partitioned(server: &Mysql, table: &TableName) -> Result<bool> {
    let sql = "SELECT 1 FROM information_schema.tables \
               WHERE table_schema = ? AND table_name = ? AND engine = 'InnoDB' AND create_options LIKE '%partitioned%'";
    Ok(!server.rows(sql, &[&table.schema, &table.name])?.is_empty())
}

/// No engine can be changed in place, so this always fails. But a server first objects to any foreign key to or from
/// the table.
fn has_no_foreign_keys(server: &Mysql, table: &TableName) -> Result<bool> {
    const NOT_IN_PLACE: u16 = 1845;
    let trial = format!("ALTER TABLE {} ENGINE = MEMORY, ALGORITHM = INPLACE", table.quoted(FLAVOUR));
    let answer = wait(server.session().query_drop(trial));
    match answer {
        Err(Error::Server(said)) => Ok(said.code == NOT_IN_PLACE),
        other => other.map(|()| false).map_err(failed),
    }
}
