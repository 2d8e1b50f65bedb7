//! What cases cannot show about database servers: connections, faults on the wire, and when rows are fetched.

mod guarded;
mod sqlite;
mod tls;

use std::io::{Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::process::Stdio;

use serde_json::{Value as Json, json};
use url::Url;

use crate::cases::render;
use crate::desk::{Desk, eventually};
use crate::scratch_database::{ALONE, on_servers};
use crate::server::Served;

fn numbered(rows: usize) -> String {
    (0..rows).fold("id,note\n".to_owned(), |all, id| all + &format!("{id},some words in row {id}\n"))
}

/// Runs the workflow while a setting of the whole MySQL server has another value.
fn run_with_setting(desk: &Desk, setting: &str, value: &str) {
    let alone = ALONE.write();
    let before = desk.database().administer(&format!("SELECT @@GLOBAL.{setting} + 0; SET GLOBAL {setting} = {value}"));
    let ran = desk.command(&["run", "flow.json"]).output().unwrap();
    desk.database().administer(&format!("SET GLOBAL {setting} = {before}"));
    drop(alone);
    assert!(ran.status.success(), "{ran:?}");
}

/// Passes connections on to the server, and cuts each once the client has sent so many bytes.
fn cutting_after(bytes: u64, server: &Url) -> Url {
    let (listener, address) = (TcpListener::bind("127.0.0.1:0").unwrap(), ("127.0.0.1", server.port().unwrap()));
    let mut url = server.clone();
    url.set_port(Some(listener.local_addr().unwrap().port())).unwrap();
    std::thread::spawn(move || {
        for client in listener.incoming().flatten() {
            let server = TcpStream::connect(address).unwrap();
            let (mut replies, mut back) = (server.try_clone().unwrap(), client.try_clone().unwrap());
            std::thread::spawn(move || std::io::copy(&mut replies, &mut back));
            std::thread::spawn(move || {
                _ = std::io::copy(&mut (&client).take(bytes), &mut &server);
                _ = (client.shutdown(Shutdown::Both), server.shutdown(Shutdown::Both));
            });
        }
    });
    url
}

on_servers!(a_connection_cut_in_mid_write_leaves_everything_as_it_was: on_postgres, on_mariadb, on_mysql);
fn a_connection_cut_in_mid_write_leaves_everything_as_it_was(kind: &str) {
    let mut desk = Desk::with_database(kind);
    desk.database().ask("CREATE TABLE t (id int PRIMARY KEY, note text); INSERT INTO t VALUES (-1, 'old')").unwrap();
    desk.write("a.csv", numbered(60_000));
    desk.write("copy.csv", "old\n");
    desk.node("file", "output", &["a"], json!({"path": "copy.csv"}));
    let cut = cutting_after(1_200_000, &desk.database().url);
    let shared = ALONE.read();
    for settings in
        [json!({}), json!({"mode": "append"}), json!({"mode": "sync", "key": ["id"]}), json!({"recreate": true})]
    {
        let mut config = json!({"connection": "db", "table": "t"});
        config.as_object_mut().unwrap().extend(settings.as_object().unwrap().clone());
        desk.node("o", "database_output", &["a"], config);
        let ran = desk.command(&["run", "flow.json"]).env("ROWLOOM_CONNECTION_DB", cut.as_str()).output().unwrap();
        let said = String::from_utf8(ran.stderr).unwrap();
        assert!(ran.status.code() == Some(1) && said.contains("database.lost"), "{kind} {settings}: {said}");
        assert_eq!(desk.database().ask("SELECT * FROM t").unwrap(), "-1|old\n", "{kind} {settings}");
        assert_eq!(desk.read("copy.csv"), "old\n");
    }
    drop(shared);
    if kind != "postgres" {
        assert_eq!(desk.database().ask("SHOW TABLES").unwrap(), "t\n");
    }
    desk.ok(&["run", "flow.json"]);
    desk.node("back", "database_source", &[], json!({"connection": "db", "query": "SELECT * FROM t ORDER BY id"}));
    assert!(desk.ok(&["show", "flow.json", "back", "--format", "csv"]) == numbered(60_000));
}

on_servers!(a_server_that_refuses_load_data_is_written_all_the_same: on_mariadb, on_mysql);
fn a_server_that_refuses_load_data_is_written_all_the_same(kind: &str) {
    let mut desk = Desk::with_database(kind);
    let rows = numbered(40_000) + "40000,\"a\tb\\\n\\N\"\n40001,\n";
    desk.write("a.csv", &rows);
    desk.node("o", "database_output", &["a"], json!({"connection": "db", "table": "t"}));
    run_with_setting(&desk, "local_infile", "0");
    desk.node("back", "database_source", &[], json!({"connection": "db", "table": "t"}));
    assert!(desk.ok(&["show", "flow.json", "back", "--format", "csv"]) == rows);
}

#[test]
fn a_saved_secret_is_private_and_never_comes_back() {
    let desk = Desk::new();
    let mut saving =
        desk.command(&["connection", "set", "shop"]).stdin(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    saving.stdin.take().unwrap().write_all(b"postgres://ann:s3cret%23@db.example/sales\n").unwrap();
    assert!(saving.wait().unwrap().success());
    assert_eq!(desk.ok(&["connection", "list"]), "shop\tpostgres\tdb.example\n");
    #[cfg(unix)]
    assert_eq!(
        std::os::unix::fs::MetadataExt::mode(&desk.path("../state/connections.json").metadata().unwrap()) & 0o777,
        0o600
    );

    let mut serving = desk.command(&["serve", "--port", "0", "--no-open"]);
    let served = Served::by(serving.env("ROWLOOM_CONNECTION_BAD", "postgres://ann:s3cret#@host/db"));
    let listed = served.get("/api/connections");
    assert!(!listed.body.contains("s3cret"), "{}", listed.body);
    assert!(listed.json()[0]["problem"].as_str().unwrap().contains("ROWLOOM_CONNECTION_BAD"));
    let settings = json!({"host": "db.example", "database": "sales", "user": "ann"});
    assert_eq!(
        listed.json()[1],
        json!({"name": "shop", "kind": "postgres", "settings": settings, "secrets": ["password"]})
    );

    let save = |changes: Json| {
        let mut settings = settings.clone();
        settings.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
        served.ask("PUT", "/api/connections/shop", &[], &json!({"kind": "postgres", "settings": settings}).to_string())
    };
    assert_eq!(save(json!({"database": "stock"})).status, 204);
    assert!(desk.read("../state/connections.json").contains("s3cret#"));
    for moved in [json!({"host": "other.example"}), json!({"port": 1}), json!({"tls": "off"})] {
        assert!(save(moved).body.contains("enter the password again"));
    }
    assert_eq!(save(json!({"host": "other.example", "password": ""})).status, 204);
    assert!(!desk.read("../state/connections.json").contains("s3cret"));
    assert_eq!(served.ask("DELETE", "/api/connections/shop", &[], "").status, 204);
    assert_eq!(desk.ok(&["connection", "list"]), "");
}

on_servers!(the_canvas_asks_the_database_only_when_told_to);
fn the_canvas_asks_the_database_only_when_told_to(kind: &str) {
    let mut desk = Desk::with_database(kind);
    desk.database().ask("CREATE TABLE t (n int); INSERT INTO t VALUES (1)").unwrap();
    desk.node("a", "database_source", &[], json!({"connection": "db", "table": "t"}));
    let served = Served::start(&desk);
    let preview = |fetch| served.post("/api/preview", &json!({"workflow": desk.flow, "node": "a", "fetch": fetch}));
    assert!(
        served
            .get("/api/connections/db/offers")
            .json()
            .as_array()
            .unwrap()
            .contains(&json!({"value": "t", "label": "t"}))
    );
    assert_eq!(preview("never").refusal(), (422, "remote.not_fetched".into()));
    assert_eq!(render(&preview("missing").json()), "n:integer\n1\n");
    desk.database().ask("UPDATE t SET n = 2").unwrap();
    assert_eq!(render(&preview("never").json()), "n:integer\n1\n");
    assert_eq!(preview("missing").json()["notices"][0]["code"], "remote.kept");
    assert_eq!(render(&preview("always").json()), "n:integer\n2\n");
    desk.database().ask("UPDATE t SET n = 3").unwrap();
    assert_eq!(render(&desk.json(&["show", "flow.json"])), "n:integer\n3\n");
}

#[cfg(unix)]
on_servers!(stopping_a_run_stops_its_query: on_postgres);
#[cfg(unix)]
fn stopping_a_run_stops_its_query(kind: &str) {
    let mut desk = Desk::with_database(kind);
    desk.node("a", "database_source", &[], json!({"connection": "db", "query": "SELECT 1 AS n FROM pg_sleep(600)"}));
    let mut run = desk.command(&["run", "flow.json"]).stderr(Stdio::null()).spawn().unwrap();
    let sleeping = || {
        desk.database()
            .ask("SELECT count(*) FROM pg_stat_activity WHERE usename = user AND wait_event = 'PgSleep'")
            .unwrap()
    };
    eventually("the query to start", || sleeping() == "1\n");
    assert!(std::process::Command::new("kill").arg(run.id().to_string()).status().unwrap().success());
    assert_eq!(run.wait().unwrap().code(), Some(1));
    eventually("the query to end", || sleeping() == "0\n");
}
