//! What a past run says of its outputs and of what changed, and workflows that are listed despite a fault.

use serde_json::{Value as Json, json};

use crate::desk::Desk;
use crate::server::Served;

fn output_of(run: &Json) -> String {
    format!("/api/workflows/flow/runs/{}/outputs/save", run["id"].as_str().unwrap())
}

#[test]
fn a_run_gives_its_output_only_while_that_is_its_own() {
    let mut desk = Desk::new();
    for content in ["n\n1\n", "n\n2\n"] {
        desk.write("a.csv", content);
        desk.node("save", "output", &["a"], json!({"path": "b.csv"}));
        desk.ok(&["run", "flow.json"]);
    }
    let server = Served::start(&desk);
    let runs = server.get("/api/workflows/flow/runs").json();
    assert_eq!([0, 1].map(|place| runs[place]["intact"]["b.csv"].clone()), [true, false]);
    assert_eq!(server.get(&output_of(&runs[0])).body, "n\n2\n");
    assert_eq!(server.get(&output_of(&runs[1])).refusal(), (410, "run.output_changed".into()));
    desk.write("b.csv", "n\n33\n");
    assert_eq!(server.get(&output_of(&runs[0])).status, 410);
    assert_eq!(server.get("/api/workflows/flow/runs/absent").refusal(), (404, "run.not_found".into()));
}

#[test]
fn an_output_beyond_the_workspace_is_neither_given_nor_called_changed() {
    let mut desk = Desk::new();
    desk.write("a.csv", "n\n1\n");
    desk.node("save", "output", &["a"], json!({"path": "../b.csv"}));
    desk.ok(&["run", "flow.json"]);
    let server = Served::start(&desk);
    let run = server.get("/api/workflows/flow/runs").json()[0].take();
    assert_eq!(run["intact"], json!({}));
    assert_eq!(server.get(&output_of(&run)).refusal().1, "path.outside");
}

#[test]
fn a_partitioned_output_comes_as_a_zip_file() {
    let mut desk = Desk::new();
    desk.write("a.csv", "p,n\nx,1\ny,2\n");
    desk.node("save", "output", &["a"], json!({"path": "out", "format": "csv", "partition_by": ["p"]}));
    desk.ok(&["run", "flow.json"]);
    let server = Served::start(&desk);
    let output = output_of(&server.get("/api/workflows/flow/runs").json()[0]);
    let request = ureq::get(format!("{}{output}", server.origin)).config().proxy(None).build();
    let reply = request.header("authorization", format!("Bearer {}", crate::desk::TOKEN)).call();
    let bytes = reply.unwrap().body_mut().read_to_vec().unwrap();
    let mut zip = zip::ZipArchive::new(std::io::Cursor::new(bytes)).unwrap();
    assert_eq!(zip.len(), 2);
    assert_eq!(std::io::read_to_string(zip.by_name("out/p=y/part-0.csv").unwrap()).unwrap(), "n\n2\n");
    desk.write("out/p=y/part-0.csv", "n\n33\n");
    assert_eq!(server.get(&output).status, 410);
}

#[test]
fn a_failed_run_lists_its_changes_and_trailing_zeros_are_none() {
    let mut desk = Desk::new();
    desk.flow["totals"] = json!(["amount"]);
    desk.write("a.csv", "");
    desk.node("once", "unique", &["a"], json!({"columns": ["id"]}));
    desk.node("save", "output", &["once"], json!({"path": "b.csv"}));
    for content in ["id,amount\n1,35.75\n", "id,amount\n1,35.750\n", "key,amount\n1,35.750\n2,0\n"] {
        desk.write("a.csv", content);
        desk.call(&["run", "flow.json"]);
    }
    let runs = Served::start(&desk).get("/api/workflows/flow/runs").json();
    let changes = ["Column \"id\" has gone.", "Column \"key\" is new.", "Rows went from 1 to 2."];
    assert_eq!(runs[0]["ending"], "failed");
    assert_eq!(runs[0]["changes"], json!(changes.map(|what| json!({"node": "a", "what": what}))));
    assert_eq!((&runs[1]["ending"], &runs[1]["changes"]), (&json!("finished"), &Json::Null));
}

#[test]
fn a_damaged_workflow_is_listed_with_its_fault_and_damaged_data_is_not() {
    let desk = Desk::new();
    desk.call(&["run", "flow.json"]);
    let server = Served::start(&desk);
    desk.write("flow.json", "");
    desk.write("cut.json", r#"{"version": 1, "nodes": [{"id""#);
    desk.write("newer.json", r#"{"version": 2, "nodes": []}"#);
    desk.write("lines.json", "{\"n\": 1}\n{\"n\": 2}\n");
    let listed = server.get("/api/workflows").json();
    let mut names = Vec::from_iter(listed.as_array().unwrap().iter().map(|entry| {
        assert!(entry["fault"].is_string(), "{entry}");
        entry["name"].as_str().unwrap()
    }));
    names.sort_unstable();
    assert_eq!(names, ["cut", "flow", "newer"]);
    let deleted = ["cut", "lines"].map(|name| server.ask("DELETE", &format!("/api/workflows/{name}"), &[], "").status);
    assert_eq!(deleted, [200, 404]);
}
