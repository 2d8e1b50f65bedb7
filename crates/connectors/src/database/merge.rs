//! `upsert` and `sync`: making a table agree with the rows that wait in a temporary one, touching only those that differ.
//!
//! Triggers, row policies and foreign keys can each skip or undo a change, so the table itself is asked after every step.

use rowloom_plan::{Notice, Result, RowChange, TableWrite, counted, phrase, quoted, quoted_list};

use super::{Flavour, ROW_NUMBER, Session};

/// A column of MySQL's temporary table, set in the rows whose key the table has.
pub const MATCHED: &str = "rowloom_matched";

pub struct MergedColumn<'a> {
    pub name: &'a str,
    pub is_key: bool,
    /// Whether two values that the database calls equal may still be written differently.
    pub compares_loosely: bool,
    /// The table's, where the temporary table does not share it.
    pub collation: Option<&'a str>,
}

pub struct Merge<'a> {
    pub session: &'a dyn Session,
    pub request: &'a TableWrite,
    /// Quoted, as is `incoming`. In the statements it is `o`, for old, and `incoming` is `n`.
    pub table: &'a str,
    pub incoming: &'a str,
    pub incoming_rows: u64,
    pub columns: Vec<MergedColumn<'a>>,
    /// The other tables that deletions reach.
    pub cascades_to: &'a [String],
    /// Whether they could also reach one that this user cannot see.
    pub may_cascade_unseen: bool,
}

/// How the table's rows stand against the incoming ones.
#[derive(Clone, Copy)]
struct Census {
    /// Those with an incoming key.
    matched: u64,
    differing: u64,
    /// Those that differ in a value that is not null in the input. A table may fill in nulls.
    altered: u64,
    /// Those that `sync` is to delete.
    surplus: u64,
}

pub fn rows_skipped(table: &str, verb: &str, done: u64, wanted: u64) -> Box<Notice> {
    Notice::error(
        "output.rows_skipped",
        format!("Table {} {verb} {done} of {}.", quoted(table), counted(wanted, "row")),
    )
    .hint("Nothing was changed. Check the table's triggers and row policies.")
}

/// `table` is quoted.
pub fn count_rows(session: &dyn Session, table: &str) -> Result<u64> {
    session.rows(&format!("SELECT concat(count(*), '') FROM {table}"), &[])?[0][0].parse().map_err(Notice::internal)
}

/// For after a `DELETE` of every row. `table` is quoted, and `name` is not.
pub fn require_empty(session: &dyn Session, table: &str, name: &str, deleted: u64) -> Result<()> {
    match count_rows(session, table)? {
        0 => Ok(()),
        kept => Err(rows_skipped(name, "deleted", deleted, deleted + kept)),
    }
}

