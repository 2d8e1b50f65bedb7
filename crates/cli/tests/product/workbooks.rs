//! What writing leaves of a workbook, beyond the values that a Source reads.

use std::fs::{self, File};
use std::io::{Write, read_to_string};

use serde_json::{Value as Json, json};
use zip::write::SimpleFileOptions;
use zip::{ZipArchive, ZipWriter};

use crate::desk::{Desk, repository};

const SHEET: &str = "xl/worksheets/sheet1.xml";

/// An Output, fed with `rows`, to a copy of a workbook.
fn writing_to(book: &str, rows: &str, mut config: Json) -> Desk {
    let mut desk = Desk::new();
    desk.write("o.xlsx", fs::read(repository().join("tests/cases/files").join(book)).unwrap());
    desk.write("a.csv", rows);
    config["path"] = json!("o.xlsx");
    desk.node("save", "output", &["a"], config);
    desk
}

fn archive(desk: &Desk) -> ZipArchive<File> {
    ZipArchive::new(File::open(desk.path("o.xlsx")).unwrap()).unwrap()
}

fn part(desk: &Desk, path: &str) -> String {
    read_to_string(archive(desk).by_name(path).unwrap()).unwrap()
}

fn between<'a>(xml: &'a str, start: &str, end: &str) -> &'a str {
    let (_, rest) = xml.split_once(start).unwrap_or_else(|| panic!("{start} is not in {xml}"));
    rest.split_once(end).unwrap().0
}

/// Its style, kind and value.
fn cell<'a>(sheet: &'a str, name: &str) -> &'a str {
    between(sheet, &format!(r#"<c r="{name}""#), "</c>")
}

#[test]
fn adding_to_a_sheet_touches_only_the_cells_that_change() {
    // Each mode, and the row in which the old last one ends up.
    for (mode, last) in [("append", 4), ("upsert", 4), ("sync", 3)] {
        let rows = "id,card,amount\n2494,1234567890123456,29.02\n90210,3,7\n1,1,1\n";
        let desk = writing_to("ledger.xlsx", rows, json!({"mode": mode, "key": ["id"]}));
        let before = part(&desk, SHEET);
        desk.ok(&["run", "flow.json"]);
        let after = part(&desk, SHEET);
        for name in ["A1", "A2", "B2", "C2", "D2", "E2"] {
            assert_eq!(cell(&after, name), cell(&before, name), "{name} after {mode}");
        }
        assert_eq!(cell(&after, &format!("D{last}")), cell(&before, "D4"));
        assert!(between(&after, &format!(r#"<row r="{last}""#), ">").contains(r#"ht="30""#));
        for (start, end) in [("<sheetPr", "</sheetPr>"), ("<cols>", "</cols>"), ("</sheetData>", "</worksheet>")] {
            assert_eq!(between(&after, start, end), between(&before, start, end), "after {mode}");
        }
        assert!(part(&desk, "xl/workbook.xml").contains("Ledger!$C:$C"));
        let style = |sheet: &str, name: &str| between(cell(sheet, name), "s=", ">").to_owned();
        assert_eq!(style(&after, &format!("C{}", last + 1)), style(&before, "C2"));
    }
}

#[test]
fn a_replaced_sheet_keeps_its_settings_and_hides_the_same_column() {
    for config in [json!({"sheet": "Ledger"}), json!({})] {
        let desk = writing_to("ledger.xlsx", "day,other,card\n2026-03-04,x,5\n", config);
        let before = part(&desk, SHEET);
        desk.ok(&["run", "flow.json"]);
        let after = part(&desk, SHEET);
        for start in ["<sheetProtection", "<pageSetup", "<tabColor"] {
            assert_eq!(between(&after, start, ">"), between(&before, start, ">"));
        }
        assert_eq!(after.matches(r#"hidden="1""#).count(), 1);
        assert!(between(&after, r#"<col min="3""#, ">").contains(r#"hidden="1""#));
        assert!(part(&desk, "xl/workbook.xml").contains("Ledger!$C:$C"));
        assert!(!part(&desk, "xl/sharedStrings.xml").contains("late"));
        assert_eq!(desk.ok(&["show", "o.xlsx", "--format", "csv"]), "day,other,card\n2026-03-04,x,5\n");
    }
}

#[test]
fn a_pivot_cache_is_emptied_only_by_the_sheet_that_it_reads() {
    for (sheet, is_emptied) in [("Data", true), ("Data 2", false)] {
        let desk = writing_to("analysis.xlsx", "kind,n\nc,3\n", json!({"sheet": sheet, "mode": "append"}));
        desk.ok(&["run", "flow.json"]);
        assert_eq!(part(&desk, "xl/pivotCache/pivotCacheDefinition1.xml").contains(r#"refreshOnLoad="1""#), is_emptied);
        assert_eq!(part(&desk, "xl/pivotCache/records1.xml").contains("<r>"), !is_emptied);
    }
}

#[test]
fn a_sheet_may_have_prefixes_and_leave_its_cells_unnumbered() {
    let sheet = r#"<x:worksheet xmlns:x="http://schemas.openxmlformats.org/spreadsheetml/2006/main"><x:sheetData>
        <x:row><x:c t="inlineStr"><x:is><x:t>id</x:t></x:is></x:c><x:c t="str"><x:v>name</x:v></x:c></x:row>
        <x:row><x:c><x:v>1</x:v></x:c><x:c t="str"><x:v>a</x:v></x:c></x:row>
        <x:row><x:c><x:v>2</x:v></x:c><x:c t="str"><x:v>b &amp; c</x:v></x:c></x:row><x:row/>
        </x:sheetData><x:sheetProtection sheet="1"/></x:worksheet>"#;
    for (mode, rows) in [("sync", "2,b & c\n3,\n"), ("replace", "2\n3\n")] {
        let desk = writing_to("ledger.xlsx", "id\n2\n3\n", json!({"mode": mode, "key": ["id"]}));
        let (mut old, mut new) = (archive(&desk), ZipWriter::new_stream(Vec::new()));
        for index in 0..old.len() {
            let file = old.by_index_raw(index).unwrap();
            if file.name().unwrap() != SHEET {
                new.raw_copy_file(file).unwrap();
            }
        }
        new.start_file(SHEET, SimpleFileOptions::default()).unwrap();
        new.write_all(sheet.as_bytes()).unwrap();
        drop(old);
        desk.write("o.xlsx", new.finish().unwrap().into_inner());
        desk.ok(&["run", "flow.json"]);
        assert_eq!(desk.ok(&["show", "o.xlsx", "--format", "csv"]).split_once('\n').unwrap().1, rows);
        assert!(part(&desk, SHEET).contains("<x:sheetProtection"));
    }
}
