//! PostgreSQL. Rows travel by `COPY`, both ways.

mod read;
mod tables;

use std::pin::pin;
use std::time::Duration;

use bytes::Bytes;
use futures_util::SinkExt;
use native_tls::TlsConnector;
use parking_lot::Mutex;
use postgres_native_tls::MakeTlsConnector;
use rowloom_plan::{Loaded, Notice, Result, TableWrite};
use tokio::task::JoinHandle;
use tokio_postgres::config::{ChannelBinding, SslMode};
use tokio_postgres::error::Severity;
use tokio_postgres::types::Type;
use tokio_postgres::{Client, Config, Error, NoTls, Row};

use super::catalogue::{Catalogue, TableName};
use super::column::TargetColumn;
use super::query::Template;
use super::{CONSTRAINT_STATES, Flavour, Handling, Server, Session, described, lost, refused, unreachable};
use crate::Monitor;
use crate::connection::{Login, Tls};
use crate::network::{PATIENCE, explained, wait};
use crate::table::{Chunk, TableWriter};

const FLAVOUR: Flavour = Flavour::Postgres;
/// Behind a pooler such as PgBouncer, clients take turns in one session, where their statements' names would clash.
const FORGET_STATEMENTS: &str = "DEALLOCATE ALL";

pub struct Postgres {
    client: Client,
    /// Absent without encryption, since making one reads every authority that this computer knows.
    tls: Option<MakeTlsConnector>,
    mode: SslMode,
    driver: JoinHandle<std::result::Result<(), Error>>,
    /// A rollback does not take these statements back, so they wait for the commit.
    sequence_moves: Mutex<Vec<String>>,
}

fn reason(fault: &Error) -> String {
    fault.as_db_error().map_or_else(
        || explained(fault),
        |said| {
            Vec::from_iter(
                [Some(said.message()), said.detail(), said.hint()]
                    .into_iter()
                    .flatten()
                    .map(|part| part.trim_end_matches('.')),
            )
            .join(". ")
        },
    )
}

fn failed(fault: Error) -> Box<Notice> {
    let is_refusal = fault.as_db_error().is_some_and(|said| said.parsed_severity() != Some(Severity::Fatal));
    if is_refusal { refused(&reason(&fault)) } else { lost(&reason(&fault)) }
}

fn texts(row: Row) -> Vec<String> {
    (0..row.len()).map(|place| row.get::<_, Option<String>>(place).unwrap_or_default()).collect()
}

fn connector(login: &Login) -> Result<MakeTlsConnector> {
    let (mut builder, authorities) = (TlsConnector::builder(), login.authorities()?);
    builder
        .danger_accept_invalid_certs(!login.checks_authority())
        .danger_accept_invalid_hostnames(!login.checks_host());
    builder.disable_built_in_roots(!authorities.is_empty());
    authorities.into_iter().for_each(|authority| _ = builder.add_root_certificate(authority));
    builder.build().map(MakeTlsConnector::new).map_err(Notice::internal)
}

impl Postgres {
    pub fn connect(login: &Login) -> Result<Self> {
        let mode = match login.tls() {
            Tls::Off => SslMode::Disable,
            Tls::Prefer => SslMode::Prefer,
            Tls::Encrypt | Tls::VerifyAuthority | Tls::Verify => SslMode::Require,
        };
        let mut config = Config::new();
        config.host(&login.host).port(login.port.unwrap_or(5432)).dbname(&login.database).user(&login.user);
        config.password(&login.password).application_name("Rowloom").keepalives_idle(Duration::from_secs(30));
        config.ssl_mode(mode);
        if login.channel_binding == Some(true) {
            config.channel_binding(ChannelBinding::Require);
        }
        if !login.options.is_empty() {
            config.options(&login.options);
        }
        let tls = (mode != SslMode::Disable).then(|| connector(login)).transpose()?;
        let open = async {
            match tls.clone() {
                Some(tls) => config.connect(tls).await.map(|(client, driver)| (client, tokio::spawn(driver))),
                None => config.connect(NoTls).await.map(|(client, driver)| (client, tokio::spawn(driver))),
            }
        };
        let answer = wait(async { tokio::time::timeout(login.patience(), open).await });
        let answer = answer.map_err(|_| unreachable(login, "it did not answer"))?;
        let (client, driver) = answer.map_err(|fault| unreachable(login, &reason(&fault)))?;
        Ok(Self { client, tls, mode, driver, sequence_moves: Mutex::default() })
    }

    async fn cancel(&self) -> std::result::Result<(), Error> {
        match self.tls.clone() {
            Some(tls) => self.client.cancel_token().cancel_query(tls).await,
            None => self.client.cancel_token().cancel_query(NoTls).await,
        }
    }

    fn batch(&self, sql: &str) -> Result<()> {
        wait(self.client.batch_execute(sql)).map_err(failed)
    }
}

impl Drop for Postgres {
    fn drop(&mut self) {
        self.driver.abort();
    }
}

impl Session for Postgres {
    fn flavour(&self) -> Flavour {
        FLAVOUR
    }

    fn attempt(&self, sql: &str) -> Result<Result<u64>> {
        match wait(self.client.execute_typed(sql, &[])) {
            Err(fault) if fault.code().is_some_and(|state| state.code().starts_with(CONSTRAINT_STATES)) => {
                Ok(Err(failed(fault)))
            }
            done => done.map(Ok).map_err(failed),
        }
    }

    fn rows(&self, sql: &str, values: &[&str]) -> Result<Vec<Vec<String>>> {
        let values = Vec::from_iter(values.iter().map(|value| (value as _, Type::TEXT)));
        Ok(wait(self.client.query_typed(sql, &values)).map_err(failed)?.into_iter().map(texts).collect())
    }
}

