//! Reading delimited text. Every cell is read as text and then converted, and one that does not fit fails the query.
//!
//! Spark gets the file as lines, because its own CSV reader cannot skip a title, and drops or mends odd rows in silence.

use rowloom_plan::cell::total;
use rowloom_plan::template::{SPACE, trimmed};
use rowloom_plan::{DataType, Dialect, Field, OpId, TextColumn, TextLayout, quoted};

use crate::expr::{conversion, filled, is_filled};
use crate::files::{Files, path_pattern};
use crate::order::{Key, ROW_IN_TASK};
use crate::plain::plain;
use crate::{Columns, Printer, Purpose, Relation, aliased, listed};

/// Ends the message of a query that has met a line whose quotes do not close.
pub const OPEN_QUOTE: &str = "has a quote that is not closed: ";
/// The message of one that has met line breaks in cells, in a file whose lines it cannot tell apart.
pub const LONE_RETURNS: &str = "Its lines end with a carriage return alone, and its cells hold line breaks.";
/// These end the messages of one that has met a row which only Rowloom's own reader can judge.
pub const TOTAL_ROW: &str = "is labelled as a total, and SQL cannot skip those: ";
pub const STRAY_QUOTE: &str = "may have a stray quote, which SQL cannot tell from a real one: ";
const QUOTED: &str = r#""[^"]*+(?:""[^"]*+)*+""#;

