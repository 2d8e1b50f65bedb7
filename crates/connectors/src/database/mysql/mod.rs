//! MySQL and MariaDB. They commit whenever a table is made, so a new table is filled under another name and renamed.

mod parameters;
mod read;
mod references;

use std::time::Duration;

use bytes::Bytes;
use futures_util::StreamExt;
use mysql_async::prelude::Queryable;
use mysql_async::{Conn, DriverError, Error, Opts, OptsBuilder, Row, SslOpts, Value as Cell};
use parking_lot::Mutex;
use rowloom_plan::{DataType, Loaded, Notice, Result, TableWrite, quoted, quoted_list};

use super::catalogue::{Catalogue, TableName};
use super::column::{Holds, IN_UTC, TargetColumn};
use super::merge::MATCHED;
use super::query::Template;
use super::{
    CONSTRAINT_STATES, Flavour, Handling, ROW_NUMBER, Server, Session, delimited, described, lost, refused, unreachable,
};
use crate::Monitor;
use crate::connection::{Login, Tls};
use crate::network::{PATIENCE, explained, wait};
use crate::table::{Chunk, TableWriter};
use references::Removal;

const FLAVOUR: Flavour = Flavour::Mysql;
/// The start of the name of a table that is being filled.
const STAGED: &str = "rowloom_staged_";
const MOST_PLACEHOLDERS: usize = 65_535;
const INSERT_BYTES: usize = 1 << 20;
const WRITING_MODE: &str = "STRICT_ALL_TABLES,NO_AUTO_VALUE_ON_ZERO,NO_ENGINE_SUBSTITUTION";
const NUMBERING: &str = "BIGINT UNSIGNED NOT NULL AUTO_INCREMENT PRIMARY KEY";

pub struct Mysql {
    /// Absent once it is being dropped.
    session: Mutex<Option<Conn>>,
    options: Opts,
    /// Each staged table, the name that it will take, and whether a table has that name.
    renames: Mutex<Vec<(TableName, TableName, bool)>>,
    loads_data: Mutex<bool>,
}

struct Warning {
    level: String,
    code: u32,
    message: String,
}

impl Warning {
    fn said(&self) -> &str {
        self.message.trim_end_matches('.')
    }
}

fn failed(fault: Error) -> Box<Notice> {
    match fault {
        // Those of class 08 and 70 say that the session is ending.
        Error::Server(said) if !["08", "70"].iter().any(|class| said.state.starts_with(class)) => {
            refused(&said.message)
        }
        other => lost(&explained(&other)),
    }
}

fn staged_beside(table: &TableName) -> TableName {
    TableName { name: format!("{STAGED}{}", uuid::Uuid::new_v4().simple()), ..table.clone() }
}

impl Mysql {
    pub fn connect(login: &Login) -> Result<Self> {
        if login.channel_binding == Some(true) || !login.options.is_empty() {
            return Err(Notice::error(
                "connection.invalid",
                "Channel binding and session options are for PostgreSQL only.",
            )
            .setting("connection")
            .hint("Take them out of the connection."));
        }
        let authorities = login.authorities()?.into_iter().map(|authority| authority.to_der().map(Into::into));
        let tls = SslOpts::default()
            .with_root_certs(authorities.collect::<std::result::Result<_, _>>().map_err(Notice::internal)?)
            .with_disable_built_in_roots(!login.ca_certificate.is_empty())
            .with_danger_accept_invalid_certs(!login.checks_authority())
            .with_danger_skip_domain_validation(!login.checks_host());
        let options = OptsBuilder::default()
            .ip_or_hostname(&login.host)
            .tcp_port(login.port.unwrap_or(3306))
            .socket(login.host.starts_with('/').then_some(&login.host))
            .prefer_socket(false)
            .db_name(Some(&login.database))
            .user(Some(&login.user))
            .pass(Some(&login.password))
            .ssl_opts((login.tls() != Tls::Off).then_some(tls))
            .tcp_keepalive(Some(Duration::from_secs(30)))
            .init(vec!["SET NAMES utf8mb4, time_zone = '+00:00', sql_select_limit = 18446744073709551615"]);
        let open = async {
            match Conn::new(options.clone()).await {
                Err(Error::Driver(DriverError::NoClientSslFlagFromServer)) if login.tls() == Tls::Prefer => {
                    Conn::new(options.ssl_opts(None)).await
                }
                answer => answer,
            }
        };
        let answer = wait(async { tokio::time::timeout(login.patience(), open).await });
        let session = answer.map_err(|_| unreachable(login, "it did not answer"))?.map_err(|fault| match fault {
            Error::Server(said) => unreachable(login, &said.message),
            other => unreachable(login, &explained(&other)),
        })?;
        Ok(Self {
            options: session.opts().clone(),
            session: Mutex::new(Some(session)),
            renames: Mutex::default(),
            loads_data: Mutex::default(),
        })
    }

