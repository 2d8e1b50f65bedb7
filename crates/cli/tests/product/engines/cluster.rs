//! What only a cluster does: addresses, its catalogue, typing there, and being stopped or out of reach.

use std::process::Stdio;

use rowloom_connectors::files::Scope;
use rowloom_engine::{Cache, Control, Engine, Job, Placement, Task};
use rowloom_workflow::Workflow;
use serde_json::{Value as Json, json};

use crate::cases::render;
use crate::desk::{Called, Desk, eventually};
use crate::engines::{Runner, spark};

/// With the cluster as the connection `big`, which the workflow names.
fn desk() -> Desk {
    let mut desk = Desk::new();
    desk.connections.push(("big".into(), spark()));
    desk.flow["cluster"] = json!("big");
    desk
}

fn address(desk: &Desk, name: &str) -> String {
    format!("file://{}", desk.path(name).display())
}

fn read_back(desk: &Desk, path: &str) -> String {
    render(&desk.json(&["show", path, "--remote", "big"]))
}

#[track_caller]
fn fails(called: Called, words: &[&str]) {
    assert_eq!(called.status, Some(1), "{called:?}");
    assert!(words.iter().all(|word| called.err.contains(word)), "{}", called.err);
}

/// Over 8 MB, so that the cluster reads it by itself.
fn long_file(last: &str) -> String {
    let rows = (0..90_000).map(|n| format!("{n},{},2026-03-04,,{}\n", n % 7, "x".repeat(80)));
    "Export of March\n\nid,units,day,coupon,note\n".to_owned() + &String::from_iter(rows) + last
}

#[test]
#[ignore = "needs Spark: see tests/engines/install"]
fn the_last_row_of_a_long_file_settles_its_types_and_a_run_writes_the_same_bytes() {
    let mut desk = desk();
    desk.flow["totals"] = json!(["units"]);
    for last in ["7,1,2026-03-05,,plain\n\n8,2\n", "007,1.25,25/03/2026 10:00,true,\"two\nlines\"\n"] {
        desk.write("a.csv", long_file(last));
        desk.node("few", "filter", &["a"], json!({"condition": "units = 1 OR note <> 'x' AND length(note) < 20"}));
        desk.node("o", "output", &["few"], json!({"path": "o.csv"}));
        let (here, written) = (desk.json(&["run", "flow.json", "--engine", "local"]), desk.read("o.csv"));
        std::fs::remove_file(desk.path("o.csv")).unwrap();
        let there = desk.json(&["run", "flow.json"]);
        assert_eq!((&there["nodes"], desk.read("o.csv") == written), (&here["nodes"], true), "{last}");
        let codes = |report: &Json| {
            Vec::from_iter(report["notices"].as_array().unwrap().iter().map(|notice| notice["code"].clone()))
        };
        assert_eq!(codes(&there), codes(&here));
        assert_eq!(desk.files(), ["a.csv", "flow.json", "o.csv"]);
    }
    desk.write("a.csv", long_file("1,2,2026-03-04,,too,wide\n"));
    fails(desk.call(&["run", "flow.json"]), &["more than 5 cells", "too,wide", "node a"]);
    desk.write("a.csv", long_file("1,2,2026-03-04,,\"left,open\n"));
    fails(desk.call(&["run", "flow.json"]), &["quote that is not closed", "left,open", "node a"]);
}

#[test]
#[ignore = "needs Spark: see tests/engines/install"]
fn a_run_checks_the_guessed_type_of_a_column_that_it_does_not_read() {
    let mut desk = desk();
    desk.write("a.csv", long_file("1,2,2026-03-05 10:00,,late\n"));
    desk.node("ids", "sql", &["a"], json!({"query": "SELECT id FROM input"}));
    desk.node("o", "output", &["ids"], json!({"path": "o.csv"}));
    desk.ok(&["run", "flow.json"]);
    desk.node("o", "output", &["a"], json!({"path": "o.csv"}));
    desk.ok(&["run", "flow.json"]);
    assert!(desk.read("o.csv").ends_with("\n1,2,2026-03-05 10:00:00,,late\n"));
}

