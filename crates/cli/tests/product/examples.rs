//! Each node's examples, and the workflows that ship in `workflows/`.

use std::fs;

use rowloom_nodes::{CATALOGUE, Example, NodeType};
use rowloom_sql::FunctionKind;
use serde_json::{Value as Json, json};

use crate::desk::{Desk, repository};
use crate::scratch_database::on_servers;
use crate::server::Served;

/// The database nodes if there is a server, and otherwise all the others.
fn nodes_for(server: Option<&str>) -> impl Iterator<Item = &'static NodeType> {
    CATALOGUE.iter().filter(move |node| node.name.starts_with("database") == server.is_some())
}

/// The example as a workflow in which the node has the id `it`. `server` is the kind that holds any tables.
fn set_up(node: &NodeType, example: &Example, server: Option<&str>) -> Desk {
    let mut desk = if node.name.ends_with("_ads") { Desk::with_ads() } else { Desk::new() };
    let mut feeds = Vec::new();
    for (name, table) in example.given {
        if let Some((connection, name)) = name.split_once(": ") {
            desk = Desk::with_database(server.unwrap());
            desk.connections[0].0 = connection.into();
            let blank = desk.flow.clone();
            desk.write("stored.csv", table);
            desk.node("store", "database_output", &["stored"], json!({"connection": connection, "table": name}));
            desk.ok(&["run", "flow.json"]);
            desk.flow = blank;
            continue;
        }
        let is_file = name.contains('.');
        desk.write(&if is_file { name.to_string() } else { format!("given_{name}.csv") }, format!("{table}\n"));
        feeds.extend((!is_file).then(|| format!("given_{name}")));
    }
    desk.node(
        "it",
        node.name,
        &Vec::from_iter(feeds.iter().map(String::as_str)),
        serde_json::from_str(example.config).unwrap(),
    );
    desk
}

fn shipped() -> Vec<(String, Desk)> {
    let folder = repository().join("workflows");
    let mut workflows = Vec::new();
    for file in fs::read_dir(&folder)
        .unwrap()
        .flatten()
        .filter(|file| file.path().extension().is_some_and(|extension| extension == "json"))
    {
        let mut desk = Desk::new();
        for data in
            walkdir::WalkDir::new(folder.join("data")).into_iter().flatten().filter(|entry| entry.file_type().is_file())
        {
            desk.write(data.path().strip_prefix(&folder).unwrap().to_str().unwrap(), fs::read(data.path()).unwrap());
        }
        desk.flow = serde_json::from_slice(&fs::read(file.path()).unwrap()).unwrap();
        workflows.push((file.file_name().into_string().unwrap(), desk));
    }
    workflows
}

#[test]
fn every_node_does_what_its_examples_say() {
    try_examples(None);
}

on_servers!(database_nodes_do_what_their_examples_say);
fn database_nodes_do_what_their_examples_say(kind: &str) {
    try_examples(Some(kind));
    require_planned_columns(examples(Some(kind)));
}

fn try_examples(server: Option<&str>) {
    for node in nodes_for(server) {
        assert!(!node.examples.is_empty(), "{} has no example", node.name);
        for example in node.examples {
            let mut desk = set_up(node, example, server);
            desk.ok(&["run", "flow.json"]);
            assert!(!example.gives.is_empty());
            for (name, table) in example.gives {
                let actual = if let Some((connection, name)) = name.split_once(": ") {
                    let query = format!("SELECT * FROM {name} ORDER BY 1");
                    desk.node("back", "database_source", &[], json!({"connection": connection, "query": query}));
                    desk.ok(&["show", "flow.json", "back", "--format", "csv"])
                } else if name.contains('.') {
                    desk.read(name)
                } else {
                    desk.ok(&["show", "flow.json", &format!("it.{name}"), "--format", "csv"])
                };
                assert_eq!(actual, format!("{table}\n"), "{}: {}: {name}", node.name, example.title);
            }
        }
    }
}

