//! `rowloom watch`, and what a server does by itself.

use std::fs::File;
use std::io::Write;
use std::process::Child;

use serde_json::json;

use crate::desk::{Desk, eventually};
use crate::scratch_database::on_servers;
use crate::server::Served;

struct Watching<'a> {
    desk: &'a Desk,
    process: Child,
}

impl<'a> Watching<'a> {
    fn start(desk: &'a Desk, options: &[&str]) -> Self {
        let log = File::create(desk.path("../log")).unwrap();
        Self { desk, process: desk.command(&[&["watch", "flow.json"], options].concat()).stderr(log).spawn().unwrap() }
    }

    fn count(&self, words: &str) -> usize {
        self.desk.read("../log").matches(words).count()
    }

    #[track_caller]
    fn until_said(&self, words: &str, times: usize) {
        eventually(words, || self.count(words) >= times);
    }

    #[track_caller]
    fn until_holds(&self, name: &str, content: &str) {
        eventually(content, || std::fs::read_to_string(self.desk.path(name)).is_ok_and(|now| now == content));
    }
}

impl Drop for Watching<'_> {
    fn drop(&mut self) {
        _ = (self.process.kill(), self.process.wait());
    }
}

fn copying(path: &str) -> Desk {
    let mut desk = Desk::new();
    desk.write("in/a.csv", "id,n\n1,1\n");
    desk.node("a", "source", &[], json!({"path": path}));
    desk.node("o", "output", &["a"], json!({"path": "o.csv", "mode": "sync", "key": ["id"]}));
    desk
}

#[test]
fn the_target_follows_a_folder_through_a_failing_round() {
    let desk = copying("in");
    let watching = Watching::start(&desk, &[]);
    watching.until_holds("o.csv", "id,n\n1,1\n");
    desk.write("in/later/b.csv", "id,n\n2,2\n");
    watching.until_holds("o.csv", "id,n\n1,1\n2,2\n");

    desk.write("in/a.csv", "id,n\n1,1\n2,9\n");
    watching.until_said("output.repeated_key", 1);
    assert_eq!(desk.read("o.csv"), "id,n\n1,1\n2,2\n");
    std::fs::remove_dir_all(desk.path("in/later")).unwrap();
    watching.until_holds("o.csv", "id,n\n1,1\n2,9\n");

    desk.write("flow.json", desk.flow.to_string().replace("o.csv", "p.csv"));
    watching.until_holds("p.csv", "id,n\n1,1\n2,9\n");
}

#[cfg(target_os = "linux")]
#[test]
fn a_file_is_not_taken_while_it_is_being_written() {
    let desk = copying("in/a.csv");
    let mut file = File::create(desk.path("in/a.csv")).unwrap();
    file.write_all(b"id,n\n1,1\n2,2").unwrap();
    let mut watching = Watching::start(&desk, &[]);
    watching.until_said("Waiting for a.csv", 1);
    file.write_all(b"5\n").unwrap();
    drop(file);
    watching.until_said("Finished", 1);
    assert_eq!((watching.count("Ran."), desk.read("o.csv")), (1, "id,n\n1,1\n2,25\n".into()));
    assert!(std::process::Command::new("kill").arg(watching.process.id().to_string()).status().unwrap().success());
    assert_eq!(watching.process.wait().unwrap().code(), Some(0));
}

#[test]
fn a_workflow_that_writes_what_it_reads_comes_to_rest() {
    let mut desk = copying("in/a.csv");
    desk.node("f", "formula", &["a"], json!({"columns": [{"name": "n", "expression": "n + 1"}]}));
    desk.node("o", "output", &["f"], json!({"path": "in/a.csv"}));
    let watching = Watching::start(&desk, &["--settle", "1ms"]);
    watching.until_said("Finished", 1);
    std::thread::sleep(std::time::Duration::from_secs(1));
    assert_eq!(desk.read("in/a.csv"), "id,n\n1,2\n");
    drop(watching);

    desk.node("o", "output", &["f"], json!({"path": "log.csv", "mode": "append"}));
    assert!(desk.call(&["watch", "flow.json"]).err.contains("watch.append"));
}