#[test]
#[ignore = "needs Spark: see tests/engines/install"]
fn the_right_rows_that_a_join_leaves_are_counted_exactly() {
    let mut desk = desk();
    let numbers =
        |step: usize| "id\n".to_owned() + &String::from_iter((0..60_000).map(|n| format!("{}\n", n * step % 70_000)));
    desk.write("a.csv", numbers(2));
    desk.write("b.csv", numbers(1));
    let table = format!("table://default.t{}", uuid::Uuid::new_v4().simple());
    desk.node("o", "output", &["a"], json!({"path": table}));
    desk.ok(&["run", "flow.json"]);
    // A table's size is unknown, so its join is counted by a query of its own.
    for path in ["a.csv", &table] {
        desk.node("left", "source", &[], json!({"path": path}));
        desk.node("j", "join", &["left", "b"], json!({"on": [{"left": "id", "right": "id"}]}));
        desk.node("o", "output", &["j"], json!({"path": "o.csv"}));
        let ports = json!({"joined": {"rows": 55_000}, "left_only": {"rows": 5_000}, "right_only": {"rows": 30_000}});
        assert_eq!(desk.json(&["run", "flow.json"])["nodes"]["j"]["ports"], ports, "{path}");
    }
}

#[test]
#[ignore = "needs Spark: see tests/engines/install"]
fn an_address_or_a_table_is_replaced_whole_and_a_failed_run_leaves_it() {
    let mut desk = desk();
    let table = format!("table://default.t{}", uuid::Uuid::new_v4().simple());
    let places = [
        (address(&desk, "p.parquet"), json!([])),
        (address(&desk, "c.csv"), json!([])),
        (address(&desk, "by.csv"), json!(["k"])),
        (table, json!([])),
    ];
    for (path, partition_by) in places {
        desk.write("a.csv", "note,price,k\n\"a, \"\"b\"\"\",1.50,x\n\"\",,x\nc,2.25,y\n");
        desk.node(
            "o",
            "output",
            &["a"],
            json!({"path": path, "partition_by": partition_by, "types": {"price": "decimal"}}),
        );
        assert_eq!(desk.json(&["run", "flow.json"])["outputs"][0]["rows"], 3);
        let first = read_back(&desk, &path);
        let mut lines = Vec::from_iter(first.lines());
        // A table's rows come in the order of their values.
        path.starts_with("table").then(|| lines.swap(2, 3));
        assert_eq!(lines, ["note:text|price:decimal|k:text", "a, \"b\"|1.50|x", "∅|∅|x", "c|2.25|y"], "{path}");

        desk.write("a.csv", "note,price,k\nd,tbc,x\n");
        fails(desk.call(&["run", "flow.json"]), &["type.misfit", "tbc", "node o"]);
        assert_eq!(read_back(&desk, &path), first);

        desk.write("a.csv", "note,price,k\nd,9.5,x\n");
        desk.ok(&["run", "flow.json"]);
        assert_eq!(read_back(&desk, &path), "note:text|price:decimal|k:text\nd|9.5|x\n", "{path}");
    }
    let path = address(&desk, "p.parquet");
    desk.write("a.csv", "note\n");
    desk.node("o", "output", &["a"], json!({"path": path}));
    desk.ok(&["run", "flow.json"]);
    assert_eq!(read_back(&desk, &path), "note:empty\n");

    // This one fails only as it is written.
    let path = address(&desk, "c.csv");
    desk.write("a.csv", "note\nfine\n\"  \"\n");
    desk.node("o", "output", &["a"], json!({"path": path}));
    fails(desk.call(&["run", "flow.json"]), &["nothing but spaces", "node o"]);
    assert_eq!(read_back(&desk, &path), "note:text|price:decimal|k:text\nd|9.5|x\n");
}

