//! Total rows, which would double every sum if they were read as data.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::LazyLock;

use aho_corasick::AhoCorasick;
use rowloom_plan::cell::total::{ENDINGS, Label, OTHER_WORDS, STEMS, label_of};
use rowloom_plan::cell::{DecimalMark, number, temporal};
use rowloom_plan::{Action, Fix, Notice, counted, phrase, quoted};

const MOST_FOOTER_LINES: usize = 20;
/// Among more rows than this, one with no label is looked at only at the end, and only if it has a column's greatest number.
/// Tables of numbers with gaps are full of such rows.
const SHORT_TABLE: usize = 1000;
/// Subtotals within subtotals, and last the whole table.
const LEVELS: usize = 5;
/// Adding as floats is off by less than this share of the numbers' size.
const TOLERANCE: f64 = 1e-12;

/// Some of a table's rows. A blank cell is empty text.
pub trait Rows {
    fn count(&self) -> usize;
    fn width(&self) -> usize;
    fn cell(&self, row: usize, column: usize) -> &str;

    /// In order, the rows that have one of the [`label_hints`].
    fn hinted(&self) -> impl Iterator<Item = usize>;

    fn labelled(&self) -> impl Iterator<Item = usize> {
        self.hinted().filter(|row| label_of(self.row(*row)).is_some())
    }

    fn row(&self, row: usize) -> impl Iterator<Item = &str> + Clone {
        (0..self.width()).map(move |column| self.cell(row, column))
    }

    /// Whether a row has only numbers, and a blank where the row above has a value.
    fn lacks_only_a_label(&self, row: usize) -> bool {
        let is_gap = |column| self.cell(row, column).is_empty() && (row == 0 || !self.cell(row - 1, column).is_empty());
        let mut filled = self.row(row).filter(|cell| !cell.is_empty()).peekable();
        (0..self.width()).any(is_gap) && filled.peek().is_some() && filled.all(|cell| value_of(cell).is_some())
    }

    /// Whether one of the last rows may be a total with no label.
    fn may_end_in_a_total(&self) -> bool {
        let size = |row, column| value_of(self.cell(row, column)).map(|value| value[0].abs().max(value[1].abs()));
        let stands_out = |row: usize| {
            let is_greatest =
                |column| (row - SHORT_TABLE / 2..row).all(|above| size(above, column) < size(row, column));
            (0..self.width()).any(is_greatest)
        };
        let mut last = (self.count().saturating_sub(4)..self.count()).filter(|row| self.lacks_only_a_label(*row));
        last.any(|row| self.count() <= SHORT_TABLE || stands_out(row))
    }
}

/// The places in some text that may be part of a label. It is far quicker than looking at each cell.
pub fn label_hints(text: &[u8]) -> impl Iterator<Item = usize> {
    static HINTS: LazyLock<AhoCorasick> = LazyLock::new(|| {
        let spellings = |stem: &str| [stem.to_owned(), stem.to_uppercase(), stem[..1].to_uppercase() + &stem[1..]];
        AhoCorasick::builder()
            .match_kind(aho_corasick::MatchKind::LeftmostFirst)
            .build(STEMS.into_iter().flat_map(spellings).chain(OTHER_WORDS.map(String::from)))
            .expect("a few words")
    });
    let ends_like_a_label = |found: &aho_corasick::Match| {
        let rest = &text[found.end()..];
        let ending = &rest[..rest.iter().take(10).take_while(|byte| byte.is_ascii_alphabetic()).count()];
        ENDINGS.iter().any(|known| known.as_bytes().eq_ignore_ascii_case(ending))
    };
    HINTS.find_iter(text).filter(ends_like_a_label).map(|found| found.start())
}

pub fn may_be_label(cell: &str) -> bool {
    label_hints(cell.as_bytes()).next().is_some()
}

