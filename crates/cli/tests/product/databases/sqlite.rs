//! SQLite files that have triggers, or no room.

use rusqlite::Connection;
use serde_json::json;

use crate::desk::Desk;

fn with_tables(sql: &str) -> Desk {
    let desk = Desk::new();
    Connection::open(desk.path("o.db")).unwrap().execute_batch(sql).unwrap();
    desk
}

fn writing(desk: &mut Desk, csv: &str, mode: &str) {
    desk.write("a.csv", csv);
    let key = if ["upsert", "sync"].contains(&mode) { json!(["id"]) } else { json!([]) };
    desk.node("o", "output", &["a"], json!({"path": "o.db", "table": "t", "mode": mode, "key": key}));
}

#[track_caller]
fn fails_and_changes_nothing(desk: &Desk, words: &str) {
    let (before, called) = (std::fs::read(desk.path("o.db")).unwrap(), desk.call(&["run", "flow.json"]));
    assert!(called.status == Some(1) && called.err.contains(words), "{called:?}");
    assert!(std::fs::read(desk.path("o.db")).unwrap() == before);
}

#[test]
fn sync_moves_a_row_before_its_old_parent_takes_it_along() {
    let mut desk = with_tables(
        "CREATE TABLE t (id int PRIMARY KEY, boss int REFERENCES t ON DELETE CASCADE, salary int);
         CREATE TRIGGER follow AFTER DELETE ON t BEGIN DELETE FROM t WHERE boss = old.id; END;
         INSERT INTO t VALUES (1, NULL, 10), (2, NULL, 20), (3, 1, 30)",
    );
    writing(&mut desk, "id,boss\n2,\n3,1\n", "sync");
    fails_and_changes_nothing(&desk, "would also delete 1 row");
    writing(&mut desk, "id,boss\n2,\n3,2\n", "sync");
    desk.ok(&["run", "flow.json"]);
    assert_eq!(desk.ok(&["show", "o.db", "--format", "csv"]), "id,boss,salary\n2,,20\n3,2,30\n");
}

#[test]
fn rows_that_a_trigger_skips_fail_the_run() {
    for (event, modes) in [
        ("INSERT", &["replace", "append", "upsert"][..]),
        ("UPDATE", &["upsert", "sync"]),
        ("DELETE", &["replace", "sync"]),
    ] {
        let mut desk = with_tables(&format!(
            "CREATE TABLE t (id int, n int); INSERT INTO t VALUES (1, 1), (2, 2);
             CREATE TRIGGER skip BEFORE {event} ON t BEGIN SELECT raise(IGNORE); END"
        ));
        for mode in modes {
            writing(&mut desk, "id,n\n2,5\n3,3\n", mode);
            fails_and_changes_nothing(&desk, "output.rows_skipped");
        }
    }
}

#[test]
fn keys_repeat_as_the_table_compares_them() {
    let mut desk = with_tables("CREATE TABLE t (id text COLLATE NOCASE, n int); INSERT INTO t VALUES ('ada', 1)");
    writing(&mut desk, "id,n\nAda,2\nADA,3\n", "upsert");
    fails_and_changes_nothing(&desk, "output.repeated_key");
}

#[test]
fn replace_does_not_take_away_a_key_that_another_table_refers_to() {
    let mut desk = with_tables(
        "CREATE TABLE t (id int PRIMARY KEY); CREATE TABLE child (id int REFERENCES t (id));
         INSERT INTO t VALUES (1); INSERT INTO child VALUES (1)",
    );
    writing(&mut desk, "id,more\n2,x\n", "replace");
    fails_and_changes_nothing(&desk, "\"child\" refers to");
}

/// A limit on the size of files stands in for the disk.
#[cfg(unix)]
#[test]
fn a_full_disk_leaves_the_file_as_it_was_and_no_journal() {
    let rows =
        "WITH RECURSIVE n (id) AS (SELECT 1 UNION ALL SELECT id + 1 FROM n WHERE id < 35000) SELECT id, 'old' FROM n";
    for mode in ["replace", "append"] {
        let mut desk = with_tables(&format!("CREATE TABLE t (id int, note text); INSERT INTO t {rows}"));
        writing(&mut desk, &super::numbered(20_000), mode);
        let wide = json!({"columns": [{"name": "note", "expression": "repeat(note, 30)"}]});
        desk.node("f", "formula", &["a"], wide);
        desk.node("o", "output", &["f"], json!({"path": "o.db", "table": "t", "mode": mode}));
        let (before, run) = (std::fs::read(desk.path("o.db")).unwrap(), desk.command(&["run", "flow.json"]));
        let mut limited = std::process::Command::new("bash");
        limited
            .args(["-c", r#"trap '' XFSZ; ulimit -f 4000; exec "$@""#, "-"])
            .arg(run.get_program())
            .args(run.get_args());
        limited.current_dir(desk.path("")).envs(run.get_envs().filter_map(|(name, value)| Some((name, value?))));
        let said = String::from_utf8(limited.output().unwrap().stderr).unwrap();
        assert!(said.contains("output.sqlite") && said.contains("Nothing was changed"), "{said}");
        assert_eq!(desk.files(), ["a.csv", "flow.json", "o.db"]);
        assert!(std::fs::read(desk.path("o.db")).unwrap() == before, "{mode}");
    }
}
