//! Servers whose administrator has set limits, rights or a locale.

use serde_json::{Value as Json, json};

use super::run_with_setting;
use crate::desk::Desk;
use crate::scratch_database::on_servers;

/// With the rows of `csv` going to the table `t`.
fn writing(desk: &mut Desk, csv: &str, mut settings: Json) {
    desk.write("a.csv", csv);
    (settings["connection"], settings["table"]) = (json!("db"), json!("t"));
    desk.node("o", "database_output", &["a"], settings);
}

#[track_caller]
fn fails(desk: &Desk, words: &str) {
    let called = desk.call(&["run", "flow.json"]);
    assert!(called.status == Some(1) && called.err.replace("\n ", " ").contains(words), "{called:?}");
}

fn read(desk: &mut Desk, query: &str) -> String {
    desk.node("back", "database_source", &[], json!({"connection": "db", "query": query}));
    desk.ok(&["show", "flow.json", "back", "--format", "csv"])
}

on_servers!(replace_spares_a_table_that_the_user_cannot_see: on_mariadb, on_mysql);
fn replace_spares_a_table_that_the_user_cannot_see(kind: &str) {
    for columns in ["id int PRIMARY KEY, mail text", "id int AUTO_INCREMENT PRIMARY KEY, mail varchar(9) UNIQUE"] {
        let mut desk = Desk::with_database(kind);
        desk.database().ask(&format!("CREATE TABLE t ({columns}); INSERT INTO t VALUES (7, 'a')")).unwrap();
        writing(&mut desk, "id,mail\n1,b\n", json!({}));
        desk.ok(&["run", "flow.json"]);
        // It has the same name, in another database.
        desk.database().administer(
            "CREATE DATABASE $me_2; CREATE TABLE $me_2.t (id int PRIMARY KEY, FOREIGN KEY (id) REFERENCES $me.t (id) ON DELETE CASCADE);
             INSERT INTO $me_2.t VALUES (1)",
        );
        for settings in [json!({"recreate": true}), json!({})] {
            writing(&mut desk, "id,mail\n2,c\n", settings);
            fails(&desk, "cannot see");
        }
        desk.database().administer("GRANT REFERENCES ON *.* TO $me");
        fails(&desk, "_2.t\" too");
        assert_eq!(desk.database().administer("SELECT * FROM $me_2.t; SELECT * FROM t"), "1\n1|b\n");
    }
}

on_servers!(a_hidden_foreign_key_is_never_passed_over: on_mariadb, on_mysql);
fn a_hidden_foreign_key_is_never_passed_over(kind: &str) {
    let with_hidden_child = |columns: &str, rule: &str| {
        let desk = Desk::with_database(kind);
        desk.database().administer(&format!(
            "CREATE TABLE t ({columns}); INSERT INTO t (id) VALUES (1), (2); CREATE DATABASE $me_2;
             CREATE TABLE $me_2.child (n int PRIMARY KEY, id int, FOREIGN KEY (id) REFERENCES $me.t (id) ON DELETE {rule});
             INSERT INTO $me_2.child VALUES (1, 1)"
        ));
        desk
    };
    // MySQL lets a foreign key refer only to a unique one.
    let plain = if kind == "mysql" { "id int UNIQUE" } else { "id int, KEY (id)" };
    let tree = "id int PRIMARY KEY, boss int, FOREIGN KEY (boss) REFERENCES t (id) ON DELETE CASCADE";
    for (columns, rule) in [(plain, "RESTRICT"), (plain, "SET NULL"), (tree, "CASCADE")] {
        let mut desk = with_hidden_child(columns, rule);
        for recreate in [true, false] {
            writing(&mut desk, "id\n2\n", json!({"recreate": recreate}));
            let is_left_to_server = (kind, rule, recreate) == ("mariadb", "RESTRICT", false);
            fails(&desk, if is_left_to_server { "database.refused" } else { "cannot see" });
        }
        assert_eq!(desk.database().administer("SELECT id FROM t JOIN $me_2.child USING (id)"), "1\n");
    }

    let mut desk = with_hidden_child(tree, "CASCADE");
    writing(&mut desk, "id\n2\n", json!({"mode": "sync", "key": ["id"]}));
    let notices = desk.json(&["run", "flow.json"])["notices"].to_string();
    assert!(notices.contains("Any rows of tables that this user cannot see"), "{notices}");
}

on_servers!(an_ordinary_user_replaces_ordinary_tables: on_mariadb, on_mysql);
fn an_ordinary_user_replaces_ordinary_tables(kind: &str) {
    for (columns, beside) in [
        ("mail varchar(9) UNIQUE", "DO 1"),
        ("CHECK (id >= 0), UNIQUE (n), UNIQUE (id, n)", "DO 1"),
        ("boss int, FOREIGN KEY (boss) REFERENCES t (id)", "DO 1"),
        ("boss int, FOREIGN KEY (boss) REFERENCES t (id) ON DELETE CASCADE", "DO 1"),
        ("other int, FOREIGN KEY (other) REFERENCES other (id)", "DO 1"),
        ("KEY (n)", "ALTER TABLE other ADD FOREIGN KEY (id) REFERENCES t (id)"),
        (
            "KEY (n)",
            "ALTER TABLE t PARTITION BY KEY (id); CREATE TRIGGER audit AFTER DELETE ON t FOR EACH ROW DELETE FROM other",
        ),
        ("KEY (n)", "CREATE TRIGGER audit AFTER DELETE ON t FOR EACH ROW INSERT INTO other VALUES (old.id)"),
    ] {
        let mut desk = Desk::with_database(kind);
        let tables =
            format!("CREATE TABLE other (id int PRIMARY KEY); CREATE TABLE t (id int PRIMARY KEY, n int, {columns})");
        desk.database().ask(&format!("{tables}; INSERT INTO t (id, n) VALUES (0, 1), (2, 2); {beside}")).unwrap();
        for recreate in
            [false, true].into_iter().filter(|recreate| !recreate || !beside.starts_with("ALTER TABLE other"))
        {
            writing(&mut desk, "id,n\n5,6\n", json!({"recreate": recreate}));
            desk.ok(&["run", "flow.json"]);
            assert_eq!(desk.database().ask("SELECT id, n FROM t").unwrap(), "5|6\n", "{columns}; {beside}");
        }
    }
}