/// A cell's number under each decimal mark, or NaN. A column's mark is not settled yet, and its type may be forced later.
fn value_of(cell: &str) -> Option<[f64; 2]> {
    let cell = cell.trim();
    // Most words and dates give themselves away without being parsed.
    let is_word = cell.bytes().any(|byte| byte.is_ascii_alphabetic() && !byte.eq_ignore_ascii_case(&b'e'));
    if cell.is_empty() || is_word || temporal::parse_plain(cell.as_bytes()).is_some() {
        return None;
    } else if let Ok(whole) = cell.parse::<i64>() {
        // A longer one is an id.
        return (cell.len() <= number::FLOAT_DIGITS.into()).then_some([whole as f64; 2]);
    }
    let read = DecimalMark::BOTH.map(|mark| number::parse_forced(cell, mark).map(number::Number::nearest_float));
    read.iter().any(Option::is_some).then(|| read.map(|value| value.unwrap_or(f64::NAN)))
}

/// Under each decimal mark.
#[derive(Clone, Copy, Default)]
struct Sum {
    total: [f64; 2],
    size: [f64; 2],
}

impl Sum {
    fn of(value: [f64; 2]) -> Self {
        let total = value.map(|value| if value.is_nan() { 0.0 } else { value });
        Self { total, size: total.map(f64::abs) }
    }

    fn plus(self, other: Self) -> Self {
        Self {
            total: [0, 1].map(|mark| self.total[mark] + other.total[mark]),
            size: [0, 1].map(|mark| self.size[mark] + other.size[mark]),
        }
    }

    fn is(self, value: [f64; 2]) -> bool {
        (0..2).any(|mark| (self.total[mark] - value[mark]).abs() <= self.size[mark] * TOLERANCE)
    }
}

/// Rows that follow each other. One that may be a total or a footer is a run by itself.
pub struct Run {
    rows: usize,
    /// Of the columns that have numbers.
    sums: Vec<(usize, Sum)>,
    /// The rest is about its last row.
    pub line: u64,
    numbers: Vec<(usize, [f64; 2])>,
    filled: usize,
    has_digits: bool,
    label: Option<(String, Label)>,
    lacks_only_a_label: bool,
}

impl Run {
    fn label(&self) -> Option<Label> {
        self.label.as_ref().map(|(_, label)| *label)
    }
}

/// `line` gives a row's line or place on its sheet.
pub fn runs(rows: &impl Rows, line: impl Fn(usize) -> u64) -> Vec<Run> {
    let labelled = Vec::from_iter(rows.labelled());
    let is_short = rows.count() <= SHORT_TABLE;
    let run = |range: Range<usize>| {
        let last = range.end - 1;
        let sum =
            |column| range.clone().filter_map(|row| value_of(rows.cell(row, column))).map(Sum::of).reduce(Sum::plus);
        Run {
            rows: range.len(),
            sums: (0..rows.width()).filter_map(|column| Some((column, sum(column)?))).collect(),
            line: line(last),
            numbers: rows.row(last).enumerate().filter_map(|(column, cell)| Some((column, value_of(cell)?))).collect(),
            filled: rows.row(last).filter(|cell| !cell.trim().is_empty()).count(),
            has_digits: rows.row(last).any(|cell| cell.contains(|c: char| c.is_ascii_digit())),
            label: label_of(rows.row(last)).map(|(text, label)| (text.trim().to_owned(), label)),
            lacks_only_a_label: rows.lacks_only_a_label(last),
        }
    };
    let stands_alone = |row: &usize| {
        row + MOST_FOOTER_LINES + 1 >= rows.count()
            || labelled.binary_search(row).is_ok()
            || (is_short && rows.lacks_only_a_label(*row))
    };
    let (mut runs, mut start) = (Vec::new(), 0);
    for row in (0..rows.count()).filter(stands_alone) {
        runs.extend((start < row).then(|| run(start..row)));
        runs.push(run(row..row + 1));
        start = row + 1;
    }
    runs
}

/// The rows since the last total of some level.
#[derive(Default)]
struct Group {
    rows: usize,
    sums: BTreeMap<usize, Sum>,
}

