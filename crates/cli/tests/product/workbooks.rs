//! What writing leaves of a workbook, beyond the values that a Source reads.

use std::fs::{self, File};
use std::io::{Write, read_to_string};
use std::time::{Duration, Instant};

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
    for (config, name) in [(json!({"sheet": "Ledger"}), "Ledger"), (json!({}), "Sheet1")] {
        let desk = writing_to("ledger.xlsx", "day,other,card\n2026-03-04,x,5\n", config);
        let before = part(&desk, SHEET);
        desk.ok(&["run", "flow.json"]);
        let after = part(&desk, SHEET);
        for start in ["<sheetProtection", "<pageSetup", "<tabColor"] {
            assert_eq!(between(&after, start, ">"), between(&before, start, ">"));
        }
        assert_eq!(after.matches(r#"hidden="1""#).count(), 1);
        assert!(between(&after, r#"<col min="3""#, ">").contains(r#"hidden="1""#));
        assert!(part(&desk, "xl/workbook.xml").contains(&format!(">{name}!$C:$C<")));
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

/// The paths and content of all the parts.
fn everything(desk: &Desk) -> String {
    let mut archive = archive(desk);
    let whole = |index| {
        let file = archive.by_index(index).unwrap();
        let path = file.name().unwrap().into_owned();
        path + &read_to_string(file).unwrap()
    };
    (0..self::archive(desk).len()).map(whole).collect()
}

#[test]
fn text_that_is_deleted_or_replaced_leaves_the_file() {
    for mode in ["sync", "replace"] {
        let config = json!({"sheet": "R&D's staff", "mode": mode, "key": ["id"]});
        let desk = writing_to("staff_and_notes.xlsx", "id,name\n2,b\n", config);
        desk.ok(&["run", "flow.json"]);
        let all = everything(&desk);
        assert!(!all.contains("Secret") && all.contains("Stays"), "after {mode}");
        assert_eq!(part(&desk, "xl/sharedStrings.xml").matches("<si>").count(), 6);
        assert!(part(&desk, "xl/sharedStrings.xml").contains("Shared"));
        assert_eq!(desk.ok(&["show", "o.xlsx", "--format", "csv"]), "id,name\n2,b\n");
    }
}

#[test]
fn a_replaced_sheet_leaves_behind_no_comments_print_area_or_filter() {
    let desk = writing_to("staff.xlsx", "id\n1\n", json!({}));
    desk.ok(&["run", "flow.json"]);
    let all = everything(&desk);
    for gone in ["Secret", "comments1", "vmlDrawing1", "_xlnm"] {
        assert!(!all.contains(gone), "{gone}");
    }
    assert!(all.contains(">Sheet1!$B:$B<"));
}

#[test]
fn added_rows_and_columns_are_shown_filtered_and_printed() {
    let desk = writing_to("staff_and_notes.xlsx", "id,name,more\n4,d,x\n", json!({"mode": "append"}));
    desk.ok(&["run", "flow.json"]);
    let (sheet, book) = (part(&desk, SHEET), part(&desk, "xl/workbook.xml"));
    assert!(sheet.contains(r#"<autoFilter ref="A1:C5""#));
    assert_eq!(book.matches("staff'!$A$1:$C$5<").count(), 2);
    assert!(book.contains("Notes!$A$1:$B$4<"));
    let is_hidden = |tag: &str| tag.contains(r#"hidden="1""#);
    assert_eq!([5, 6].map(|row| is_hidden(between(&sheet, &format!(r#"<row r="{row}""#), ">"))), [false, true]);
    let column = |span| between(&sheet, "<cols>", "</cols>").split('<').find(|tag| tag.contains(span)).unwrap();
    assert_eq!([r#"min="3" max="3""#, r#"min="4" max="16384""#].map(column).map(is_hidden), [false, true]);
}

#[test]
fn a_padded_column_takes_a_code_as_a_number_and_shows_a_fraction() {
    let desk = writing_to("codes.xlsx", "sku,n\n00003,2.5\n00004,7\n", json!({"mode": "append"}));
    desk.ok(&["run", "flow.json"]);
    let sheet = part(&desk, SHEET);
    assert_eq!(cell(&sheet, "A4"), cell(&sheet, "A2").replace("2494", "3"));
    assert_eq!(cell(&sheet, "B5"), cell(&sheet, "B2").replace(">1<", ">7<"));
    assert_ne!(cell(&sheet, "B4"), cell(&sheet, "B2").replace(">1<", ">2.5<"));
    assert!(part(&desk, "xl/styles.xml").contains(r#"formatCode="0.0""#));
}

#[test]
fn a_sheet_of_many_columns_is_soon_added_to() {
    let line = |cell: fn(u32) -> String| Vec::from_iter((0..1500).map(cell)).join(",");
    let rows = format!("{}\n{}\n", line(|n| format!("c{n}")), line(|n| 10u64.pow(10 + n % 3).to_string()));
    let mut desk = Desk::new();
    desk.write("a.csv", rows);
    desk.node("save", "output", &["a"], json!({"path": "o.xlsx", "mode": "append"}));
    let [writing, adding] = [(); 2].map(|()| {
        let started = Instant::now();
        desk.ok(&["run", "flow.json"]);
        started.elapsed()
    });
    assert!(adding < writing * 10 + Duration::from_secs(10), "{adding:?} against {writing:?}");
}