on_servers!(a_server_that_demands_primary_keys_is_written_in_every_mode: on_mariadb, on_mysql);
fn a_server_that_demands_primary_keys_is_written_in_every_mode(kind: &str) {
    let setting = if kind == "mysql" { "sql_require_primary_key" } else { "innodb_force_primary_key" };
    let mut desk = Desk::with_database(kind);
    for (csv, settings) in [
        ("id,n\n2,5\n", json!({})),
        ("id,n\n1,6\n", json!({"mode": "append"})),
        ("id,n\n1,7\n3,8\n", json!({"mode": "upsert", "key": ["id"]})),
    ] {
        writing(&mut desk, csv, settings);
        run_with_setting(&desk, setting, "1");
    }
    assert_eq!(read(&mut desk, "SELECT * FROM t"), "id,n\n2,5\n1,7\n3,8\n");
}

on_servers!(a_limit_on_selected_rows_cuts_nothing_off: on_mariadb, on_mysql);
fn a_limit_on_selected_rows_cuts_nothing_off(kind: &str) {
    let mut desk = Desk::with_database(kind);
    desk.database().ask("CREATE TABLE t (id int PRIMARY KEY); INSERT INTO t VALUES (1), (2), (3)").unwrap();
    desk.node("a", "database_source", &[], json!({"connection": "db", "table": "t"}));
    desk.node("o", "output", &["a"], json!({"path": "o.csv"}));
    run_with_setting(&desk, "sql_select_limit", "2");
    assert_eq!(desk.read("o.csv"), "id\n1\n2\n3\n");
}

on_servers!(a_new_table_takes_250_text_columns: on_postgres, on_mariadb, on_mysql);
fn a_new_table_takes_250_text_columns(kind: &str) {
    let mut desk = Desk::with_database(kind);
    let line = |word: &str| Vec::from_iter((0..250).map(|place| format!("{word}{place}"))).join(",") + "\n";
    let csv = line("c") + &line("short ") + &line(&"very long ".repeat(30));
    writing(&mut desk, &csv, json!({}));
    if kind == "mysql" {
        fails(&desk, "SESSION_VARIABLES_ADMIN");
        desk.database().administer("GRANT SESSION_VARIABLES_ADMIN ON *.* TO $me");
    }
    desk.ok(&["run", "flow.json"]);
    writing(&mut desk, &csv, json!({"mode": "upsert", "key": ["c0"]}));
    desk.ok(&["run", "flow.json"]);
    assert!(read(&mut desk, "SELECT * FROM t ORDER BY c0") == csv);
}

on_servers!(a_sequence_that_the_user_may_not_move_is_named: on_postgres);
fn a_sequence_that_the_user_may_not_move_is_named(kind: &str) {
    let mut desk = Desk::with_database(kind);
    desk.database().administer("CREATE TABLE $me.t (id serial); GRANT ALL ON $me.t TO $me");
    writing(&mut desk, "id\n5\n", json!({}));
    assert_eq!(desk.json(&["run", "flow.json"])["notices"][0]["code"], "output.sequence");
}

#[test]
#[ignore = "needs PostgreSQL and the locales package"]
fn money_keeps_its_value_in_other_locales() {
    let mut desk = Desk::with_database("postgres");
    desk.database().ask("CREATE TABLE t (m money); ALTER ROLE current_user SET lc_monetary = 'de_DE.UTF-8'").unwrap();
    writing(&mut desk, "m\n12.50\n-1234.05\n7\n", json!({}));
    desk.ok(&["run", "flow.json"]);
    assert_eq!(desk.database().ask("SELECT m::numeric FROM t").unwrap(), "12.50\n-1234.05\n7.00\n");
    desk.flow["parameters"] = json!({"price": "12.50"});
    assert_eq!(read(&mut desk, "SELECT m FROM t WHERE m = ${price}"), "m\n12.50\n");

    desk.database().ask("ALTER ROLE current_user SET lc_monetary = 'ja_JP.UTF-8'").unwrap();
    fails(&desk, "\"12.50\" would not stay");
}

on_servers!(a_long_number_in_json_is_kept_or_refused: on_mariadb, on_mysql);
fn a_long_number_in_json_is_kept_or_refused(kind: &str) {
    let (mut desk, csv) = (Desk::with_database(kind), "doc\n[0.12345678901234567890123]\n");
    desk.database().ask("CREATE TABLE t (doc json)").unwrap();
    writing(&mut desk, csv, json!({}));
    // MariaDB keeps JSON as text.
    if kind == "mysql" {
        return fails(&desk, "would become \"[0.12345678901234568]\"");
    }
    desk.ok(&["run", "flow.json"]);
    assert_eq!(read(&mut desk, "SELECT * FROM t"), csv);
}