on_servers!(a_database_is_polled_and_only_changed_rows_are_written: on_postgres, on_mariadb, on_mysql);
fn a_database_is_polled_and_only_changed_rows_are_written(kind: &str) {
    let mut desk = Desk::with_database(kind);
    let ask = |desk: &Desk, sql| desk.database().ask(sql).unwrap();
    ask(&desk, "CREATE TABLE t (id int PRIMARY KEY, phone text); INSERT INTO t VALUES (1, 'a'), (2, 'b'), (3, 'c')");
    desk.node(
        "a",
        "database_source",
        &[],
        json!({"connection": "db", "query": "SELECT * FROM t WHERE phone <> '' ORDER BY id"}),
    );
    desk.node(
        "o",
        "database_output",
        &["a"],
        json!({"connection": "db", "table": "phones", "mode": "sync", "key": ["id"]}),
    );
    let _shared = crate::scratch_database::ALONE.read();
    let watching = Watching::start(&desk, &["--every", "100ms"]);
    watching.until_said("Adding 3 rows", 1);
    std::thread::sleep(std::time::Duration::from_millis(500));
    ask(&desk, "UPDATE t SET phone = CASE id WHEN 1 THEN '' WHEN 2 THEN 'B' ELSE phone END");
    watching.until_said("Finished", 2);
    assert_eq!(["Ran.", "Deleting 1 row", "Updating 1 row"].map(|words| watching.count(words)), [2, 1, 1]);
    assert_eq!(ask(&desk, "SELECT * FROM phones ORDER BY id"), "2|B\n3|c\n");

    // A target that refuses for a while is tried again, though no input changes.
    ask(&desk, "ALTER TABLE phones ADD CONSTRAINT shut CHECK (id < 4); INSERT INTO t VALUES (4, 'd')");
    watching.until_said("database.refused", 1);
    ask(&desk, "ALTER TABLE phones DROP CONSTRAINT shut");
    watching.until_said("Adding 1 row", 1);
}

#[test]
fn a_server_watches_a_saved_workflow_until_told_to_stop() {
    let desk = copying("in/*.csv");
    let served = Served::start(&desk);
    let state = || served.get("/api/workflows/flow/watch").json();
    assert_eq!(served.ask("PUT", "/api/workflows/absent/watch", &[], "{}").status, 422);
    assert_eq!(served.ask("PUT", "/api/workflows/flow/watch", &[], "{}").status, 204);
    eventually("the first round", || state()["rounds"] == 1);
    desk.write("in/b.csv", "id,n\n2,2\n");
    eventually("the second round", || state()["latest"]["report"]["outputs"][0]["rows"] == 2);
    assert_eq!(served.get("/api/workflows").json()[0]["watching"], true);
    served.ask("DELETE", "/api/workflows/flow/watch", &[], "");
    assert_eq!(state()["watching"], false);
}

#[test]
fn a_watch_outlives_a_rename_a_restart_and_the_bin_and_keeps_its_fault() {
    let desk = copying("in/a.csv");
    let follows = |number: u32| {
        let content = format!("id,n\n1,{number}\n");
        desk.write("in/a.csv", &content);
        eventually(&content, || desk.read("o.csv") == content);
    };
    let served = Served::start(&desk);
    served.ask("PUT", "/api/workflows/flow/watch", &[], r#"{"every": 60}"#);
    served.post("/api/workflows/flow/rename", &json!({"name": "job"}));
    follows(2);
    drop(served);

    let served = Served::start(&desk);
    let state = |name: &str| served.get(&format!("/api/workflows/{name}/watch")).json();
    follows(3);
    assert_eq!((&state("job")["every"], &state("flow")["watching"]), (&json!(60), &json!(false)));
    let binned = served.ask("DELETE", "/api/workflows/job", &[], "").json();
    assert_eq!(state("job")["watching"], false);
    served.post(&format!("/api/bin/{}/restore", binned["id"].as_str().unwrap()), &json!({}));
    follows(4);

    desk.write("in/a.csv", "id,n\n1,\"5\n");
    eventually("the fault", || state("job")["fault"].as_str().is_some_and(|fault| fault.contains("never closed")));
    follows(6);
    eventually("the fault to go", || state("job")["fault"].is_null());
}

#[test]
fn of_two_servers_one_watches_and_the_other_takes_over() {
    let desk = copying("in/a.csv");
    let (first, second) = (Served::start(&desk), Served::start(&desk));
    first.ask("PUT", "/api/workflows/flow/watch", &[], "{}");
    let rounds = |served: &Served| served.get("/api/workflows/flow/watch").json()["rounds"].as_u64().unwrap();
    eventually("the first round", || rounds(&first) + rounds(&second) > 0);
    let (watcher, other) = if rounds(&first) > 0 { (first, second) } else { (second, first) };
    desk.write("in/a.csv", "id,n\n1,2\n");
    eventually("the second round", || rounds(&watcher) > 1);
    assert_eq!(rounds(&other), 0);
    drop(watcher);
    eventually("the other to take over", || rounds(&other) > 0);
}

#[test]
fn a_server_deletes_expired_outputs() {
    let mut desk = copying("in");
    desk.node("o", "output", &["a"], json!({"path": "old.csv", "lifecycle_days": 1}));
    desk.ok(&["run", "flow.json"]);
    let record = desk.path("../state/lifecycle").read_dir().unwrap().next().unwrap().unwrap().path();
    let mut expired: serde_json::Value = serde_json::from_slice(&std::fs::read(&record).unwrap()).unwrap();
    desk.node("o", "output", &["a"], json!({"path": "new.csv", "lifecycle_days": 1}));
    desk.ok(&["run", "flow.json"]);
    expired["expires"]["secs_since_epoch"] = 1.into();
    std::fs::write(record, expired.to_string()).unwrap();
    let _served = Served::start(&desk);
    eventually("the expired output to go", || !desk.path("old.csv").exists());
    assert!(desk.path("new.csv").exists());
}
