//! The server's registry of runs: taking turns, being seen and being stopped, however they were started.

use std::fs::File;

use serde_json::{Value as Json, json};

use crate::desk::{Desk, eventually};
use crate::server::Served;

const EVERY_SECOND: &str = r#"{"cron": "* * * * * *", "zone": "UTC"}"#;
const UNSAVED: &str = "unsaved:0b9d6c3e-5f0a-4c57-9d59-3f1d1c2b7a10";

/// Its runs cannot end while the lock on their output's folder is held.
fn held_up(mode: &str) -> (Desk, File) {
    let mut desk = Desk::new();
    desk.write("a.csv", "n\n1\n");
    desk.write("out/b.csv", "n\n0\n");
    desk.node("save", "output", &["a"], json!({"path": "out/b.csv", "mode": mode}));
    let lock = File::open(desk.path("out")).unwrap();
    lock.lock().unwrap();
    (desk, lock)
}

fn address(run: &Json) -> String {
    format!("/api/runs/{}", run["id"].as_str().unwrap())
}

fn start(server: &Served, desk: &Desk, name: Option<&str>) -> String {
    address(&server.post("/api/runs", &json!({"workflow": desk.flow, "name": name})).json())
}

fn activity(server: &Served, name: &str) -> Json {
    server.get(&format!("/api/workflows/{name}/activity")).json()
}

fn endings(server: &Served, name: &str) -> Vec<Json> {
    let runs = server.get(&format!("/api/workflows/{name}/runs")).json();
    runs.as_array().unwrap().iter().map(|run| run["ending"].clone()).collect()
}

fn until_writing(desk: &Desk) {
    eventually("the output is begun", || desk.files().iter().any(|file| file.ends_with(".rowloom-tmp")));
}

#[test]
fn a_second_run_of_a_workflow_waits_or_is_refused() {
    for name in [Some("flow"), Some(UNSAVED), None] {
        let (desk, lock) = held_up("append");
        let server = Served::start(&desk);
        let runs = [(); 3].map(|()| start(&server, &desk, name));
        let refused = server.post("/api/runs", &json!({"workflow": desk.flow, "name": name, "if_running": "refuse"}));
        assert_eq!(refused.refusal(), (409, "run.under_way".into()));
        until_writing(&desk);
        let live = server.get("/api/runs").json();
        assert_eq!([0, 1, 2].map(|place| live[place]["progress"].is_object()), [true, false, false]);

        server.post(&format!("{}/cancel", runs[1]), &json!({}));
        assert_eq!(server.report(&runs[1])["status"], "cancelled");
        lock.unlock().unwrap();
        assert_eq!([&runs[0], &runs[2]].map(|run| server.report(run)["status"].take()), ["ok", "ok"]);
        assert_eq!((desk.read("out/b.csv"), server.get("/api/runs").json()), ("n\n0\n1\n1\n".into(), json!([])));
    }
}

#[test]
fn other_workflows_do_not_wait() {
    let (mut desk, _lock) = held_up("replace");
    let server = Served::start(&desk);
    start(&server, &desk, Some("flow"));
    desk.node("save", "output", &["a"], json!({"path": "c.csv"}));
    assert_eq!(server.report(&start(&server, &desk, Some("other")))["status"], "ok");
}

#[test]
fn scheduled_and_watched_runs_are_listed_take_turns_and_can_be_stopped() {
    for (trigger, order) in [("schedule", EVERY_SECOND), ("watch", "{}")] {
        let (desk, lock) = held_up("replace");
        let server = Served::start(&desk);
        server.ask("PUT", &format!("/api/workflows/flow/{trigger}"), &[], order);
        until_writing(&desk);
        let by_hand = start(&server, &desk, Some("flow"));
        let runs = activity(&server, "flow")["runs"].take();
        assert_eq!([&runs[0]["trigger"], &runs[0]["name"], &runs[1]["trigger"]], [trigger, "flow", "canvas"]);
        assert!(runs[1]["progress"].is_null());

        server.post(&format!("{}/cancel", address(&runs[0])), &json!({}));
        assert_eq!(server.report(&address(&runs[0]))["status"], "cancelled");
        let entry = server.get("/api/workflows").json()[0].take();
        assert!(entry["schedule"]["troubles"]["failed"] == 0 || entry["watch_fault"].is_string(), "{entry}");
        assert_eq!(desk.read("out/b.csv"), "n\n0\n");
        lock.unlock().unwrap();
        assert_eq!(server.report(&by_hand)["status"], "ok");
    }
}