impl Printer<'_> {
    pub(crate) fn delimited(&mut self, id: OpId, files: &Files, layout: &TextLayout) -> Relation {
        let (dialect, texts) = (self.dialect, self.cells(id, files, layout));
        let value = |(column, cell): (&TextColumn, &String)| {
            let (dtype, mut is_misfit) = (column.reading.dtype, "#0 IS NOT NULL".to_owned());
            let value = plain(dialect, column).unwrap_or_else(|| {
                is_misfit = is_filled(DataType::Text);
                let value = conversion(dialect, &column.reading.conversion(), DataType::Text).unwrap_or_default();
                let is_code = format!("regexp_matches(#0, '^{SPACE}*(?:[+]|[-−]?0[0-9]|[-−]?[0-9]+[eE][0-9])')");
                if dtype.is_number() { format!("CASE WHEN NOT {is_code} THEN {value} END") } else { value }
            });
            let message =
                format!("A cell of column {} is not {} like the others: ", quoted(&column.name), dtype.name().noun());
            let arguments = [(cell.clone(), DataType::Text), (self.failure(id, &message, Some(cell)), DataType::Empty)];
            let checked = format!(
                "coalesce(\n    {value},\n    CASE WHEN {is_misfit}{} THEN #1 END\n  )",
                dialect.pick("", " AND NOT _is_blank")
            );
            if dtype == DataType::Text { cell.clone() } else { filled(dialect, &checked, &arguments, &[]) }
        };
        let (mut values, mut unnamed) = (Vec::new(), Vec::new());
        for (column, cell) in layout.columns.iter().zip(&texts.columns) {
            if column.is_padding { &mut unnamed } else { &mut values }.push(value((column, cell)));
        }
        let shape = self.shape(id, &texts.order);
        let select = shape.select(values.into_iter().chain(files.folder_values()).chain(texts.keys()));
        let stays_empty = Vec::from_iter(unnamed.iter().map(|value| format!("{value} IS NULL"))).join(" AND ");
        let rest = if unnamed.is_empty() { String::new() } else { format!("\nWHERE {stays_empty}") };
        if dialect == Dialect::Duckdb {
            return self.step(id, "", format!("{select}\nFROM {}{rest}", texts.name), &[&texts], shape);
        }
        let sql = format!("{select}, _is_blank, _is_short\nFROM {}{rest}", texts.name);
        let typed = self.step(id, "typed", sql, &[&texts], shape.clone());
        // Mentioning _is_short keeps its check of the row's width from being left out.
        let select = shape.select([typed.columns.clone(), typed.keys()].concat());
        let sql = format!("{select}\nFROM {}\nWHERE NOT _is_blank AND _is_short IS NOT NULL", typed.name);
        self.unfiltered.insert(id, typed.clone());
        self.step(id, "", sql, &[&typed], shape)
    }

    /// For a scan of delimited text: its rows and its blank lines, with `_is_blank` and `_is_short`.
    pub fn unfiltered(&self, id: OpId) -> Option<&Relation> {
        self.unfiltered.get(&id)
    }

    /// Every cell as text.
    pub(crate) fn cells(&mut self, id: OpId, files: &Files, layout: &TextLayout) -> Relation {
        let fields = Vec::from_iter(layout.columns.iter().map(|column| Field::new(&column.name, DataType::Text)));
        let shape = Columns {
            names: self.column_names(&fields),
            order: vec![files.key(self.dialect.pick(Key::ROW, Key::BYTE))],
        };
        let nulls = Vec::from_iter(layout.null_values.iter().map(|null| self.dialect.text(null.trim()))).join(", ");
        let dialect = self.dialect;
        let or_null = |cell: String| match nulls.is_empty() {
            true => format!("nullif({cell}, '')"),
            false => {
                let is_null = filled(dialect, &trimmed("#0"), &[(cell.clone(), DataType::Empty)], &[]);
                format!("CASE WHEN {is_null} NOT IN ({nulls}) THEN nullif({cell}, '') END")
            }
        };
        // A query that is kept may meet the file with its columns in another order.
        let header = layout.header.as_ref().filter(|_| self.purpose == Purpose::Export && files.names.is_empty());
        let (first_line, changed) =
            (layout.lines - u64::from(header.is_some()), self.failure(id, "The file's header has changed.", None));
        let below_header = |is_header: &str, joined: String, otherwise: String| match header {
            Some(cells) => {
                let is_same =
                    format!("replace({joined}, ' ', '') = {}", dialect.text(&cells.join("|").replace(' ', "")));
                format!(
                    "CASE\n  WHEN {is_header} THEN CASE WHEN {is_same} THEN false ELSE {changed} END\n  ELSE {otherwise}\nEND"
                )
            }
            None => otherwise,
        };
        if dialect == Dialect::Duckdb {
            let cells = Vec::from_iter((1..=fields.len()).map(|number| format!("_{number}")));
            let select = shape.select(cells.iter().cloned().map(or_null).chain(["ordinality".into()]));
            let list = format!("list_transform([{}], lambda _v: coalesce(_v, ''))", cells.join(", "));
            let (joined, mut is_row) = (format!("array_to_string({list}, '|')"), has_content(&cells));
            if layout.refuses_totals {
                is_row = format!("CASE {} ELSE {is_row} END", self.refusing_totals(id, &list, &joined));
            }
            let wanted = below_header("ordinality = 1", joined, is_row);
            let sql =
                format!("{select}\nFROM {} WITH ORDINALITY\nWHERE {wanted}", read_csv(&files.root, layout, first_line));
            return self.step(id, "cells", sql, &[], shape);
        }
        let split = self.split_lines(id, files, layout, first_line);
        let cell = |place| or_null(format!("get(_cells, {place})"));
        let width = fields.len();
        let padded = format!(" OR cardinality(_cells) = {} AND trim(get(_cells, {width})) = ''", width + 1);
        // Spark gives a step a method of its own only if it names each input twice, and Java is slow on long methods.
        let line = if self.purpose == Purpose::Run { "if(_order < 0, trim(_line), _line)" } else { "_line" };
        let too_wide = self.failure(id, &format!("A row has more than {width} cells: "), Some(line));
        let mut refusals = String::new();
        if layout.refuses_totals {
            refusals += &self.refusing_totals(id, "_cells", line);
        }
        if layout.refuses_stray_quotes && layout.has_breaks && width > 1 {
            let separator = dialect.text(&format!(r"\x{:02x}", layout.delimiter));
            let like_rows =
                format!(r"filter(split(_line, '\\n'), _v -> cardinality(split(_v, {separator})) = {width})");
            let failure = self.failure(id, &format!("A row {STRAY_QUOTE}"), Some(line));
            refusals += &format!(r" WHEN contains(_line, '\n') AND cardinality({like_rows}) > 1 THEN {failure}");
        }
        let is_short = format!(
            "CASE WHEN _is_blank THEN false {refusals} WHEN cardinality(_cells) <= {width}{} THEN cardinality(_cells) < {width} ELSE {too_wide} END",
            if layout.trailing_separator { &padded } else { "" }
        );
        let wanted = below_header(&format!("_order = {first_line}"), "array_join(_cells, '|')".into(), "true".into());
        let wanted = header.map(|_| format!("\nWHERE {wanted}")).unwrap_or_default();
        let select = shape.select((0..width).map(cell).chain(["_order".into()]));
        let sql = format!("{select},\n  _is_blank, {is_short} AS _is_short\nFROM {}{wanted}", split.name);
        self.step(id, "cells", sql, &[&split], shape)
    }

    /// The branch of a `CASE` that fails on what [`total::label_of`] takes for a label. Looking for the labels' stems in
    /// the `line` first spares most rows the patterns.
    fn refusing_totals(&self, id: OpId, cells: &str, line: &str) -> String {
        let stems = total::STEMS.map(|stem| format!("contains(lower(#1), '{stem}')")).join(" OR ");
        let is_wide = self.dialect.pick("strlen(#1) > length(#1)", "octet_length(#1) > length(#1)");
        let [bare, qualified] = total::patterns();
        let any = |test: &str| format!("array_length(list_filter(#0, lambda _v: {test})) > 0");
        let [any_bare, any_qualified] =
            [&bare, &qualified].map(|pattern| any(&format!("regexp_matches(_v, '{pattern}')")));
        let (is_first, has_blank) = (format!("regexp_matches(list_extract(#0, 1), '{qualified}')"), any("_v = ''"));
        let template = format!(
            "WHEN ({stems} OR {is_wide})\n    AND ({any_bare}\n    OR {is_first}\n    OR {has_blank} AND {any_qualified})\n  THEN #2"
        );
        let failure = self.failure(id, &format!("A row {TOTAL_ROW}"), Some(line));
        let line = self.dialect.pick(line, "_line");
        filled(self.dialect, &template, &[cells.into(), line.into(), failure].map(|sql| (sql, DataType::Empty)), &[])
    }

    /// Joins the lines that a quoted cell runs over. One task does so for the whole file.
    fn whole_rows(&mut self, id: OpId, lines: &Relation, header_lines: u64, cell: &str) -> Relation {
        let stays_open = self.dialect.text(&format!(r"^(?:{cell})*+{}\z", &QUOTED[..QUOTED.len() - 1]));
        let failure = self.failure(id, LONE_RETURNS, None);
        // Whether a line ends inside a quote, if it starts outside one and if it starts inside. So it sets that state,
        // keeps it, or turns it over.
        let steps = [
            format!(
                "SELECT *, CAST(regexp_like(_line, {stays_open}) AS INT) AS _outside, CAST(regexp_like('\"' || _line, {stays_open}) AS INT) AS _inside\n\
                 FROM {}\nWHERE CASE WHEN _order >= {header_lines} THEN true WHEN regexp_like(_line, '\\\\r.') THEN {failure} END",
                lines.name
            ),
            "SELECT *, count_if(_outside > _inside) OVER (ORDER BY _order) AS _turns".into(),
            "SELECT *, (coalesce(last(CASE WHEN _outside = _inside THEN _outside + _turns END, true) OVER (ORDER BY _order), 0) + _turns) % 2 AS _open".into(),
            "SELECT *, CASE WHEN lag(_open, 1, 0) OVER (ORDER BY _order) = 0 THEN _order END AS _start".into(),
            "SELECT *, max(_start) OVER (ORDER BY _order) AS _row".into(),
        ];
        let marked = steps.into_iter().reduce(|inner, outer| format!("{outer}\nFROM ({inner})")).unwrap_or_default();
        let whole = r"array_join(transform(array_sort(collect_list(struct(_order, _line))), _v -> _v._line), '\n')";
        let sql = format!(
            "SELECT regexp_replace({whole}, '\\\\r\\\\z', '') AS _line, _row AS _order\nFROM ({marked})\nGROUP BY _row"
        );
        self.step(id, "whole_rows", sql, &[lines], Columns::default())
    }

    /// On Spark: each row's `_line`, and its `_cells`.
    fn split_lines(&mut self, id: OpId, files: &Files, layout: &TextLayout, first_line: u64) -> Relation {
        let (dialect, none) = (self.dialect, Columns::default());
        // Each partition holds one block of the file, and a block has more bytes than lines.
        let position = format!("_metadata.file_block_start + (monotonically_increasing_id() & {ROW_IN_TASK})");
        let ending = if layout.has_breaks { r" WITH ('lineSep' = '\n')" } else { "" };
        let sql = self.select_from(
            id,
            files,
            &(files.table("text") + ending),
            [&["value".into()], &["_line".into()]],
            &position,
        );
        let mut lines = self.step(id, "lines", sql, &[], none.clone());
        let (text, separator) = (|text: &str| dialect.text(text), format!(r"\x{:02x}", layout.delimiter));
        // Text after a closing quote makes the quotes part of the cell, unless it is only spaces.
        let on_one_line = QUOTED.replace(r#"[^"]"#, r#"[^"\r\n]"#);
        let cell = format!(
            r#"({QUOTED} *+(?={separator})|(?:{on_one_line}|[^"\r\n{separator}])[^\r\n{separator}]*+|){separator}"#
        );
        let below_header = format!("WHERE {} >= {first_line}", files.position());
        if layout.has_breaks {
            lines = self.whole_rows(id, &lines, first_line, &cell);
        }
        let ended = format!("_line || {}", text(&char::from(layout.delimiter).to_string()));
        // Java splits by a lone character without a regular expression.
        let by = if layout.delimiter == b'|' {
            r"\|".into()
        } else if b",;\t".contains(&layout.delimiter) {
            char::from(layout.delimiter).into()
        } else {
            separator.clone()
        };
        let is_quoted = format!("startswith(_v, '\"') AND regexp_like(_v, {})", text(&format!(r"^{QUOTED} *\z")));
        let unquoted = format!(
            "CASE WHEN {is_quoted} THEN replace(substring(_v, 2, length(rtrim(_v)) - 2), '\"\"', '\"') ELSE _v END"
        );
        let returns = if layout.has_breaks { r" AND NOT contains(_line, '\r')" } else { "" };
        let is_plain = if layout.has_quotes { format!("NOT contains(_line, '\"'){returns}") } else { "true".into() };
        let cells = [
            format!(
                "WHEN NOT is_valid_utf8(_line) THEN {}",
                self.failure(id, "A line is not UTF-8: ", Some("make_valid_utf8(_line)"))
            ),
            format!("WHEN {is_plain} THEN split(_line, {})", text(&by)),
            format!(
                "WHEN regexp_like({ended}, {})\n      THEN transform(regexp_extract_all({ended}, {}, 1),\n        _v -> {unquoted})",
                text(&format!(r"^(?:{cell})*+\z")),
                text(&cell)
            ),
            format!("ELSE {}", self.failure(id, &format!("A row {OPEN_QUOTE}"), Some("_line"))),
        ];
        let could_be_blank =
            format!("(_line < '!' OR startswith(_line, {}))", text(&char::from(layout.delimiter).to_string()));
        let is_blank = format!(
            "{could_be_blank} AND regexp_like(_line, {}) AS _is_blank",
            text(&format!(r"^[ \t{separator}]*\z"))
        );
        let items = [
            "_line".into(),
            "_order".into(),
            is_blank,
            aliased(format!("CASE\n    {}\n  END", cells.join("\n    ")), "_cells"),
        ];
        let sql = format!("{}\nFROM {}\n{below_header}", listed(items), lines.name);
        self.step(id, "split", sql, &[&lines], none)
    }
}

fn read_csv(path: &str, layout: &TextLayout, skipped: u64) -> String {
    let (text, quote) = (|text: &str| Dialect::Duckdb.text(text), if layout.has_quotes { "\"" } else { "" });
    let columns = Vec::from_iter((1..=layout.columns.len()).map(|number| format!("_{number}: 'VARCHAR'"))).join(", ");
    format!(
        "read_csv({}, delim = {}, skip = {skipped}, header = false, auto_detect = false, hive_partitioning = false,\n  \
         quote = '{quote}', escape = '{quote}', allow_quoted_nulls = false, null_padding = true, parallel = false,\n  columns = {{{columns}}})",
        text(&path_pattern(Dialect::Duckdb, path)),
        text(&char::from(layout.delimiter).to_string()),
    )
}

/// A row with nothing but spaces and separators is a blank line. A quoted empty cell is how a row of nulls is written.
fn has_content(cells: &[String]) -> String {
    format!(r"len(list_filter([{}], lambda _v: NOT regexp_matches(_v, '^[ \t]+$'))) > 0", cells.join(", "))
}
