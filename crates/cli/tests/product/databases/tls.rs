//! Encryption, and the options in a URL.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use crate::desk::Desk;
use crate::scratch_database::{ScratchDatabase, on_servers, server_of};

fn certificates() -> PathBuf {
    std::env::var("ROWLOOM_TEST_CERTIFICATES").unwrap().into()
}

/// What testing a connection says. `@` in the options stands for the folder of certificates.
fn tested(kind: &str, host: &str, options: &str) -> String {
    let (mut url, desk) = (server_of(kind), Desk::new());
    url.set_host(Some(host)).unwrap();
    let options = options.replace('@', &format!("{}/", certificates().display()));
    let mut command = desk.command(&["connection", "test", "x"]);
    let tested = command.env("ROWLOOM_CONNECTION_X", format!("{url}?{options}")).output().unwrap();
    let said = String::from_utf8(tested.stderr).unwrap().replace("\n ", " ");
    assert!(!said.contains(url.password().unwrap()));
    assert_eq!(tested.status.success(), said.contains("Connected"), "{said}");
    said
}

const ENCRYPTED: &str = "with encryption";
const UNTRUSTED: &str = "certificate verify failed";

on_servers!(certificates_are_checked_as_psql_does: on_postgres, on_mariadb, on_mysql);
fn certificates_are_checked_as_psql_does(kind: &str) {
    let reload = match kind {
        "postgres" => "SELECT pg_reload_conf()",
        "mariadb" => "FLUSH SSL",
        _ => "ALTER INSTANCE RELOAD TLS",
    };
    for (certificate, authority) in [("self-signed", "self-signed"), ("version-1", "ca"), ("usual", "ca")] {
        let [from, to] = [certificate, kind].map(|name| certificates().join(format!("{name}.pem")));
        std::fs::copy(from, to).unwrap();
        ScratchDatabase { url: server_of(kind) }.ask(reload).unwrap();
        let trusted = format!("sslrootcert=@{authority}.pem");
        // PostgreSQL reloads in its own time.
        _ = (0..50).any(|_| tested(kind, "localhost", &trusted).contains(ENCRYPTED));
        for (host, options, words) in [
            ("localhost", "", "without encryption"),
            ("localhost", &trusted, ENCRYPTED),
            ("localhost", "sslmode=require", ENCRYPTED),
            ("localhost", "sslmode=prefer", ENCRYPTED),
            ("localhost", "sslmode=verify-full", UNTRUSTED),
            ("localhost", "sslmode=verify-ca", UNTRUSTED),
            ("localhost", "sslrootcert=system", UNTRUSTED),
            ("localhost", "sslmode=require&sslrootcert=@other.pem", UNTRUSTED),
            ("localhost", "sslmode=verify-ca&sslrootcert=@other.pem", UNTRUSTED),
            ("127.0.0.1", &trusted, "mismatch"),
            ("127.0.0.1", &format!("sslmode=require&{trusted}"), ENCRYPTED),
            ("127.0.0.1", &format!("sslmode=verify-ca&{trusted}"), ENCRYPTED),
            ("127.0.0.1", &format!("ssl-mode=VERIFY_CA&ssl-ca=@{authority}.pem"), ENCRYPTED),
            ("localhost", "sslmode=require&connect_timeout=0&charset=utf8mb4", ENCRYPTED),
            ("localhost", "sslmode=sometimes", "sslmode"),
        ] {
            let said = tested(kind, host, options);
            assert!(said.contains(words), "{certificate} {host} {options}: {said}");
        }
    }
    let bound = tested(kind, "localhost", "sslmode=require&channel_binding=require");
    assert!(bound.contains(if kind == "postgres" { ENCRYPTED } else { "PostgreSQL only" }), "{bound}");
}

on_servers!(a_server_without_encryption_serves_only_those_who_can_do_without: on_pgbouncer);
fn a_server_without_encryption_serves_only_those_who_can_do_without(kind: &str) {
    for (options, words) in [
        ("sslmode=prefer", "without encryption"),
        ("sslmode=require", "does not support TLS"),
        ("sslmode=prefer&channel_binding=require", "channel binding"),
    ] {
        let said = tested(kind, "localhost", options);
        assert!(said.contains(words), "{options}: {said}");
    }
}

on_servers!(session_options_reach_the_server: on_postgres);
fn session_options_reach_the_server(kind: &str) {
    let mut desk = Desk::with_database(kind);
    desk.connections[0].1 += "?options=-c%20search_path%3Dsales";
    let query = "SELECT current_setting('search_path') AS path";
    desk.node("a", "database_source", &[], serde_json::json!({"connection": "db", "query": query}));
    assert_eq!(desk.ok(&["show", "flow.json", "--format", "csv"]), "path\nsales\n");
}

#[test]
fn a_silent_server_is_given_up_after_the_connect_timeout() {
    let silent = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    for scheme in ["postgres", "mysql"] {
        let (mut desk, start) = (Desk::new(), Instant::now());
        let url = format!("{scheme}://ann@{}/shop?connect_timeout=1", silent.local_addr().unwrap());
        desk.connections.push(("db".into(), url));
        assert!(desk.call(&["connection", "test", "db"]).err.contains("did not answer"));
        assert!((Duration::from_secs(1)..Duration::from_secs(14)).contains(&start.elapsed()));
    }
}