#[test]
#[ignore = "needs Spark: see tests/engines/install"]
fn a_total_in_a_long_file_is_skipped_here_and_refused_at_an_address() {
    let mut desk = desk();
    desk.write("a.csv", long_file("Total,269997,,,\n"));
    desk.node("o", "output", &["a"], json!({"path": "o.csv"}));
    assert_eq!(desk.json(&["run", "flow.json"])["outputs"][0]["rows"], 90_000);
    desk.node("a", "source", &[], json!({"path": address(&desk, "a.csv")}));
    fails(desk.call(&["run", "flow.json"]), &["spark.unsupported", "keep_totals", "node a"]);
    desk.node("a", "source", &[], json!({"path": address(&desk, "a.csv"), "keep_totals": true}));
    assert_eq!(desk.json(&["run", "flow.json"])["outputs"][0]["rows"], 90_001);
}

#[test]
#[ignore = "needs Spark: see tests/engines/install"]
fn no_address_is_replaced_if_another_output_fails_at_the_end() {
    let mut desk = desk();
    let schema =
        "CREATE TABLE known (n INTEGER PRIMARY KEY); INSERT INTO known VALUES (1); CREATE TABLE t (n REFERENCES known)";
    rusqlite::Connection::open(desk.path("o.sqlite")).unwrap().execute_batch(schema).unwrap();
    let places = [address(&desk, "o.parquet"), format!("table://default.t{}", uuid::Uuid::new_v4().simple())];
    desk.write("a.csv", "n,note\n1,fine\n");
    desk.node("numbers", "sql", &["a"], json!({"query": "SELECT n FROM input"}));
    desk.node("table", "output", &["a"], json!({"path": places[1]}));
    desk.node("folder", "output", &["a"], json!({"path": places[0], "format": "parquet"}));
    desk.node("file", "output", &["a"], json!({"path": "o.json"}));
    desk.node("base", "output", &["numbers"], json!({"path": "o.sqlite", "table": "t", "mode": "append"}));
    desk.ok(&["run", "flow.json"]);
    let outputs = |desk: &Desk| (places.each_ref().map(|place| read_back(desk, place)), desk.read("o.json"));
    let before = outputs(&desk);

    // The database refuses only when it is checked before the commit.
    desk.write("a.csv", "n,note\n2,fine\n");
    fails(desk.call(&["run", "flow.json"]), &["output.foreign_key"]);
    assert_eq!(outputs(&desk), before);

    // This folder fails only as it is written, when the table and the file have taken their places.
    desk.write("a.csv", "n,note\n1,\"  \"\n");
    desk.node("notes", "sql", &["a"], json!({"query": "SELECT note FROM input"}));
    desk.node("folder", "output", &["notes"], json!({"path": address(&desk, "o.csv")}));
    fails(desk.call(&["run", "flow.json"]), &["nothing but spaces", "node folder"]);
    assert_eq!(outputs(&desk), before);
}

#[test]
#[ignore = "needs Spark: see tests/engines/install"]
fn what_spark_cannot_do_is_refused_before_anything_is_written() {
    let mut desk = desk();
    desk.write("a.csv", "doc,at\n[1],13:05\n");
    desk.write("mine/notes.csv", "keep\nme\n");
    ["delta/part-0.csv", "delta/_delta_log/0.json"].iter().for_each(|name| desk.write(name, "{}"));
    let before = desk.files();
    desk.node("first", "output", &["a"], json!({"path": address(&desk, "first.csv")}));
    for (config, words) in [
        (json!({"path": address(&desk, "o.xlsx")}), "only Parquet"),
        (json!({"path": address(&desk, "o.parquet")}), "times of day"),
        (json!({"path": address(&desk, "o.csv"), "mode": "append"}), "only be replaced"),
        (json!({"path": address(&desk, "mine"), "format": "csv"}), "notes.csv"),
        (json!({"path": address(&desk, "a.csv")}), "is a file"),
        (json!({"path": address(&desk, "delta"), "format": "csv"}), "Delta"),
    ] {
        desk.node("o", "output", &["a"], config);
        fails(desk.call(&["run", "flow.json"]), &[words, "node o"]);
    }
    desk.node("f", "formula", &["a"], json!({"columns": [{"name": "n", "expression": "json_length(doc)"}]}));
    desk.node("o", "output", &["f"], json!({"path": "o.csv"}));
    fails(desk.call(&["run", "flow.json"]), &["json_length", "node f"]);
    fails(desk.call(&["run", "flow.json", "--engine", "local"]), &["only a cluster can reach", "node first"]);
    assert_eq!(Vec::from_iter(desk.files().into_iter().filter(|file| file != "flow.json")), before);
}