#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Fit {
    None,
    /// Some of its numbers are sums, and others are not.
    Partly,
    Wholly,
}

impl Group {
    fn add(&mut self, run: &Run) {
        self.rows += run.rows;
        for (column, sum) in &run.sums {
            let so_far = self.sums.entry(*column).or_default();
            *so_far = so_far.plus(*sum);
        }
    }

    /// A total may repeat a number of the row above as its key, such as a year, or have 0 for a column with no numbers.
    fn fit(&self, row: &Run, above: &Run) -> Fit {
        let is_sum = |(column, value): &(usize, [f64; 2])| self.sums.get(column).is_some_and(|sum| sum.is(*value));
        let is_aside = |(column, value): &(usize, [f64; 2])| {
            above.numbers.iter().any(|(own, key)| own == column && Sum::of(*key).is(*value))
                || (!self.sums.contains_key(column) && value.contains(&0.0))
        };
        match row.numbers.iter().any(is_sum) {
            false => Fit::None,
            true if row.numbers.iter().all(|number| is_sum(number) || is_aside(number)) => Fit::Wholly,
            true => Fit::Partly,
        }
    }
}

/// A labelled row whose numbers are sums.
struct Total {
    place: usize,
    label: Label,
    /// It repeats one row, or its label could be a product's and its numbers are small.
    may_be_chance: bool,
}

/// The runs that are totals, and the places of those that only may be.
fn judged(runs: &[Run], may_skip: impl Fn(usize, Label) -> bool) -> (Vec<Total>, Vec<usize>) {
    let (mut groups, mut totals, mut doubtful) = (<[Group; LEVELS]>::default(), Vec::new(), Vec::new());
    for (place, run) in runs.iter().enumerate() {
        let label = run.label();
        let is_possible =
            |group: &Group| label.is_some() || (run.lacks_only_a_label && !may_add_up_by_chance(runs, place, group));
        let fit =
            |group: &Group| if place > 0 && is_possible(group) { group.fit(run, &runs[place - 1]) } else { Fit::None };
        let fits = groups.each_ref().map(fit);
        let level = fits.iter().position(|fit| *fit == Fit::Wholly);
        if let Some(level) = level.filter(|_| label.is_none_or(|label| may_skip(place, label))) {
            let is_small = |(_, value): &(usize, [f64; 2])| value[0].abs() < 100.0 && value[0].fract() == 0.0;
            let is_product = label == Some(Label::Qualified) && run.numbers.iter().all(is_small);
            match label {
                Some(label) => {
                    totals.push(Total { place, label, may_be_chance: groups[level].rows == 1 || is_product })
                }
                None => doubtful.push(place),
            }
            groups[..=level.min(LEVELS - 2)].fill_with(Group::default);
            continue;
        }
        let is_doubtful = match label {
            Some(Label::Bare) => run.has_digits || (place > 0 && run.filled == 1),
            Some(Label::Qualified) => fits.iter().any(|fit| *fit > Fit::None),
            None => false,
        };
        doubtful.extend(is_doubtful.then_some(place));
        groups.iter_mut().for_each(|group| group.add(run));
    }
    (totals, doubtful)
}

/// Whether rows with such a label are totals in this table. They are names or categories if most are no sums, or if the
/// only one that adds up may do so by chance.
fn is_trusted(label: Label, runs: &[Run], found: &[Total]) -> bool {
    let labelled = runs.iter().filter(|run| run.label() == Some(label) && !run.numbers.is_empty()).count();
    let adding_up = found.iter().filter(|total| total.label == label).count();
    let bear_each_other_out = found.len() > 1 && adding_up == labelled;
    adding_up * 2 >= labelled && (bear_each_other_out || found.iter().any(|total| !total.may_be_chance))
}

