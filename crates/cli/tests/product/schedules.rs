//! Runs at set times, on a real server with a schedule that comes every second.

use serde_json::{Value as Json, json};

use crate::desk::{Desk, eventually};
use crate::large::{endless, is_writing};
use crate::server::Served;

fn schedule(server: &Served, name: &str, cron: &str, zone: &str) -> u16 {
    server
        .ask("PUT", &format!("/api/workflows/{name}/schedule"), &[], &json!({"cron": cron, "zone": zone}).to_string())
        .status
}

fn state(server: &Served, name: &str) -> Json {
    server.get("/api/workflows").json().as_array().unwrap().iter().find(|entry| entry["name"] == name).unwrap()["schedule"].clone()
}

#[test]
fn a_schedule_outlives_a_restart_and_a_rename_and_counts_what_it_missed_or_failed() {
    let mut desk = Desk::new();
    desk.write("a.csv", "n\n1\n");
    desk.node("save", "output", &["a"], json!({"path": "b.csv"}));
    let server = Served::start(&desk);
    let tries = [
        ("absent", "* * * * *", "UTC"),
        ("flow", "often", "UTC"),
        ("flow", "0 0 30 2 *", "UTC"),
        ("flow", "* * * * *", "Mars"),
        ("flow", "* * * * * *", "Asia/Tokyo"),
    ];
    assert_eq!(tries.map(|(name, cron, zone)| schedule(&server, name, cron, zone)), [404, 422, 422, 422, 200]);
    eventually("it has run", || {
        server.get("/api/workflows/flow/runs").json()[0]["trigger"] == "schedule" && desk.read("b.csv") == "n\n1\n"
    });
    server.post("/api/workflows/flow/rename", &json!({"name": "job"}));
    drop(server);
    std::thread::sleep(std::time::Duration::from_secs(3));

    desk.write("a.csv", "n\n\"1\n");
    let server = Served::start(&desk);
    eventually("it has failed", || state(&server, "job")["troubles"]["latest"].to_string().contains("never closed"));
    assert!(state(&server, "job")["troubles"]["failed"].as_u64() > Some(0));
    assert!(state(&server, "job")["troubles"]["missed"].as_u64() > Some(0));
    let runs = server.get("/api/workflows/job/runs").body;
    assert!(["schedule.missed", "source.open_quote", "\"ok\""].iter().all(|part| runs.contains(part)), "{runs}");

    // A new file under the old name is not switched on, and one that comes back from the bin is.
    let binned = server.ask("DELETE", "/api/workflows/job", &[], "").json();
    assert_eq!(server.get("/api/workflows").json().as_array().unwrap().len(), 1);
    server.post(&format!("/api/bin/{}/restore", binned["id"].as_str().unwrap()), &json!({}));
    assert_eq!([state(&server, "flow"), state(&server, "job")["zone"].take()], [Json::Null, json!("Asia/Tokyo")]);
}

#[test]
fn a_schedule_outlives_its_file_being_away() {
    let mut desk = Desk::new();
    desk.write("a.csv", "n\n1\n");
    desk.node("save", "output", &["a"], json!({"path": "b.csv"}));
    let server = Served::start(&desk);
    schedule(&server, "flow", "* * * * * *", "UTC");
    std::fs::rename(desk.path("flow.json"), desk.path("flow.away")).unwrap();
    eventually("it has missed a run", || {
        state(&server, "flow")["troubles"]["latest"].as_str().is_some_and(|latest| latest.contains("was not there"))
    });
    assert!(server.get("/api/workflows").json()[0]["fault"].is_string());
    assert_eq!(server.get("/api/workflows/flow/runs").json()[0]["ending"], "missed");
    desk.write("a.csv", "n\n2\n");
    std::fs::rename(desk.path("flow.away"), desk.path("flow.json")).unwrap();
    eventually("it has run again", || desk.read("b.csv") == "n\n2\n");
}

#[test]
fn runs_do_not_overlap_even_on_two_servers() {
    let desk = endless();
    let servers = [Served::start(&desk), Served::start(&desk)];
    schedule(&servers[0], "flow", "* * * * * *", "UTC");
    eventually("the run is writing", || is_writing(&desk));
    std::thread::sleep(std::time::Duration::from_millis(2500));
    assert_eq!(desk.files().iter().filter(|file| file.ends_with(".rowloom-tmp")).count(), 1);
}

#[test]
fn a_file_that_is_renamed_back_to_its_schedule_finds_its_history() {
    let desk = Desk::new();
    desk.call(&["run", "flow.json"]);
    let server = Served::start(&desk);
    schedule(&server, "flow", "0 7 29 2 *", "UTC");
    std::fs::rename(desk.path("flow.json"), desk.path("moved.json")).unwrap();
    assert_eq!(server.post("/api/workflows/moved/rename", &json!({"name": "flow"})).status, 204);
    assert_eq!(server.get("/api/workflows/flow/runs").json()[0]["trigger"], "command");
}
