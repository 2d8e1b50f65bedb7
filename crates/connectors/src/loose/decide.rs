//! The type of a column whose cells are of several kinds.

use chrono::{Datelike, NaiveDate};
use rowloom_plan::cell::{Conventions, DecimalMark, Evidence, Reading, number};
use rowloom_plan::{DataType, Notice, ReadOptions, quoted};

use super::{Kind, LooseColumn};

pub struct Typed {
    pub column: LooseColumn,
    pub reading: Reading,
    pub doubt: Option<Box<Notice>>,
    /// Whether writing the column out again would give the same cells. It is only sure if that is intended.
    pub round_trips: bool,
}

/// A reading, and any doubt about it.
pub type Verdict = (Reading, Option<Box<Notice>>);

pub fn only_dates(name: &str, column: &LooseColumn, (reading, doubt): Verdict) -> Verdict {
    let Some(example) = column.texts().next() else { return (reading, None) };
    match reading.dtype {
        DataType::Date | DataType::Datetime | DataType::Timestamp => (reading, doubt),
        // "12:30" may as well be a score or a ratio.
        DataType::Time if column.texts().all(|text| text.matches(':').count() == 2) => (reading, doubt),
        DataType::Integer | DataType::Decimal { .. } | DataType::Float => {
            let message =
                format!("Column {} is text, because the file holds {} as text.", quoted(name), quoted(example));
            let notice = Notice::info("source.kept_as_text", message).column(name).example(example);
            (Reading::TEXT, Some(notice.hint("If they are numbers, set the column's type.")))
        }
        _ => (Reading::TEXT, doubt.filter(|doubt| doubt.setting.as_deref() != Some("decimal_mark"))),
    }
}

/// The cells for a type override to read. Where it may take a comma for the decimal mark, real numbers are spelled
/// with no mark at all: 1.234 as `1234e-3`.
pub fn as_written(name: &str, mut column: LooseColumn, options: &ReadOptions, conventions: &Conventions) -> Typed {
    let may_use_comma = |mark: &Option<DecimalMark>| {
        [*mark, conventions.mark].contains(&Some(DecimalMark::Comma)) || column.texts().any(|text| text.contains(','))
    };
    if options.number_columns.get(name).is_some_and(may_use_comma) {
        let without_mark = |digits: &str| match number::parse(digits, DecimalMark::Point) {
            Some((number, _)) if digits.contains('.') => format!("{}e{:+}", number.units, -number.scale),
            _ => digits.to_owned(),
        };
        column = column.respelled(Kind::Number, without_mark);
    }
    Typed { column, reading: Reading::TEXT, doubt: None, round_trips: false }
}

/// Text cells are judged by themselves first, so that the number 1.5 never settles what the text `1,234` means.
pub fn decide(name: &str, column: LooseColumn, (texts, doubt): Verdict, for_rewriting: bool) -> Typed {
    let has_spaces_only = column.texts().all(|text| text.trim().is_empty());
    let canonical = |text: &str| texts.read(text).text(texts.dtype).unwrap_or_default().into_owned();
    let keeps_texts = || column.texts().all(|text| !text.trim().is_empty() && canonical(text) == text);
    if column.cells.iter().all(|cell| cell.kind == Kind::Text) {
        let round_trips = !for_rewriting || texts.dtype == DataType::Text || keeps_texts();
        return Typed { column, reading: texts, doubt, round_trips };
    }
    if texts.dtype != DataType::Text || has_spaces_only {
        let round_trips = keeps_texts();
        let respelled = (!round_trips).then(|| column.respelled(Kind::Text, canonical));
        let all = respelled.as_ref().unwrap_or(&column);
        let reading = with_points(&Evidence::of(all.all()));
        if reading.dtype != DataType::Text {
            return Typed { column: respelled.unwrap_or(column), reading, doubt, round_trips };
        }
    }
    let untyped = |text: &&str| Reading::of(&[text]).dtype == DataType::Text;
    let odd_kind = || column.cells.iter().find(|cell| cell.kind != column.cells[0].kind).map(|cell| column.text(cell));
    let example = column.texts().find(untyped).or(column.texts().next()).or_else(odd_kind);
    let doubt = doubt.or_else(|| example.map(|example| Evidence::kept_as_text(name, example)));
    Typed { column, reading: Reading::TEXT, doubt, round_trips: false }
}

/// A spreadsheet that expects the other order turns `03/04/2026` into the wrong date, and leaves `13/04/2026` as text.
/// `texts` is the reading of the text cells.
pub fn swapped_dates(name: &str, column: &LooseColumn, texts: &Reading) -> Option<Box<Notice>> {
    let text = column.texts().find(|text| !text.trim().is_empty()).filter(|_| texts.knows_order())?;
    let can_swap = |text: &&str| {
        NaiveDate::parse_and_remainder(text, "%Y-%m-%d")
            .is_ok_and(|(date, _)| date.day() <= 12 && date.day() != date.month())
    };
    let mut dates = column.cells.iter().filter(|cell| cell.kind == Kind::Other).map(|cell| column.text(cell));
    let date = dates.find(can_swap)?;
    let message = format!(
        "Column {} mixes date cells with text such as {}. The spreadsheet may have swapped day and month in the date cells, such as {}.",
        quoted(name),
        quoted(text),
        quoted(date)
    );
    let hint = "Check them against where they came from, or read the file that was pasted into the sheet.";
    Some(Notice::warning("source.swapped_dates", message).column(name).example(date).hint(hint))
}

/// The reading of cells that are in their text form.
pub fn with_points(evidence: &Evidence) -> Reading {
    evidence.decide("", &Conventions { mark: Some(DecimalMark::Point), ..Conventions::default() }).0
}