/// Two rows often add up to the next, as 1 and 2 do. That counts only at the table's end, and if they are not numbered.
fn may_add_up_by_chance(runs: &[Run], place: usize, group: &Group) -> bool {
    let counts_on = |(column, value): &(usize, [f64; 2])| {
        runs[place - 1].numbers.iter().any(|(own, before)| own == column && before[0] + 1.0 == value[0])
    };
    group.rows < 2
        || (group.rows == 2 && (runs[place].numbers.iter().all(counts_on) || !only_footers_follow(runs, place)))
}

/// Whether all that follows a row is a few lines such as `Page 1 of 1`, with no number under any of its own.
fn only_footers_follow(runs: &[Run], place: usize) -> bool {
    let (total, after) = (&runs[place], &runs[place + 1..]);
    let is_footer = |run: &Run| {
        let is_under_sum = |(column, _): &(usize, _)| total.numbers.iter().any(|(own, _)| own == column);
        run.rows == 1 && run.filled <= 2 && !run.numbers.iter().any(is_under_sum)
    };
    after.len() <= MOST_FOOTER_LINES && after.iter().all(is_footer)
}

/// The lines to skip, and what to say. `runs` are those of the whole table, and `unit` is what a line is called.
pub fn settle(runs: &[Run], unit: &str) -> (Vec<u64>, Vec<Notice>) {
    let (found, _) = judged(runs, |_, _| true);
    let trusted = [Label::Bare, Label::Qualified].map(|label| is_trusted(label, runs, &found));
    let may_skip = |place, label| trusted[label as usize] || (label == Label::Bare && only_footers_follow(runs, place));
    let (totals, mut doubtful) = judged(runs, may_skip);
    let totals = Vec::from_iter(totals.iter().map(|total| total.place));
    let last = totals.last().filter(|last| only_footers_follow(runs, **last));
    let footers = last.map_or(0..0, |last| last + 1..runs.len());
    doubtful.retain(|place| !footers.contains(place));

    let first_of = |places: &[usize]| {
        let Run { label, line, .. } = &runs[*places.first()?];
        let label = label.as_ref().map_or("has no label".into(), |(text, _)| format!("is {}", quoted(text)));
        Some(format!("{} {label}, on {unit} {line}", if places.len() > 1 { "The first" } else { "It" }))
    };
    let keep = |label| [Fix::new(label, Action::TurnOn { settings: vec!["keep_totals".into()] })];
    let skipped = first_of(&totals).map(|first| {
        let footers = if footers.is_empty() {
            String::new()
        } else {
            format!(" and {}", counted(footers.len() as u64, "footer line"))
        };
        let rows = counted(totals.len() as u64, "total row");
        Notice::warning("source.totals", phrase!("Skipped {}{}, since [keep_totals] is off. {}.", rows, footers, first))
            .hint("A total adds up the rows above it, and would count them twice.")
            .fixes(keep("Keep those rows"))
    });
    let kept = first_of(&doubtful).map(|first| {
        let rows = counted(doubtful.len() as u64, "row");
        Notice::warning("source.total_row", format!("Kept {rows} that may be a total. {first}."))
            .hint(phrase!(
                "If it is a total, take it out with a Filter, or its rows count twice. If not, turn on [keep_totals]."
            ))
            .fixes(keep("It is no total"))
    });
    let lines = totals.iter().copied().chain(footers).map(|place| runs[place].line).collect();
    (lines, skipped.into_iter().chain(kept).map(|notice| *notice.setting("keep_totals")).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_quick_search_finds_every_label_and_few_other_words() {
        let labels = "Total,TOTALS,Sub-total,Totale,Totales,Totalt,Eindtotaal,Totaux,Totais,sum,Zwischensumme,Summa,Insgesamt,\
                      Gesamtsumme,Gesamtbetrag,Gesamtergebnis,Nord Ergebnis,Total général,Итого,合計";
        for label in labels.split(',') {
            assert!(may_be_label(label) && label_of([label].into_iter()).is_some(), "{label}");
        }
        assert!(!["Consumer", "Summer", "Totally", "Summit"].into_iter().any(may_be_label));
    }
}