#[test]
fn every_shipped_workflow_runs_without_a_warning() {
    let workflows = shipped();
    assert!(workflows.len() >= 2);
    for (name, desk) in workflows {
        let report = desk.json(&["run", "flow.json"]);
        assert!(
            report["notices"].as_array().unwrap().iter().all(|notice| notice["level"] == "info"),
            "{name}: {report}"
        );
        let outputs = report["outputs"].as_array().unwrap();
        assert!(!outputs.is_empty(), "{name} writes nothing");
        for output in outputs {
            assert_eq!(desk.json(&["show", output["path"].as_str().unwrap()])["total_rows"], output["rows"], "{name}");
        }
        if name == "orders.json" {
            let written = desk.read("out/orders.csv");
            let start: Vec<&str> = written.lines().take(2).collect();
            assert_eq!(
                start,
                [
                    "order,date,customer,amount,units,coupon,city,zip,carrier,days",
                    "1001,2026-01-01,Gable Books,109.00,7,,Hartford,06103,Air,2"
                ]
            );
            assert_eq!(report["nodes"]["once"]["ports"], json!({"unique": {"rows": 42}, "duplicates": {"rows": 3}}));
        }
    }
}

fn examples(server: Option<&str>) -> impl Iterator<Item = Desk> {
    nodes_for(server).flat_map(move |node| node.examples.iter().map(move |example| set_up(node, example, server)))
}

#[test]
fn planned_columns_equal_the_real_ones() {
    require_planned_columns(examples(None).chain(shipped().into_iter().map(|(_, desk)| desk)));
}

/// The canvas shows planned columns before anything runs. The real ones are read from a Parquet file of each port,
/// which holds the types that Polars really produced.
fn require_planned_columns(desks: impl Iterator<Item = Desk>) {
    for mut desk in desks {
        let checked = Served::start(&desk).post("/api/check", &json!({"workflow": desk.flow})).json();
        let mut planned: Vec<(String, Json)> = Vec::new();
        for (node, ports) in checked["nodes"].as_object().unwrap() {
            for port in ports["outputs"].as_array().unwrap() {
                let (feed, file) =
                    (format!("{node}.{}", port["name"].as_str().unwrap()), format!("real/{}.parquet", planned.len()));
                desk.node(&format!("real_{}", planned.len()), "output", &[&feed], json!({"path": file}));
                planned.push((file, port["columns"].clone()));
            }
        }
        desk.ok(&["run", "flow.json"]);
        assert!(!planned.is_empty());
        for (file, columns) in planned {
            assert_eq!(desk.json(&["show", &file])["columns"], columns, "{}", desk.flow);
        }
    }
}

#[test]
fn every_function_gives_what_its_example_says() {
    let functions = rowloom_sql::catalogue();
    assert!(functions.len() >= 80);
    let mut desk = Desk::new();
    desk.write("t.csv", "x\n3\n1\n\"\"\n3\n");
    for (kind, from) in
        [(FunctionKind::Scalar, ""), (FunctionKind::Aggregate, "FROM t"), (FunctionKind::Window, "FROM t")]
    {
        let functions: Vec<_> = functions.iter().filter(|function| function.kind == kind).collect();
        let items: Vec<String> =
            functions.iter().map(|function| format!("{} AS [{}]", function.example, function.name)).collect();
        desk.node(
            "s",
            "sql",
            &["t"],
            json!({"inputs": ["t"], "query": format!("SELECT {} {from}", items.join(",\n"))}),
        );
        let shown = desk.json(&["show", "flow.json", "s"]);
        assert_eq!(shown["notices"], json!([]));
        for (place, function) in functions.iter().enumerate() {
            assert!(
                function.example.contains(&format!("{}(", function.name)),
                "the example of {} does not use it",
                function.name
            );
            let values: Vec<&str> =
                shown["rows"].as_array().unwrap().iter().map(|row| row[place].as_str().unwrap_or("null")).collect();
            assert_eq!(values.join(", "), function.result, "{}", function.example);
        }
    }
}

/// The files in `tests/frozen` must never be changed: they stand for what users have saved.
#[test]
fn a_version_1_workflow_with_every_node_opens_whole_and_gives_the_same_rows() {
    let frozen = crate::desk::repository().join("tests/frozen/version-1");
    let bytes = std::fs::read(frozen.join("every_node.json")).unwrap();
    let workflow = rowloom_workflow::Workflow::parse(&bytes).unwrap();
    let as_json = |bytes: &[u8]| serde_json::from_slice::<serde_json::Value>(bytes).unwrap();
    assert_eq!(as_json(&workflow.to_bytes()), as_json(&bytes));
    let faults =
        Vec::from_iter(rowloom_workflow::Graph::new(&workflow).unwrap().nodes.into_iter().flat_map(|node| node.faults));
    assert_eq!(faults, []);
    let shown = Desk::new().ok(&["show", frozen.join("every_node.json").to_str().unwrap(), "save", "--format", "csv"]);
    assert_eq!(shown, std::fs::read_to_string(frozen.join("expected.csv")).unwrap().replace("\r\n", "\n"));
}
