//! The cases again, as exported SQL and on Spark. `tests/cases/exceptions.txt` lists those that cannot hold there.

use std::collections::BTreeSet;
use std::sync::Mutex;

use serde_json::Value as Json;

use crate::cases::{Case, check, chosen, holding, play, render, same};
use crate::desk::{Desk, repository};
use crate::engines::{Runner, spark};

/// Starts the fault of a step that may be listed as an exception.
const REFUSED: &str = "refused";

fn is_refusal(said: &str) -> bool {
    said.contains("error[sql.unsupported]") || said.contains("error[spark.unsupported]")
}

fn hold_on(place: &str, cases: &[Case], step: impl Fn(&mut Desk, &[&str], &[String]) -> Result<(), String> + Sync) {
    let refused = Mutex::new(BTreeSet::new());
    holding(cases, |case| {
        play(case, None, &|desk, words, lines| match step(desk, words, lines) {
            Err(fault) if fault.starts_with(REFUSED) => {
                refused.lock().unwrap().insert(case.name.clone());
                std::env::var("CASE").is_ok().then(|| eprintln!("{}: {fault}", case.name));
                Ok(())
            }
            outcome => outcome,
        })
    });
    let listed = std::fs::read_to_string(repository().join("tests/cases/exceptions.txt")).unwrap();
    let listed = listed
        .lines()
        .filter_map(|line| line.split_once(" | "))
        .filter(|(places, _)| places.split(' ').any(|one| one == place));
    let listed = listed.map(|(_, name)| name.to_owned()).filter(|name| cases.iter().any(|case| case.name == *name));
    assert_eq!(refused.into_inner().unwrap(), BTreeSet::from_iter(listed), "the exceptions of {place}");
}

/// The arguments of `show` for a step that shows rows. A file is read by a workflow of its own.
fn shown<'a>(desk: &Desk, words: &[&'a str]) -> Option<Vec<&'a str>> {
    match words {
        ["show", options @ ..] if !options.contains(&"--limit") => Some([&["flow.json"], options].concat()),
        ["read", file] => {
            desk.write(".one.json", rowloom_workflow::Workflow::reading(file).to_bytes());
            Some(vec![".one.json"])
        }
        _ => None,
    }
}

/// Without `check`'s own look at the folder, which the made-up workflow would spoil.
fn tidy(desk: &Desk) {
    _ = std::fs::remove_file(desk.path(".one.json"));
}

fn exported(runner: &Runner, desk: &mut Desk, words: &[&str], lines: &[String]) -> Result<(), String> {
    let Some(arguments) = shown(desk, words) else { return check(desk, words, lines, &[]) };
    let here = desk.call(&[&["show"], &arguments[..], &["--json"]].concat());
    let query = desk.call(&[&["export"], &arguments[..], &["--to", runner.dialect]].concat());
    let there = if query.status == Some(0) { runner.rows(desk, &query.out) } else { Err(query.err.clone()) };
    tidy(desk);
    let fails = here.status != Some(0) || here.err.contains("This stops a run");
    match there {
        Err(fault) if is_refusal(&fault) => Err(format!("{REFUSED}: {fault}")),
        // Only a query that cannot be parsed or bound fails for no reason of the data's.
        Err(fault)
            if fails && !["Parser Error", "Binder Error", "SQLSTATE: 42"].iter().any(|kind| fault.contains(kind)) =>
        {
            Ok(())
        }
        Err(fault) => Err(format!("{fault}\n{}", query.out)),
        Ok(_) if here.err.contains("formula.failed") => Err(format!("{REFUSED}: SQL leaves out what nothing reads")),
        Ok(there) if fails => Err(format!("it should fail with:\n{}but gave:\n{}", here.err, render(&there))),
        Ok(there) => same(&render(&runner.expected(serde_json::from_str(&here.out).unwrap())), &render(&there)),
    }
}

fn of_no_database(wanted: impl Fn(&str) -> bool) -> Vec<Case> {
    chosen().into_iter().filter(|case| wanted(&case.name)).collect()
}

/// Those of the other files only read or write, which this computer does whatever the engine.
fn computes(name: &str) -> bool {
    !["json", "sqlite", "workbooks", "ads"].iter().any(|file| name.starts_with(file))
}

#[test]
#[ignore = "needs DuckDB: see tests/engines/install"]
fn every_case_holds_as_duckdb_sql() {
    let runner = Runner::start("duckdb");
    hold_on("duckdb", &of_no_database(|_| true), |desk, words, lines| exported(&runner, desk, words, lines));
}

#[test]
#[ignore = "needs Spark: see tests/engines/install"]
fn every_case_holds_as_spark_sql() {
    let runner = Runner::start("spark");
    hold_on("spark-sql", &of_no_database(computes), |desk, words, lines| exported(&runner, desk, words, lines));
}

/// With the same counts, the same bytes written, and the same notices but for one diagnosis.
#[test]
#[ignore = "needs Spark: see tests/engines/install"]
fn every_case_holds_on_spark() {
    let remote = spark();
    let only_reads = |name: &str| ["source", "typing"].iter().any(|file| name.starts_with(file));
    hold_on("spark", &of_no_database(|name| !only_reads(name)), |desk, words, lines| {
        let lines = Vec::from_iter(lines.iter().filter(|line| !line.contains("union.forced_by")).cloned());
        check(desk, words, &lines, &["--remote", &remote])
            .map_err(|fault| if is_refusal(&fault) { format!("{REFUSED}: {fault}") } else { fault })
    });
}

/// Given addresses, the cluster reads and types even small files by itself.
#[test]
#[ignore = "needs Spark: see tests/engines/install"]
fn files_that_spark_reads_give_the_same_tables() {
    let remote = spark();
    let reads = |name: &str| ["source", "typing", "overrides", "parquet"].iter().any(|file| name.starts_with(file));
    hold_on("spark-reading", &of_no_database(reads), |desk, words, lines| {
        let Some(arguments) = shown(desk, words) else { return check(desk, words, lines, &[]) };
        let here = desk.call(&[&["show"], &arguments[..], &["--json"]].concat());
        let mut flow: Json = serde_json::from_str(&desk.read(arguments[0])).unwrap();
        for node in flow["nodes"].as_array_mut().unwrap().iter_mut().filter(|node| node["type"] == "source") {
            node["config"]["path"] =
                format!("file://{}", desk.path(node["config"]["path"].as_str().unwrap_or_default()).display()).into();
        }
        desk.write(".one.json", flow.to_string());
        let there = desk.call(&[&["show", ".one.json"], &arguments[1..], &["--json", "--remote", &remote]].concat());
        tidy(desk);
        let rows = |out: &str| serde_json::from_str(out).map(|shown: Json| render(&shown));
        match (rows(&here.out), rows(&there.out)) {
            (Ok(here), Ok(there)) => same(&here, &there),
            (Ok(_), Err(_)) if is_refusal(&there.err) => Err(format!("{REFUSED}: {}", there.err)),
            (Err(_), Err(_)) if !there.err.contains("spark.failed") => Ok(()),
            _ => Err(format!("here:\n{}{}there:\n{}{}", here.out, here.err, there.out, there.err)),
        }
    });
}
