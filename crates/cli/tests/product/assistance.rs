//! The routes that help with editing a workflow.

use serde_json::json;

use crate::desk::Desk;
use crate::server::Served;

#[test]
fn a_type_is_tried_on_every_row_of_any_node() {
    let mut desk = Desk::new();
    desk.write("a.csv", format!("n\n{}tbc\n1.5\ntbc\n", "7\n".repeat(50_000)));
    desk.node("all", "union", &["a", "a"], json!({}));
    let server = Served::start(&desk);
    for (node, misfits) in [("a", 3), ("all", 6)] {
        let body = json!({"workflow": desk.flow, "node": node, "column": "n", "override": "integer"});
        let trial = server.post("/api/try-type", &body).json();
        assert_eq!((&trial["misfits"], &trial["examples"]), (&json!(misfits), &json!(["tbc", "1.5"])));
    }
}

#[test]
fn renaming_and_the_bin_replace_no_file_and_keep_the_history() {
    let mut desk = Desk::new();
    desk.write("a.csv", "n\n1\n");
    desk.write("data.json", "[1]");
    desk.node("once", "unique", &["a"], json!({}));
    desk.ok(&["run", "flow.json"]);
    let server = Served::start(&desk);
    let rename = |name: &str| server.post("/api/workflows/flow/rename", &json!({"name": name})).status;
    assert_eq!([rename("data"), rename("../out"), rename("job")], [409, 400, 204]);
    assert_eq!(server.ask("DELETE", "/api/workflows/data", &[], "").status, 404);
    let binned = server.ask("DELETE", "/api/workflows/job", &[], "").json();
    desk.write("job.json", "[2]");
    let restored = server.post(&format!("/api/bin/{}/restore", binned["id"].as_str().unwrap()), &json!({})).json();
    assert_eq!((restored["name"].as_str(), desk.read("job.json").as_str()), (Some("job-2"), "[2]"));
    assert_eq!(
        server.get("/api/workflows/job-2/runs").json()[0]["report"]["nodes"]["once"]["ports"]["unique"]["rows"],
        1
    );
}