    fn session(&self) -> parking_lot::MappedMutexGuard<'_, Conn> {
        parking_lot::MutexGuard::map(self.session.lock(), |session| session.as_mut().expect("it is not being dropped"))
    }

    fn is_mariadb(&self) -> Result<bool> {
        Ok(self.rows("SELECT version()", &[])?[0][0].contains("MariaDB"))
    }

    fn has_transactions(&self, table: &TableName) -> Result<bool> {
        let sql = "SELECT transactions FROM information_schema.tables JOIN information_schema.engines USING (engine) \
                   WHERE table_schema = ? AND table_name = ?";
        Ok(self.rows(sql, &[&table.schema, &table.name])?.concat() == ["YES"])
    }

    /// MySQL keeps some of a session's settings for its administrators.
    fn set_if_allowed(&self, setting: &str) -> Result<()> {
        const NOT_ALLOWED: u16 = 1227;
        match wait(self.session().query_drop(format!("SET SESSION {setting}"))) {
            Err(Error::Server(said)) if said.code == NOT_ALLOWED => Ok(()),
            done => done.map_err(failed),
        }
    }

    /// Those of the last statement.
    fn warnings(&self) -> Result<Vec<Warning>> {
        let mut session = self.session();
        if session.get_warnings() == 0 {
            return Ok(Vec::new());
        }
        wait(session.query_map("SHOW WARNINGS", |(level, code, message)| Warning { level, code, message }))
            .map_err(failed)
    }

    /// A server takes a value that it had to change, or skips its row, with only a warning.
    fn refuse_warnings(&self) -> Result<()> {
        const UNSAFE_FOR_REPLICAS: u32 = 1592;
        const MIXES_ENGINES: u32 = 6414;
        let grave =
            self.warnings()?.into_iter().find(|warning| ![UNSAFE_FOR_REPLICAS, MIXES_ENGINES].contains(&warning.code));
        grave.map_or(Ok(()), |warning| Err(refused(warning.said())))
    }

    /// Adds rows in the form of [`delimited`] to some columns.
    fn load_columns(&self, table: &str, columns: &[&str], rows: Vec<u8>) -> Result<u64> {
        let all = FLAVOUR.list(columns);
        if !*self.loads_data.lock() {
            return self.insert(&format!("{table} ({all})"), columns.len(), &rows);
        }
        // Whatever file the server asks for, it gets these rows. Each piece must fit the smallest usual packet.
        let rows = Bytes::from(rows);
        let starts = (0..rows.len()).step_by(INSERT_BYTES / 2);
        let pieces = starts.map(move |start| Ok(rows.slice(start..rows.len().min(start + INSERT_BYTES / 2))));
        self.session().set_infile_handler(async { Ok(futures_util::stream::iter(pieces).boxed()) });
        let taken =
            self.execute(&format!("LOAD DATA LOCAL INFILE 'rows' INTO TABLE {table} CHARACTER SET utf8mb4 ({all})"))?;
        self.refuse_warnings().map(|()| taken)
    }

    /// For a server that refuses `LOAD DATA LOCAL`, as MySQL 8 does unless told otherwise.
    fn insert(&self, into: &str, width: usize, rows: &[u8]) -> Result<u64> {
        let mut lines = str::from_utf8(rows).map_err(Notice::internal)?.split_terminator('\n').peekable();
        let mut taken = 0;
        while lines.peek().is_some() {
            let (mut values, mut bytes) = (Vec::new(), 0);
            while let Some(line) = lines.next_if(|_| values.len() + width <= MOST_PLACEHOLDERS && bytes < INSERT_BYTES)
            {
                values.extend(delimited::cells(line).map(|cell| Cell::from(cell.as_deref())));
                bytes += line.len();
            }
            let marks = vec![format!("({})", vec!["?"; width].join(",")); values.len() / width].join(",");
            let mut session = self.session();
            wait(session.exec_drop(format!("INSERT INTO {into} VALUES {marks}"), values)).map_err(failed)?;
            taken += session.affected_rows();
            drop(session);
            self.refuse_warnings()?;
        }
        Ok(taken)
    }
}

