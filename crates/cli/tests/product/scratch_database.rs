//! A database of its own for one test, on a server that `tests/databases` has started.

use mysql_async::prelude::Queryable;
use parking_lot::RwLock;
use tokio_postgres::{NoTls, SimpleQueryMessage};
use url::Url;

/// Makes a test of a function for each kind of server, or for those named. `tests/run` includes the tests whose server
/// is running, by these names, and the others show as ignored.
macro_rules! on_servers {
    ($test:ident) => {
        crate::scratch_database::on_servers!($test: on_postgres, on_pgbouncer, on_mariadb, on_mysql);
    };
    ($test:ident: $($on_kind:ident),+) => {
        mod $test {
            $(
                #[test]
                #[ignore = "needs that server, which tests/databases starts"]
                fn $on_kind() {
                    super::$test(&stringify!($on_kind)["on_".len()..]);
                }
            )+
        }
    };
}
pub(crate) use on_servers;

/// Held for writing by a test that changes a setting of the whole server, and for reading by every other call.
pub static ALONE: RwLock<()> = RwLock::new(());

/// With its administrator as the user.
pub fn server_of(kind: &str) -> Url {
    let variable = format!("ROWLOOM_TEST_{}", kind.to_uppercase());
    std::env::var(&variable).unwrap_or_else(|_| panic!("{variable} is not set: use tests/databases")).parse().unwrap()
}

pub struct ScratchDatabase {
    /// Its user has every right there, and none elsewhere.
    pub url: Url,
}

impl ScratchDatabase {
    /// For PostgreSQL it is a user with a schema, which is far quicker to make than a database.
    pub fn new(kind: &str) -> Self {
        let (mut url, name) = (server_of(kind), format!("t{}", &uuid::Uuid::new_v4().simple().to_string()[..20]));
        let (server, password) = (Self { url: url.clone() }, url.password().unwrap().to_owned());
        url.set_username(&name).unwrap();
        let making = if url.scheme() == "postgres" {
            format!("CREATE USER {name} PASSWORD '{password}'; CREATE SCHEMA AUTHORIZATION {name}")
        } else {
            url.set_path(&name);
            format!(
                "CREATE DATABASE {name}; CREATE USER {name} IDENTIFIED BY '{password}'; GRANT ALL ON {name}.* TO {name}"
            )
        };
        server.ask(&making).unwrap();
        Self { url }
    }

    /// Runs statements as the administrator, even while the server is held [`ALONE`]. `$me` stands for this database's user, and for its name.
    pub fn administer(&self, sql: &str) -> String {
        let mut url = self.url.clone();
        url.set_username("tester").unwrap();
        Self { url }.ask_at_once(&sql.replace("$me", self.url.username())).unwrap()
    }

    /// Runs statements with none of Rowloom's code. Gives the rows as the server spells them, with `|` between cells.
    pub fn ask(&self, sql: &str) -> Result<String, String> {
        let _shared = ALONE.read_recursive();
        self.ask_at_once(sql)
    }

    fn ask_at_once(&self, sql: &str) -> Result<String, String> {
        let line = |cells: Vec<Option<String>>| {
            Vec::from_iter(cells.into_iter().map(|cell| cell.unwrap_or("∅".into()))).join("|") + "\n"
        };
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
        runtime.block_on(async {
            if self.url.scheme() == "postgres" {
                let (client, driver) = tokio_postgres::connect(self.url.as_str(), NoTls).await.unwrap();
                tokio::spawn(driver);
                let messages = client.simple_query(sql).await.map_err(|fault| format!("{fault:?}"))?;
                let rows = messages.iter().filter_map(|message| match message {
                    SimpleQueryMessage::Row(row) => {
                        Some((0..row.len()).map(|place| row.get(place).map(String::from)).collect())
                    }
                    _ => None,
                });
                return Ok(rows.map(line).collect());
            }
            let mut session = mysql_async::Conn::from_url(format!("{}?prefer_socket=false", self.url)).await.unwrap();
            let ask = async {
                // So that one spelling of a name serves both servers.
                session.query_drop("SET sql_mode = 'ANSI_QUOTES'").await?;
                let (mut result, mut rows) = (session.query_iter(sql).await?, Vec::<mysql_async::Row>::new());
                while !result.is_empty() {
                    rows.extend(result.collect().await?);
                }
                Ok(rows
                    .into_iter()
                    .map(|row| line(row.unwrap().into_iter().map(mysql_async::from_value).collect()))
                    .collect())
            };
            let rows = ask.await.map_err(|fault: mysql_async::Error| fault.to_string());
            _ = session.disconnect().await;
            rows
        })
    }
}