#[test]
fn a_run_under_way_follows_the_first_save_and_a_rename_and_is_stopped_by_a_delete() {
    let (desk, _lock) = held_up("replace");
    let server = Served::start(&desk);
    let run = start(&server, &desk, Some(UNSAVED));
    until_writing(&desk);
    assert_eq!(server.post("/api/workflows/flow/adopt", &json!({"from": "flow"})).status, 400);
    assert_eq!(server.post("/api/workflows/flow/adopt", &json!({"from": UNSAVED})).status, 204);
    server.post("/api/workflows/flow/rename", &json!({"name": "job"}));
    assert_eq!(address(&activity(&server, "job")["runs"][0]), run);
    assert!(endings(&server, "job").is_empty());

    let binned = server.ask("DELETE", "/api/workflows/job", &[], "").json();
    assert_eq!(server.report(&run)["status"], "cancelled");
    server.post(&format!("/api/bin/{}/restore", binned["id"].as_str().unwrap()), &json!({}));
    assert_eq!([UNSAVED, "flow", "job"].map(|name| endings(&server, name)), [vec![], vec![], vec![json!("stopped")]]);
}

#[test]
fn a_run_whose_process_is_killed_is_in_the_history() {
    let (desk, _lock) = held_up("replace");
    let mut command = desk.command(&["run", "flow.json"]).spawn().unwrap();
    until_writing(&desk);
    let server = Served::start(&desk);
    assert!(endings(&server, "flow").is_empty());
    command.kill().and_then(|()| command.wait()).unwrap();
    assert_eq!(endings(&server, "flow"), ["interrupted"]);

    start(&server, &desk, Some("flow"));
    eventually("it is at work", || {
        activity(&server, "flow")["runs"][0]["progress"]["message"].as_str().is_some_and(|doing| doing != "Starting")
    });
    drop(server);
    let server = Served::start(&desk);
    assert_eq!(endings(&server, "flow"), ["interrupted", "interrupted"]);
    assert_eq!(activity(&server, "flow")["latest"]["trigger"], "canvas");
}

/// Gives a run by hand, which is held up, and the scheduled run that waits for it.
fn with_scheduled_run_waiting(server: &Served, desk: &Desk) -> [String; 2] {
    let by_hand = start(server, desk, Some("flow"));
    server.ask("PUT", "/api/workflows/flow/schedule", &[], EVERY_SECOND);
    eventually("a scheduled run waits", || activity(server, "flow")["runs"][1].is_object());
    [by_hand, address(&activity(server, "flow")["runs"][1])]
}

#[test]
fn switching_a_schedule_off_drops_the_run_that_waits_and_leaves_it_out_of_the_history() {
    let (desk, lock) = held_up("append");
    let server = Served::start(&desk);
    let runs = with_scheduled_run_waiting(&server, &desk);
    server.ask("DELETE", "/api/workflows/flow/schedule", &[], "");
    lock.unlock().unwrap();
    assert_eq!(runs.map(|run| server.report(&run)["status"].take()), ["ok", "cancelled"]);
    assert_eq!((desk.read("out/b.csv"), endings(&server, "flow")), ("n\n0\n1\n".into(), vec![json!("finished")]));
}

#[cfg(unix)]
#[test]
fn a_scheduled_run_that_its_server_does_not_outlive_counts_as_failed() {
    for signal in ["-TERM", "-KILL"] {
        let (desk, _lock) = held_up("replace");
        let mut server = Served::start(&desk);
        with_scheduled_run_waiting(&server, &desk);
        std::process::Command::new("kill").args([signal, &server.process.id().to_string()]).status().unwrap();
        server.process.wait().unwrap();
        let server = Served::start(&desk);
        eventually("it is counted", || server.get("/api/workflows").json()[0]["schedule"]["troubles"]["failed"] == 1);
    }
}