#[test]
#[ignore = "needs Spark: see tests/engines/install"]
fn a_folder_of_like_files_is_one_step_and_gives_the_same_table() {
    let mut desk = desk();
    // The first names cannot stand in a list of files, so those are read one by one.
    for cities in [["a,b", "[x] {y}", "z"], ["São Paulo", "50% #1+2", ""]] {
        let rows = (0..60).map(|n| format!("{n},\"{}\",{}\n", cities[n % 3], 2 + n % 2 * 8));
        desk.write("a.csv", "n,city,day\n".to_owned() + &String::from_iter(rows));
        for name in ["t.csv", "t.parquet"] {
            desk.node("o", "output", &["a"], json!({"path": name, "partition_by": ["city", "day"]}));
            desk.ok(&["run", "flow.json", "--engine", "local"]);
            assert_eq!(read_back(&desk, &address(&desk, name)), render(&desk.json(&["show", name])));
        }
    }
    desk.node("o", "source", &[], json!({"path": address(&desk, "t.parquet"), "partitions": ["day=10"]}));
    let query = desk.ok(&["export", "flow.json", "o", "--to", "spark"]);
    assert_eq!((query.matches("FROM parquet.").count(), query.contains("day=2")), (1, false), "{query}");
}

#[test]
#[ignore = "needs Spark: see tests/engines/install"]
fn a_pai_command_runs_on_partitions_there() {
    let desk = desk();
    desk.write("one/day=2/part-0.csv", "id\n007\n");
    desk.write("one/day=10/part-0.csv", "id\n008\n");
    desk.write("two.csv", "at\n2026-03-08T02:30:00Z\n\"\"\n");
    let command = ["pai", "-name", "appendColumns", "-DinputTableNames=one,two", "-DoutputTableName=both"];
    desk.ok(&[&command[..], &["--engine", "spark", "--remote", &spark()]].concat());
    assert!(std::fs::read(desk.path("both.parquet")).unwrap().windows(16).any(|bytes| bytes == b"org.apache.spark"));
    assert_eq!(
        render(&desk.json(&["show", "both.parquet"])),
        "id:text|day:integer|at:timestamp\n007|2|2026-03-08T02:30:00Z\n008|10|∅\n"
    );
}

#[cfg(unix)]
#[test]
#[ignore = "needs Spark: see tests/engines/install"]
fn stopping_a_run_stops_the_cluster_and_leaves_the_output() {
    let mut desk = desk();
    desk.write("a.csv", "n\n".to_owned() + &String::from_iter((0..9000).map(|n| format!("{n}\n"))));
    desk.write("o.csv", "earlier\n");
    desk.node("pairs", "cross_join", &["a", "a"], json!({}));
    desk.node(
        "slow",
        "formula",
        &["pairs"],
        json!({"columns": [{"name": "n", "expression": "length(repeat('é', 400000 + n + n_right))"}]}),
    );
    desk.node("o", "output", &["slow"], json!({"path": "o.csv"}));
    let run = desk.command(&["run", "flow.json"]).stderr(Stdio::piped()).spawn().unwrap();
    eventually("the run has reached its output", || desk.files().iter().any(|file| file.ends_with("/sign")));
    // Nothing on disk shows that the executors have their tasks. Stopping sooner has to work too.
    std::thread::sleep(std::time::Duration::from_secs(5));
    std::process::Command::new("kill").args(["-INT", &run.id().to_string()]).status().unwrap();
    let ended = run.wait_with_output().unwrap();
    assert!(String::from_utf8_lossy(&ended.stderr).contains("cancelled"), "{ended:?}");
    assert_eq!(desk.read("o.csv"), "earlier\n");
    // The run would have kept both executors busy for hours.
    let mut next =
        desk.command(&["show", &address(&desk, "o.csv"), "--remote", "big"]).stdout(Stdio::null()).spawn().unwrap();
    eventually("the cluster is free", || next.try_wait().unwrap().is_some());
    assert!(next.wait().unwrap().success());
}