impl Drop for Mysql {
    fn drop(&mut self) {
        // Closing it rolls back, and frees the staged tables for another session to drop.
        let close = async |session: Conn| tokio::time::timeout(Duration::from_millis(200), session.disconnect()).await;
        _ = self.session.get_mut().take().map(|session| wait(close(session)));
        for (staged, ..) in self.renames.get_mut().iter() {
            let drop_it = async {
                let mut session = Conn::new(self.options.clone()).await?;
                session.query_drop(format!("DROP TABLE IF EXISTS {}", staged.quoted(FLAVOUR))).await?;
                session.disconnect().await
            };
            _ = wait(async { tokio::time::timeout(PATIENCE, drop_it).await });
        }
    }
}

impl Session for Mysql {
    fn flavour(&self) -> Flavour {
        FLAVOUR
    }

    fn attempt(&self, sql: &str) -> Result<Result<u64>> {
        let mut session = self.session();
        match wait(session.query_drop(sql)) {
            Ok(()) => Ok(Ok(session.affected_rows())),
            Err(Error::Server(said)) if said.state.starts_with(CONSTRAINT_STATES) => Ok(Err(refused(&said.message))),
            Err(fault) => Err(failed(fault)),
        }
    }

    fn rows(&self, sql: &str, values: &[&str]) -> Result<Vec<Vec<String>>> {
        let rows: Vec<Row> = wait(self.session().exec(sql, values.to_vec())).map_err(failed)?;
        let text = |cell| match cell {
            Cell::NULL => String::new(),
            Cell::Bytes(bytes) => String::from_utf8_lossy(&bytes).into_owned(),
            number => number.as_sql(true),
        };
        Ok(rows.into_iter().map(|row| row.unwrap().into_iter().map(text).collect()).collect())
    }
}

impl Server for Mysql {
    fn describe(&self) -> Result<String> {
        let version = &self.rows("SELECT version()", &[])?[0][0];
        let product = if self.is_mariadb()? { "MariaDB" } else { "MySQL" };
        Ok(described(
            &format!("{product} {}", version.split('-').next().unwrap_or(version)),
            self.options.ssl_opts().is_some(),
        ))
    }

    fn catalogue(&self) -> Result<Catalogue> {
        let own = "('information_schema', 'performance_schema', 'mysql', 'sys')";
        let all = format!(
            "SELECT table_schema, table_name FROM information_schema.tables \
             WHERE table_schema NOT IN {own} AND table_name NOT LIKE '{STAGED}%' \
             UNION ALL SELECT schema_name, '' FROM information_schema.schemata WHERE schema_name NOT IN {own}"
        );
        Ok(Catalogue::new(self.rows("SELECT database()", &[])?, self.rows(&all, &[])?))
    }

    fn primary_key(&self, table: &TableName) -> Result<Vec<String>> {
        let sql = "SELECT column_name FROM information_schema.statistics \
                   WHERE table_schema = ? AND table_name = ? AND index_name = 'PRIMARY' ORDER BY seq_in_index";
        Ok(self.rows(sql, &[&table.schema, &table.name])?.concat())
    }

    fn read(&self, query: &Template, table: &TableWriter, monitor: Monitor) -> Result<(Loaded, Vec<Chunk>)> {
        read::read(self, query, table, monitor)
    }