impl Server for Postgres {
    fn describe(&self) -> Result<String> {
        let version =
            self.rows("SELECT 'PostgreSQL ' || split_part(current_setting('server_version'), ' ', 1)", &[])?;
        let is_encrypted = match self.mode {
            SslMode::Prefer => {
                !self.rows("SELECT '' FROM pg_stat_ssl WHERE pid = pg_backend_pid() AND ssl", &[])?.is_empty()
            }
            mode => mode == SslMode::Require,
        };
        Ok(described(&version[0][0], is_encrypted))
    }

    fn catalogue(&self) -> Result<Catalogue> {
        let theirs =
            r"nspname <> 'information_schema' AND nspname NOT LIKE 'pg\_%' AND has_schema_privilege(n.oid, 'USAGE')";
        let all = format!(
            "SELECT nspname::text, relname::text FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace \
             WHERE relkind IN ('r', 'p', 'v', 'm', 'f') AND {theirs} \
             UNION ALL SELECT nspname::text, '' FROM pg_namespace n WHERE {theirs}"
        );
        Ok(Catalogue::new(self.rows("SELECT unnest(current_schemas(false))::text", &[])?, self.rows(&all, &[])?))
    }

    fn primary_key(&self, table: &TableName) -> Result<Vec<String>> {
        let sql = "SELECT attname::text FROM pg_index JOIN pg_attribute ON attrelid = indrelid AND attnum = ANY (indkey) \
                   WHERE indrelid = $1::regclass AND indisprimary ORDER BY array_position(indkey::int2[], attnum)";
        Ok(self.rows(sql, &[&table.quoted(FLAVOUR)])?.concat())
    }

    fn read(&self, query: &Template, table: &TableWriter, monitor: Monitor) -> Result<(Loaded, Vec<Chunk>)> {
        // A scan that joined another in mid-table would give its rows in another order each time.
        self.batch(&format!(
            "BEGIN READ ONLY; {FORGET_STATEMENTS}; SET LOCAL DateStyle = ISO; SET LOCAL extra_float_digits = 3; \
             SET LOCAL synchronize_seqscans = off"
        ))?;
        let end = format!("{FORGET_STATEMENTS}; ROLLBACK");
        self.copy_out(query, table, monitor).inspect(|_| _ = self.batch(&end)).inspect_err(|fault| {
            if fault.is_cancellation() {
                // Otherwise the server works on until it next has something to send.
                _ = wait(async { tokio::time::timeout(PATIENCE, self.cancel()).await });
            }
        })
    }

    fn begin(&self) -> Result<()> {
        self.batch(&format!(
            "BEGIN; {FORGET_STATEMENTS}; SET LOCAL lock_timeout = '60s'; SET LOCAL DateStyle = ISO; \
             SET LOCAL extra_float_digits = 3"
        ))
    }

    fn columns(&self, table: &TableName) -> Result<Vec<TargetColumn>> {
        tables::columns(self, &table.quoted(FLAVOUR))
    }

    fn create(&self, table: &TableName, exists: bool, definition: &str, _: bool) -> Result<TableName> {
        if exists {
            self.execute(&format!("DROP TABLE {}", table.quoted(FLAVOUR)))?;
        }
        self.execute(&format!("CREATE TABLE {} ({definition})", table.quoted(FLAVOUR)))?;
        Ok(table.clone())
    }

    fn take(&self, table: &TableName, request: &TableWrite) -> Result<Handling> {
        let name = table.quoted(FLAVOUR);
        if !request.keeps_rows || !request.key.is_empty() {
            // Others can still read the old rows, but two runs cannot both add theirs, and no foreign key can be added.
            self.execute(&format!("LOCK TABLE {name} IN SHARE ROW EXCLUSIVE MODE"))?;
        }
        tables::handling(self, &name, request)
    }

    fn create_incoming(&self, name: &str, table: &str, columns: &[TargetColumn], _: &[&TargetColumn]) -> Result<()> {
        let all = FLAVOUR.list(columns.iter().map(|column| &column.name));
        self.execute(&format!("CREATE TEMPORARY TABLE {name} ON COMMIT DROP AS SELECT {all} FROM {table} WITH NO DATA"))
            .map(drop)
    }

    fn load(&self, table: &str, columns: &[TargetColumn], rows: Vec<u8>) -> Result<u64> {
        let copy = format!("COPY {table} ({}) FROM STDIN", FLAVOUR.list(columns.iter().map(|column| &column.name)));
        let load = async {
            let mut sink = pin!(self.client.copy_in(&copy).await?);
            sink.send(Bytes::from(rows)).await?;
            sink.finish().await
        };
        wait(load).map_err(failed)
    }

    fn round_trip(&self, column: &TargetColumn, sent: &[&str]) -> Result<Vec<String>> {
        let sql = format!("SELECT format('%s', sent::{}) FROM unnest($1) AS sent", column.declared);
        let rows = wait(self.client.query_typed(&sql, &[(&sent, Type::TEXT_ARRAY)])).map_err(failed)?;
        Ok(rows.into_iter().flat_map(texts).collect())
    }

    fn advance_sequences(&self, table: &str, columns: &[TargetColumn]) -> Result<Vec<Notice>> {
        tables::advance_sequences(self, table, columns)
    }

    fn check(&self) -> Result<()> {
        self.batch("SET CONSTRAINTS ALL IMMEDIATE")
    }

    fn commit(&self) -> Result<()> {
        self.sequence_moves.lock().iter().try_for_each(|sql| self.batch(sql))?;
        self.batch("COMMIT")
    }
}