impl Merge<'_> {
    pub fn run(&self) -> Result<Vec<Notice>> {
        self.refuse_repeats()?;
        let before = self.census()?;
        let [deleted, updated, added] = [
            (RowChange::Deleted, before.surplus),
            (RowChange::Updated, before.differing),
            (RowChange::Added, self.incoming_rows.saturating_sub(before.matched)),
        ];
        // Deleting is best left to the last, when no row that stays refers to one that goes.
        let mut pending = Vec::from_iter([updated, added, deleted].into_iter().filter(|(_, rows)| *rows > 0));
        let mut now = before;
        while !pending.is_empty() {
            now = self.advance(&mut pending, now)?;
        }
        if now.altered > 0 {
            return Err(self.altered(now.altered)?);
        }
        let changes = [deleted, updated, added].into_iter().filter_map(|(change, rows)| change.counted(rows));
        Ok(changes.chain(self.cascaded().filter(|_| before.surplus > 0)).collect())
    }

    /// Takes the first step that the constraints allow. One may have to wait for another, as when a new row takes a
    /// unique value from one that goes, or a row comes to refer to a new one.
    fn advance(&self, pending: &mut Vec<(RowChange, u64)>, before: Census) -> Result<Census> {
        let mut first_refusal = None;
        for place in 0..pending.len() {
            self.session.execute("SAVEPOINT rowloom_step")?;
            match self.step(pending[place].0, before)? {
                Ok(after) => {
                    pending.remove(place);
                    return Ok(after);
                }
                Err(refusal) if self.session.execute("ROLLBACK TO SAVEPOINT rowloom_step").is_err() => {
                    return Err(refusal);
                }
                Err(refusal) => _ = first_refusal.get_or_insert(refusal),
            }
        }
        Err(first_refusal.unwrap_or_else(|| Notice::internal("a merge had no step to take")))
    }

    /// The inner error is one that another step may clear.
    fn step(&self, change: RowChange, before: Census) -> Result<Result<Census>> {
        let mut changed = 0;
        for sql in self.statements(change) {
            match self.session.attempt(&sql)? {
                Ok(rows) => changed = rows,
                Err(refusal) => return Ok(Err(refusal)),
            }
        }
        let after = self.census()?;
        let lacking = |census: Census| self.incoming_rows.saturating_sub(census.matched);
        let (verb, left, wanted) = match change {
            RowChange::Deleted if after.matched < before.matched => {
                return Ok(Err(self.takes_along(before.matched - after.matched)));
            }
            RowChange::Deleted => ("deleted", after.surplus, before.surplus),
            RowChange::Added => ("took", lacking(after), lacking(before)),
            RowChange::Updated => {
                ("updated", after.differing.min(before.differing.saturating_sub(changed)), before.differing)
            }
        };
        if left > 0 {
            return Err(rows_skipped(&self.request.name, verb, wanted.saturating_sub(left), wanted));
        }
        Ok(Ok(after))
    }

    fn refuse_repeats(&self) -> Result<()> {
        let (keys, has_key) = (self.each_key(", ", |name| name), self.has_key());
        let collated = self.columns.iter().filter(|column| column.is_key).map(|column| match column.collation {
            Some(collation) => format!("{} COLLATE {}", self.name(column), self.session.flavour().name(collation)),
            None => self.name(column),
        });
        let groups = Vec::from_iter(collated).join(", ");
        for side in [self.table, self.incoming] {
            let repeats = format!(
                "SELECT concat_ws(', ', {keys}) FROM {side} WHERE {has_key} GROUP BY {groups} HAVING count(*) > 1 LIMIT 1"
            );
            if let Some(row) = self.session.rows(&repeats, &[])?.first() {
                return Err(self.request.repeated_key(&row[0]));
            }
        }
        Ok(())
    }

    fn census(&self) -> Result<Census> {
        let surplus = match self.request.deletes_missing {
            true => format!("(SELECT count(*) FROM {}) - count(*)", self.table),
            false => "0".into(),
        };
        let (differs, is_altered) = (self.any(Self::differs), self.any(Self::is_altered));
        let counts = self.counts(&["count(*)".into(), count_if(&differs), count_if(&is_altered), surplus])?;
        Ok(Census { matched: counts[0], differing: counts[1], altered: counts[2], surplus: counts[3] })
    }

    /// Aggregates over the matching rows.
    fn counts(&self, aggregates: &[String]) -> Result<Vec<u64>> {
        let texts = Vec::from_iter(aggregates.iter().map(|aggregate| format!("concat({aggregate}, '')"))).join(", ");
        let sql = format!("SELECT {texts} FROM {} AS o JOIN {} AS n ON {}", self.table, self.incoming, self.same_key());
        self.session.rows(&sql, &[])?.concat().iter().map(|count| count.parse().map_err(Notice::internal)).collect()
    }

    fn statements(&self, change: RowChange) -> Vec<String> {
        let (Self { table, incoming, .. }, flavour, same_key) = (self, self.session.flavour(), self.same_key());
        let (all, keys) =
            (flavour.list(self.columns.iter().map(|column| column.name)), self.each_key(", ", |name| name));
        let set = |prefix: &str| {
            Vec::from_iter(self.updated().map(|column| format!("{prefix}{0} = n.{0}", self.name(column)))).join(", ")
        };
        let differs = self.any(Self::differs);
        let sql = match (flavour, change) {
            (Flavour::Postgres, RowChange::Updated) => {
                format!("UPDATE {table} o SET {} FROM {incoming} n WHERE {same_key} AND ({differs})", set(""))
            }
            (Flavour::Postgres, RowChange::Added) => format!(
                "INSERT INTO {table} ({all}) OVERRIDING SYSTEM VALUE SELECT {all} FROM {incoming} n \
                 WHERE NOT EXISTS (SELECT FROM {table} o WHERE {same_key})"
            ),
            (Flavour::Postgres, RowChange::Deleted) => {
                format!("DELETE FROM {table} o WHERE NOT EXISTS (SELECT FROM {incoming} n WHERE {same_key})")
            }
            (Flavour::Mysql, RowChange::Updated) => {
                format!("UPDATE {table} o JOIN {incoming} n ON {same_key} SET {} WHERE {differs}", set("o."))
            }
            // Only the incoming rows are sure to have an index, so those that match are marked first.
            (Flavour::Mysql, RowChange::Added) => {
                return vec![
                    format!("UPDATE {incoming} n JOIN {table} o ON {same_key} SET n.{MATCHED} = 1"),
                    format!(
                        "INSERT INTO {table} ({all}) SELECT {all} FROM {incoming} WHERE {MATCHED} IS NULL ORDER BY {ROW_NUMBER}"
                    ),
                ];
            }
            (Flavour::Mysql, RowChange::Deleted) => {
                format!("DELETE o FROM {table} o LEFT JOIN {incoming} n ON {same_key} WHERE n.{ROW_NUMBER} IS NULL")
            }
            (Flavour::Sqlite, RowChange::Updated) => format!(
                "UPDATE OR ABORT {table} AS o SET {} FROM {incoming} AS n WHERE {same_key} AND ({differs})",
                set("")
            ),
            (Flavour::Sqlite, RowChange::Added) => format!(
                "INSERT OR ABORT INTO {table} ({all}) SELECT {all} FROM {incoming} \
                 WHERE _rowid_ NOT IN (SELECT n._rowid_ FROM {table} AS o JOIN {incoming} AS n ON {same_key})"
            ),
            (Flavour::Sqlite, RowChange::Deleted) => format!(
                "DELETE FROM {table} WHERE NOT ({}) OR ({keys}) NOT IN (SELECT {keys} FROM {incoming})",
                self.has_key()
            ),
        };
        vec![sql]
    }

    fn name(&self, column: &MergedColumn) -> String {
        self.session.flavour().name(column.name)
    }

    fn each_key(&self, between: &str, form: impl Fn(String) -> String) -> String {
        let key = self.columns.iter().filter(|column| column.is_key);
        Vec::from_iter(key.map(|column| form(self.name(column)))).join(between)
    }

    fn same_key(&self) -> String {
        self.each_key(" AND ", |name| format!("o.{name} = n.{name}"))
    }

    fn has_key(&self) -> String {
        self.each_key(" AND ", |name| name + " IS NOT NULL")
    }

    /// A key that the database matches loosely, as in letter case, takes the input's spelling.
    fn updated(&self) -> impl Iterator<Item = &MergedColumn<'_>> {
        self.columns.iter().filter(|column| !column.is_key || column.compares_loosely)
    }

    fn any(&self, test: fn(&Self, &MergedColumn) -> String) -> String {
        self.updated().fold("1 = 0".into(), |so_far, column| so_far + " OR " + &test(self, column))
    }

    fn differs(&self, column: &MergedColumn) -> String {
        let name = self.name(column);
        match (self.session.flavour(), column.compares_loosely) {
            (Flavour::Postgres, true) => {
                format!(r#"o.{name}::text COLLATE "C" IS DISTINCT FROM n.{name}::text COLLATE "C""#)
            }
            (Flavour::Postgres, false) => format!("o.{name} IS DISTINCT FROM n.{name}"),
            (Flavour::Mysql, true) => format!("NOT (CAST(o.{name} AS BINARY) <=> CAST(n.{name} AS BINARY))"),
            (Flavour::Mysql, false) => format!("NOT (o.{name} <=> n.{name})"),
            (Flavour::Sqlite, _) => format!("o.{name} IS NOT n.{name} COLLATE BINARY"),
        }
    }

    fn is_altered(&self, column: &MergedColumn) -> String {
        format!("(n.{} IS NOT NULL AND {})", self.name(column), self.differs(column))
    }

    fn altered(&self, rows: u64) -> Result<Box<Notice>> {
        let counts = self.counts(&Vec::from_iter(self.updated().map(|column| count_if(&self.is_altered(column)))))?;
        let names = self.updated().zip(counts).filter(|(_, count)| *count > 0).map(|(column, _)| column.name);
        let message = format!(
            "Table {} would not keep the input's {} in {}.",
            quoted(&self.request.name),
            quoted_list(names),
            counted(rows, "row")
        );
        Ok(Notice::error("output.values_changed", message).hint(
            "Nothing was changed. Check the table's triggers and foreign keys. Drop a column that the table sets by itself.",
        ))
    }

    fn takes_along(&self, rows: u64) -> Box<Notice> {
        let message = format!(
            "Deleting the rows of {} that the input lacks would also delete {} that it has.",
            quoted(&self.request.name),
            counted(rows, "row")
        );
        Notice::error("output.foreign_key", message)
            .hint("Nothing was changed. Keep the rows that they refer to, or have them refer to others.")
    }

    fn cascaded(&self) -> Option<Notice> {
        let named = quoted_list(self.cascades_to);
        let tables = match (self.cascades_to.is_empty(), self.may_cascade_unseen) {
            (true, false) => return None,
            (true, true) => "tables that this user cannot see".into(),
            (false, true) => format!("{named}, or of tables that this user cannot see,"),
            (false, false) => named,
        };
        let message =
            format!("Any rows of {tables} that referred to the deleted ones are deleted or changed with them.");
        Some(
            *Notice::warning("output.foreign_key", message)
                .setting("mode")
                .hint(phrase!("Use [mode=upsert] to delete nothing.")),
        )
    }
}

fn count_if(condition: &str) -> String {
    format!("count(CASE WHEN {condition} THEN 1 END)")
}