    fn begin(&self) -> Result<()> {
        self.execute(&format!(
            "SET SESSION autocommit = 0, foreign_key_checks = 1, lock_wait_timeout = 60, innodb_lock_wait_timeout = 60, \
             sql_mode = '{WRITING_MODE}'"
        ))?;
        // It refuses a table whose widest possible row would not fit. A row that does not fit is refused anyway.
        self.set_if_allowed("innodb_strict_mode = 0")?;
        *self.loads_data.lock() = self.rows("SELECT @@local_infile + 0", &[])?[0][0] == "1";
        Ok(())
    }

    fn columns(&self, table: &TableName) -> Result<Vec<TargetColumn>> {
        let sql = "SELECT column_name, column_type, \
                   CASE WHEN column_type LIKE '% zerofill' THEN '' WHEN data_type = 'datetime' AND column_comment = ? THEN 'timestamp' \
                   ELSE data_type END, character_maximum_length, numeric_scale, datetime_precision, \
                   if(extra LIKE '%auto_increment%', 'YES', is_nullable), '' \
                   FROM information_schema.columns WHERE table_schema = ? AND table_name = ? \
                   AND NOT (column_name = ? AND extra LIKE '%INVISIBLE%') ORDER BY ordinal_position";
        let rows = self.rows(sql, &[IN_UTC, &table.schema, &table.name, ROW_NUMBER])?;
        Ok(rows.iter().map(|row| TargetColumn::new(FLAVOUR, row)).collect())
    }

    fn create(&self, table: &TableName, exists: bool, definition: &str, has_key: bool) -> Result<TableName> {
        if exists {
            // Their foreign keys would follow the old table when it is renamed.
            let references = references::visible(self, table)?;
            let followers = quoted_list(references::others(&references, table));
            if !followers.is_empty() {
                return Err(refused(&format!("the foreign keys of {followers} refer to {}", quoted(&table.name))));
            } else if self.has_transactions(table)?
                && !references::are_all_visible(self, table, &references, Removal::Recreate)?
            {
                return Err(references::may_be_hidden(table));
            }
        }
        let left_by_killed_runs = format!(
            "SELECT table_name FROM information_schema.tables \
             WHERE table_schema = ? AND table_name REGEXP '^{STAGED}[0-9a-f]{{32}}$' AND create_time < now() - INTERVAL 2 DAY"
        );
        for name in self.rows(&left_by_killed_runs, &[&table.schema])?.concat() {
            _ = self.execute(&format!("DROP TABLE {}", TableName { name, ..table.clone() }.quoted(FLAVOUR)));
        }
        let demands_key = "SHOW VARIABLES WHERE variable_name IN ('sql_require_primary_key', 'innodb_force_primary_key') \
                           AND value = 'ON'";
        let is_numbered = !has_key && !self.rows(demands_key, &[])?.is_empty();
        let numbering = if is_numbered { format!(", {ROW_NUMBER} {NUMBERING} INVISIBLE") } else { String::new() };
        let staged = staged_beside(table);
        self.renames.lock().push((staged.clone(), table.clone(), exists));
        self.execute(&format!(
            "CREATE TABLE {} ({definition}{numbering}) ENGINE = InnoDB CHARACTER SET utf8mb4",
            staged.quoted(FLAVOUR)
        ))
        .map_err(|fault| match fault.message.contains("Row size too large") {
            true => fault.hint(
                "Drop some columns, or grant the user SESSION_VARIABLES_ADMIN, with which MySQL takes over 196 of text.",
            ),
            false => fault,
        })?;
        Ok(staged)
    }

    fn take(&self, table: &TableName, request: &TableWrite) -> Result<Handling> {
        if !self.has_transactions(table)? {
            let message = format!(
                "{} is not a table with transactions, so a failed run could not be undone.",
                quoted(&request.name)
            );
            return Err(Notice::error("output.no_transactions", message)
                .setting("table")
                .hint("Write to an InnoDB table."));
        } else if request.keeps_rows && !request.deletes_missing {
            return Ok(Handling::default());
        }
        let references = references::visible(self, table)?;
        let cascades_to = references::others(references.iter().filter(|reference| reference.cascades), table);
        let sees_all = || references::are_all_visible(self, table, &references, Removal::Delete);
        if request.keeps_rows {
            return Ok(Handling { cascades_to, may_cascade_unseen: !sees_all()?, ..Handling::default() });
        }
        request.refuse_cascade(&quoted_list(cascades_to))?;
        let name = table.quoted(FLAVOUR);
        if sees_all()? {
            Ok(Handling { emptying: Some(format!("DELETE FROM {name}")), ..Handling::default() })
        } else if self.rows(&format!("SELECT 1 FROM {name} LIMIT 1"), &[])?.is_empty() {
            Ok(Handling::default())
        } else {
            Err(references::may_be_hidden(table))
        }
    }