#[test]
fn a_cluster_that_is_not_there_is_named_and_its_token_is_not() {
    let desk = Desk::new();
    desk.write("a.csv", "n\n1\n");
    let port = std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
    let called = desk.call(&["show", "a.csv", "--remote", &format!("sc://127.0.0.1:{port}/;token=hush")]);
    assert!(!called.err.contains("hush"));
    let expected =
        if cfg!(feature = "spark") { format!("127.0.0.1:{port} does not answer") } else { "--features spark".into() };
    fails(called, &[&expected]);
    assert_eq!(desk.call(&["show", "a.csv", "--engine", "local", "--remote", "big"]).status, Some(2));
}

#[test]
fn a_workflow_can_name_neither_a_cluster_by_address_nor_a_file_outside_the_workspace() {
    let mut desk = Desk::new();
    desk.write("../secret.csv", "n\n1\n");
    let refusal = |desk: &Desk, placement| {
        let (workflow, scope) =
            (Workflow::from_json(desk.flow.clone()).unwrap(), Scope::confined(&desk.path(""), &[], &[]).unwrap());
        let job = Job { workflow, scope, task: Task::Run, fetch: Default::default(), placement };
        let (engine, control) = (Engine::new(Cache::throwaway().unwrap()), Control::new(None, |_| {}).into());
        tokio::runtime::Runtime::new().unwrap().block_on(engine.perform(&job, &control)).unwrap_err().notices[0]
            .code
            .clone()
    };
    for path in ["../secret.csv", "{..,x}/secret.csv", "*/../../secret.csv"] {
        desk.node("a", "source", &[], json!({"path": address(&desk, path)}));
        assert_eq!(refusal(&desk, Placement::Spark("unused".into())), "path.outside", "{path}");
    }
    desk.flow["cluster"] = json!("sc://127.0.0.1:1");
    assert_eq!(refusal(&desk, Placement::AsSaved), "workflow.invalid");
}

#[test]
#[ignore = "needs DuckDB and Spark: see tests/engines/install"]
fn names_and_values_stay_text_in_a_query_and_later_rows_are_checked() {
    let mut desk = Desk::new();
    let name = "it's `a` \"${x}\" [1]*.csv";
    desk.write(name, "\"a\"\"`b\",A\\ ${env:HOME},_order,n,N\n\"'); DROP TABLE t; --\",\\u0041 ${env:HOME},#0,1,2\n");
    desk.flow["parameters"] = json!({"file": name, "text": "x' || '${env:HOME}\\"});
    desk.node("select", "source", &[], json!({"path": "${file}"}));
    desk.node(
        "Select",
        "formula",
        &["select"],
        json!({"columns": [{"name": "from", "expression": "concat(${text}, _order)"}]}),
    );
    let here = desk.json(&["show", "flow.json"]);
    let queries = ["duckdb", "spark"].map(|to| desk.ok(&["export", "flow.json", "--to", to]));
    let runners =
        Vec::from_iter(["duckdb", "spark"].into_iter().zip(&queries).map(|(to, query)| (Runner::start(to), query)));
    assert!(queries.iter().all(|query| !query.contains("DROP")), "the queries read the file");
    for (runner, query) in &runners {
        assert_eq!(render(&runner.rows(&desk, query).unwrap()), render(&here), "{query}");
    }
    let start = desk.read(name);
    // SQL's own cast would take some of these for whole numbers.
    let misfits = ["007", "+12", "9e9", "12.5", "0x1F", "1_0"].map(|cell| (format!("{start}a,b,c,{cell},2\n"), cell));
    for (changed, words) in misfits.into_iter().chain([(start.replace("n,N", "N,n"), "header has changed")]) {
        desk.write(name, changed);
        for (runner, query) in &runners {
            assert!(
                runner.rows(&desk, query).is_err_and(|fault| fault.contains("[select]") && fault.contains(words)),
                "{words}"
            );
        }
    }
}
