//! The records in `tests/frozen/version-1/state` are as Rowloom 0.1.0 wrote them for the workflow `scheduled.json`, which
//! was then `/tmp/shop/flow.json`. They must never be changed. A test's copy gets its own folder in place of that one,
//! and the stand-in ad services in place of `http://localhost:9`.

use std::fs;
use std::path::PathBuf;
use std::time::{SystemTime, UNIX_EPOCH};

use rowloom_connectors::files::{Scope, Stamp};
use rowloom_plan::Hash;
use serde_json::{Value as Json, json};

use crate::desk::{Desk, eventually, repository};
use crate::server::Served;

const FROZEN_WORKFLOW: &str = "/tmp/shop/flow.json";

fn frozen(name: &str) -> PathBuf {
    repository().join("tests/frozen/version-1").join(name)
}

fn record(name: &str) -> Json {
    serde_json::from_slice(&fs::read(frozen("state").join(name)).unwrap()).unwrap()
}

/// Each with its file's name, in the order of those.
fn records(folder: &str) -> Vec<(String, Json)> {
    let entries = fs::read_dir(frozen("state").join(folder)).unwrap().flatten();
    let mut names = Vec::from_iter(entries.map(|entry| entry.file_name().into_string().unwrap()));
    names.sort();
    names.into_iter().map(|name| (name.clone(), record(&format!("{folder}/{name}")))).collect()
}

/// A workflow's records are named after its path.
fn key(path: &str) -> String {
    Hash::of(&path).to_string()[..32].to_owned()
}

fn full_path(desk: &Desk, name: &str) -> String {
    Scope::anywhere(&desk.path("")).unwrap().base().join(name).to_str().unwrap().to_owned()
}

fn desk_with_workflow() -> Desk {
    let mut desk = Desk::new();
    desk.flow = serde_json::from_slice(&fs::read(frozen("scheduled.json")).unwrap()).unwrap();
    desk
}

fn now() -> u64 {
    SystemTime::now().duration_since(UNIX_EPOCH).unwrap().as_secs()
}

/// A later release may add fields, but lose none.
#[track_caller]
fn assert_holds(shown: &Json, saved: &Json) {
    match saved {
        Json::Object(fields) => fields.iter().for_each(|(name, field)| assert_holds(&shown[name], field)),
        Json::Array(items) => {
            assert_eq!(shown.as_array().map(Vec::len), Some(items.len()), "{shown} against {saved}");
            items.iter().enumerate().for_each(|(place, item)| assert_holds(&shown[place], item));
        }
        _ => assert_eq!(shown, saved),
    }
}

#[test]
fn version_1_connections_are_listed_whole_and_can_be_used() {
    let mut desk = Desk::with_ads();
    desk.connections.clear();
    let saved = record("connections.json").to_string().replace("http://localhost:9", &desk.ads().address);
    desk.write("../state/connections.json", &saved);
    let saved: Json = serde_json::from_str(&saved).unwrap();

    let server = Served::start(&desk);
    let listed = server.get("/api/connections").json();
    assert_eq!(listed.as_array().unwrap().len(), 6);
    for entry in listed.as_array().unwrap() {
        let mut connection = saved["connections"][entry["name"].as_str().unwrap()].clone();
        for secret in entry["secrets"].as_array().unwrap() {
            connection["settings"].as_object_mut().unwrap().remove(secret.as_str().unwrap()).unwrap();
        }
        assert_holds(entry, &connection);
    }

    desk.node("f", "facebook_ads", &[], json!({"connection": "meta", "account": 111}));
    desk.node("g", "google_ads", &[], json!({"connection": "google", "account": 111}));
    desk.node("both", "union", &["f", "g"], json!({}));
    assert_eq!(desk.json(&["show", "flow.json", "both"])["total_rows"], 6);

    // Saving another writes the file again.
    let another = json!({"kind": "spark", "settings": {"address": "sc://spark.example.com"}});
    assert!(server.ask("PUT", "/api/connections/another", &[], &another.to_string()).status < 300);
    assert_holds(&serde_json::from_str(&desk.read("../state/connections.json")).unwrap(), &saved);
}

#[test]
fn a_version_1_schedule_is_shown_and_keeps_time() {
    let desk = desk_with_workflow();
    let (mut schedule, file) =
        (record(&format!("schedules/{}.json", key(FROZEN_WORKFLOW))), full_path(&desk, "flow.json"));
    schedule["file"] = file.as_str().into();
    let mut serve_from = |handled: u64| {
        schedule["handled"] = handled.into();
        desk.write(&format!("../state/schedules/{}.json", key(&file)), schedule.to_string());
        Served::start(&desk)
    };
    let shown = |server: &Served| server.get("/api/workflows").json()[0]["schedule"].take();

    let latest = "orders.csv: the quote that opens on line 2 is never closed.";
    let troubles = json!({"missed": 1, "failed": 1, "latest": latest});
    let expected = json!({"cron": "21,22 32 18 2 1 *", "zone": "Europe/Berlin", "troubles": troubles});
    assert_holds(&shown(&serve_from(now())), &expected);

    // Its times come once a year.
    let server = serve_from(now() - 400 * 86_400);
    eventually("it has counted what it missed", || shown(&server)["troubles"]["missed"].as_u64() > Some(1));
}

#[test]
fn a_version_1_history_is_shown_whole() {
    let desk = desk_with_workflow();
    let runs = records(&format!("history/{}", key(FROZEN_WORKFLOW)));
    for (name, run) in &runs {
        desk.write(&format!("../state/history/{}/{name}", key(&full_path(&desk, "flow.json"))), run.to_string());
    }
    let shown = Served::start(&desk).get("/api/workflows/flow/runs").json();
    assert_eq!(runs.len(), 5);
    assert_holds(&shown, &runs.into_iter().rev().map(|(_, run)| run).collect());
}

#[test]
fn version_1_expiry_records_expire_a_file_and_a_folder() {
    let desk = Desk::new();
    desk.write("big.csv", "amount\n12.50\n");
    desk.write("cities/city=Oslo/part-0.csv", "amount\n12.50\n");
    let expire_at = |time: u64| {
        for (name, mut record) in records("lifecycle") {
            let path = full_path(&desk, record["path"].as_str().unwrap().strip_prefix("/tmp/shop/").unwrap());
            // No copy has the times and the inode of the first files, so each saved field gets the copy's value.
            for (saved, entry) in record["stamps"].as_array_mut().unwrap().iter_mut().zip(walkdir::WalkDir::new(&path))
            {
                let stamp = json!(Stamp::of(entry.unwrap().path()).unwrap());
                for field in
                    ["/size", "/file_id", "/modified/secs", "/modified/nanos", "/changed/secs", "/changed/nanos"]
                {
                    *saved.pointer_mut(field).unwrap() = stamp.pointer(field).unwrap().clone();
                }
            }
            record["path"] = path.into();
            record["expires"]["secs_since_epoch"] = time.into();
            desk.write(&format!("../state/lifecycle/{name}"), record.to_string());
        }
        desk.ok(&["clean"]);
        desk.files()
    };
    assert_eq!(expire_at(now() + 3600).len(), 5);
    assert_eq!(expire_at(now() - 3600), ["flow.json"]);
}