    fn create_incoming(&self, name: &str, table: &str, columns: &[TargetColumn], key: &[&TargetColumn]) -> Result<()> {
        let indexed = Vec::from_iter(key.iter().map(|column| match column.holds {
            Holds::Text { longest: Some(longest), .. } => {
                format!("{}({})", FLAVOUR.name(&column.name), longest.min(750 / key.len()).min(255))
            }
            _ => FLAVOUR.name(&column.name),
        }));
        let all = FLAVOUR.list(columns.iter().map(|column| &column.name));
        // Unless declared anew, these would inherit any ON UPDATE, and be stamped when their row is marked as matched.
        let stamps = columns.iter().filter(|column| {
            matches!(column.holds, Holds::Moment { dtype: DataType::Datetime | DataType::Timestamp, .. })
        });
        let stamps = String::from_iter(
            stamps.map(|column| format!("{} {} NULL, ", FLAVOUR.name(&column.name), column.declared)),
        );
        self.execute(&format!(
            "CREATE TEMPORARY TABLE {name} ({ROW_NUMBER} {NUMBERING}, {MATCHED} BOOLEAN, {stamps}KEY ({})) \
             SELECT {all} FROM {table} LIMIT 0",
            indexed.join(", ")
        ))
        .map(drop)
    }

    fn load(&self, table: &str, columns: &[TargetColumn], rows: Vec<u8>) -> Result<u64> {
        self.load_columns(table, &Vec::from_iter(columns.iter().map(|column| &*column.name)), rows)
    }

    fn round_trip(&self, column: &TargetColumn, texts: &[&str]) -> Result<Vec<String>> {
        let (name, mut rows) = (FLAVOUR.name(&column.name), Vec::new());
        for text in texts {
            delimited::write_text(text, &mut rows);
            rows.push(b'\n');
        }
        self.execute(&format!(
            "CREATE TEMPORARY TABLE rowloom_trial ({ROW_NUMBER} {NUMBERING}, {name} {}) CHARACTER SET utf8mb4",
            column.declared
        ))?;
        self.load_columns("rowloom_trial", &[&column.name], rows)?;
        let stored = self.rows(&format!("SELECT concat({name}) FROM rowloom_trial ORDER BY {ROW_NUMBER}"), &[])?;
        self.execute("DROP TEMPORARY TABLE rowloom_trial")?;
        Ok(stored.concat())
    }

    /// `AUTO_INCREMENT` keeps up by itself.
    fn advance_sequences(&self, _: &str, _: &[TargetColumn]) -> Result<Vec<Notice>> {
        Ok(Vec::new())
    }

    fn check(&self) -> Result<()> {
        self.execute("DO 1").map(drop)
    }

    fn commit(&self) -> Result<()> {
        self.execute("COMMIT")?;
        let (mut moves, mut old) = (Vec::new(), Vec::new());
        for (staged, table, exists) in self.renames.lock().iter() {
            if *exists {
                let aside = staged_beside(table).quoted(FLAVOUR);
                moves.push(format!("{} TO {aside}", table.quoted(FLAVOUR)));
                old.push(aside);
            }
            moves.push(format!("{} TO {}", staged.quoted(FLAVOUR), table.quoted(FLAVOUR)));
        }
        if !moves.is_empty() {
            self.execute(&format!("RENAME TABLE {}", moves.join(", ")))?;
            self.renames.lock().clear();
        }
        old.iter().for_each(|table| _ = self.execute(&format!("DROP TABLE {table}")));
        Ok(())
    }
}
