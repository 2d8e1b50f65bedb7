//! Inputs that span many pieces and batches, so that work really is split between threads.

use std::collections::HashSet;
use std::fmt::Write;
use std::process::Stdio;

use serde_json::json;

use crate::desk::{Desk, eventually};

#[test]
fn one_file_with_line_breaks_in_its_cells_is_read_whole_on_any_number_of_threads() {
    let mut text = "id,note,size\n".to_owned();
    for id in 0..60_000 {
        // Cells that look like rows, and quotes next to every kind of boundary.
        let note = [
            format!("\"{id},fake\n{id},\"\"row\"\",1\n\""),
            "\"\"\"\"".into(),
            "\",\n,\"".into(),
            format!("plain {id}"),
            "\"a\r\nb\"".into(),
        ];
        writeln!(text, "{id},{},{}.5", note[id % 5], id % 7).unwrap();
    }
    let mut desk = Desk::new();
    desk.write("a.csv", &text);
    desk.node("save", "output", &["a"], json!({"path": "b.csv"}));
    for threads in ["1", "5"] {
        desk.ok(&["run", "flow.json", "--no-cache", "--threads", threads]);
        assert!(desk.read("b.csv") == text, "differs with {threads} threads");
    }
    desk.write("a.csv", text.clone() + "1,2,3,4\n");
    assert!(desk.call(&["run", "flow.json"]).err.contains(&format!("line {} has 4 cells", text.lines().count() + 1)));
}

#[test]
fn unique_and_join_keep_their_order_on_any_number_of_threads() {
    let key = |row: u64| row * 7919 % 50_021;
    let mut desk = Desk::new();
    desk.write(
        "l.csv",
        (0..120_000).fold("k,row\n".to_owned(), |text, row| text + &format!("key{},{row}\n", key(row))),
    );
    desk.write(
        "r.csv",
        (0..90_000).fold("k,copy\n".to_owned(), |text, row| text + &format!("key{},{row}\n", 20_000 + row % 45_000)),
    );
    desk.node("once", "unique", &["l"], json!({"columns": ["k"]}));
    desk.node("j", "join", &["once", "r"], json!({"on": [{"left": "k", "right": "k"}], "kind": "full"}));
    desk.node("save", "output", &["j"], json!({"path": "out.csv"}));

    let (mut expected, mut seen) = ("k,row,copy\n".to_owned(), HashSet::new());
    for (row, k) in (0..120_000).map(|row| (row, key(row))).filter(|(_, k)| seen.insert(*k)) {
        match k.checked_sub(20_000) {
            Some(copy) => writeln!(expected, "key{k},{row},{copy}\nkey{k},{row},{}", copy + 45_000).unwrap(),
            None => writeln!(expected, "key{k},{row},").unwrap(),
        }
    }
    for (copy, k) in (0..90_000).map(|row| (row, 20_000 + row % 45_000)).filter(|(_, k)| !seen.contains(k)) {
        writeln!(expected, "key{k},,{copy}").unwrap();
    }
    for threads in ["1", "5"] {
        desk.ok(&["run", "flow.json", "--no-cache", "--threads", threads]);
        assert!(desk.read("out.csv") == expected, "the run differs with {threads} threads");
        assert!(
            desk.ok(&["show", "flow.json", "j", "--format", "csv", "--no-cache", "--threads", threads]) == expected,
            "show differs"
        );
    }
}

/// A run that would take minutes: every row of a file is joined to every other.
pub fn endless() -> Desk {
    let mut desk = Desk::new();
    desk.write("a.csv", "k,t\n".to_owned() + &"1,some text\n".repeat(30_000));
    desk.write("out.csv", "old\n");
    desk.node("j", "join", &["a", "a"], json!({"on": [{"left": "k", "right": "k"}]}));
    desk.node("save", "output", &["j"], json!({"path": "out.csv"}));
    desk
}

pub fn is_writing(desk: &Desk) -> bool {
    desk.files()
        .iter()
        .any(|file| file.ends_with(".rowloom-tmp") && desk.path(file).metadata().is_ok_and(|file| file.len() > 100))
}

#[test]
fn a_killed_run_leaves_the_old_output() {
    let desk = endless();
    let mut run = desk.command(&["run", "flow.json"]).spawn().unwrap();
    eventually("the run is writing", || is_writing(&desk));
    run.kill().and_then(|()| run.wait()).unwrap();
    assert_eq!(desk.read("out.csv"), "old\n");
}

#[cfg(unix)]
#[test]
fn an_interrupted_run_clears_up_after_itself() {
    let desk = endless();
    let mut run = desk.command(&["run", "flow.json"]).stderr(Stdio::null()).spawn().unwrap();
    eventually("the run is writing", || is_writing(&desk));
    assert!(
        std::process::Command::new("sh").args(["-c", &format!("kill -INT {}", run.id())]).status().unwrap().success()
    );
    assert_eq!(run.wait().unwrap().code(), Some(1));
    assert_eq!(desk.files(), ["a.csv", "flow.json", "out.csv"]);
    assert_eq!(desk.read("out.csv"), "old\n");
}
