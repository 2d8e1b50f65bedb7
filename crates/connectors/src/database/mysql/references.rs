//! The foreign keys that refer to a table. The catalogue leaves out those of tables on which this user has no rights,
//! though deletions cascade to them all the same.

use rowloom_plan::{Notice, Result, quoted};

use super::{FLAVOUR, Mysql, WRITING_MODE};
use crate::database::catalogue::TableName;
use crate::database::{LOST, Session};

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

/// Fails unless it can be shown that no foreign key but the visible ones refers to the table's rows.
pub fn refuse_hidden(server: &Mysql, table: &TableName, visible: &[Reference]) -> Result<()> {
    let name = table.quoted(FLAVOUR);
    let is_unreferenced = || {
        Ok(server.rows(&format!("SELECT 1 FROM {name} LIMIT 1"), &[])?.is_empty()
            || visible.is_empty() && replaces_in_place(server, table)?)
    };
    let unproven = |fault: Box<Notice>| if fault.code == LOST { Err(fault) } else { Ok(false) };
    if sees_every_table(server)? || is_unreferenced().or_else(unproven)? {
        return Ok(());
    }
    let message = format!(
        "A table that this user cannot see may refer to {}, so replacing its rows could delete or change others.",
        quoted(&table.name)
    );
    Err(Notice::error("output.foreign_key", message)
        .setting("mode")
        .hint("Use upsert or sync, which keep the rows that stay, or grant the user REFERENCES ON *.* to see every foreign key."))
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

/// A server does a `REPLACE` as an update only if no foreign key refers to the table, and the row clashes in the last
/// unique key alone. So one such row is tried, with cascades off, and taken back. A table with no unique key passes,
/// as foreign keys refer to those.
fn replaces_in_place(server: &Mysql, table: &TableName) -> Result<bool> {
    let name = table.quoted(FLAVOUR);
    // Each row is a table, whether the index takes repeats, the index, a place in it and a column.
    let mut unique = server.rows(&format!("SHOW INDEX FROM {name}"), &[])?;
    unique.retain(|row| row[1] == "0");
    let Some(last) = unique.last().map(|row| &row[2]) else { return Ok(true) };
    let clashing = Vec::from_iter(unique.iter().filter(|row| row[2] == *last).map(|row| &row[4]));
    let stored = "SELECT column_name FROM information_schema.columns \
                  WHERE table_schema = ? AND table_name = ? AND coalesce(generation_expression, '') = ''";
    let columns = server.rows(stored, &[&table.schema, &table.name])?.concat();
    let values = Vec::from_iter(columns.iter().map(|column| {
        let must_differ = !clashing.contains(&column) && unique.iter().any(|row| row[4] == *column);
        if must_differ { "''".into() } else { FLAVOUR.name(column) }
    }));
    let replace = format!(
        "REPLACE INTO {name} ({}) SELECT {} FROM {name} WHERE {} LIMIT 1",
        FLAVOUR.list(&columns),
        values.join(", "),
        Vec::from_iter(clashing.iter().map(|column| FLAVOUR.name(column) + " IS NOT NULL")).join(" AND ")
    );
    let work = || server.rows("SHOW SESSION STATUS WHERE variable_name IN ('Handler_delete', 'Handler_update')", &[]);
    let before = work()?;
    server.execute("SAVEPOINT rowloom_trial; SET foreign_key_checks = 0, sql_mode = 'NO_AUTO_VALUE_ON_ZERO'")?;
    let after = server.execute(&replace).and_then(|_| work());
    server.execute(&format!(
        "SET foreign_key_checks = 1, sql_mode = '{WRITING_MODE}'; ROLLBACK TO SAVEPOINT rowloom_trial"
    ))?;
    after.map(|after| after[0] == before[0] && after[1] != before[1])
}
