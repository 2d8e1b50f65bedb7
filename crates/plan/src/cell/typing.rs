//! From evidence to a type. Where a column can be read two ways, the rest of the file settles it, or nothing does.

use serde::{Deserialize, Serialize};

use super::evidence::{Evidence, Numbers};
use super::{DateOrder, DecimalMark, number, parse_boolean, temporal};
use crate::{Conversion, DataType, Notice, Phrase, ReadOptions, Value, phrase, quoted};

/// How a column's cells become values.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Reading {
    pub dtype: DataType,
    /// `None` where either gives the same values.
    mark: Option<DecimalMark>,
    order: Option<DateOrder>,
}

impl Reading {
    pub const TEXT: Self = Self::plain(DataType::Text);

    pub const fn plain(dtype: DataType) -> Self {
        Self { dtype, mark: None, order: None }
    }

    /// The reading of a few cells that stand alone, such as a parameter or the values in partition folders' names.
    pub fn of(cells: &[&str]) -> Self {
        Evidence::of(cells.iter().copied()).decide("", &Conventions::default()).0
    }

    /// Whether its dates have shown, or been told, if the day or the month comes first.
    pub fn knows_order(&self) -> bool {
        self.order.is_some()
    }

    /// A conversion that gives the same values for the cells that were part of the evidence.
    pub fn conversion(&self) -> Conversion {
        let usual = Conversion::to(self.dtype);
        Conversion { mark: self.mark.unwrap_or(usual.mark), order: self.order.unwrap_or(usual.order), ..usual }
    }

    /// The value of a cell that was part of the evidence for this reading.
    #[inline]
    pub fn read<'a>(&self, raw: &'a str) -> Value<'a> {
        let cell = raw.trim();
        let number = || number::parse(cell, self.mark.unwrap_or(DecimalMark::Point)).map(|(number, _)| number);
        let value = match self.dtype {
            DataType::Text => (!raw.is_empty()).then(|| Value::Text(raw.into())),
            DataType::Empty => None,
            DataType::Integer => number().and_then(|number| number.integer()).map(Value::Int),
            DataType::Decimal { scale } => number().and_then(|number| number.units_at(scale)).map(Value::Wide),
            DataType::Float => number().map(|number| Value::Float(number.nearest_float())),
            DataType::Boolean => parse_boolean(cell).map(Value::Bool),
            DataType::Time => temporal::parse_time(cell).map(Value::Int),
            DataType::Date | DataType::Datetime | DataType::Timestamp => {
                temporal::parse_moment(cell, self.order.unwrap_or(DateOrder::Dmy))
                    .and_then(|moment| moment.held_as(self.dtype))
                    .map(Value::Int)
            }
        };
        value.unwrap_or(Value::Null)
    }

    /// Whether part of a column, read this way, holds the same values as when read as the `whole` column is.
    pub fn serves(&self, whole: &Self) -> bool {
        let exact_numbers = self.dtype.scale().is_some() && whole.dtype.scale().is_some();
        self.dtype == DataType::Empty
            || (self.dtype == whole.dtype || exact_numbers)
                && self.mark.is_none_or(|mark| Some(mark) == whole.mark)
                && self.order.is_none_or(|order| Some(order) == whole.order)
    }
}

/// How a file writes its numbers and dates, from its settings and from the columns that leave no doubt.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Conventions {
    pub mark: Option<DecimalMark>,
    pub order: Option<DateOrder>,
    pub mark_is_set: bool,
    pub order_is_set: bool,
    /// The byte between the file's cells, if it is a text file.
    pub delimiter: Option<u8>,
}

impl Conventions {
    pub fn settle(options: &ReadOptions, delimiter: Option<u8>, columns: &[Evidence]) -> Self {
        Self {
            mark: options.decimal_mark.or_else(|| unanimous(columns.iter().filter_map(Evidence::only_mark))),
            order: options.date_order.or_else(|| unanimous(columns.iter().filter_map(Evidence::only_order))),
            mark_is_set: options.decimal_mark.is_some(),
            order_is_set: options.date_order.is_some(),
            delimiter,
        }
    }

    /// The mark for a column whose cells all fit both, such as `1.234` or `1,234`.
    fn mark_for(&self, example: &str) -> Option<DecimalMark> {
        match (self.mark, self.delimiter) {
            (mark, _) if self.mark_is_set => mark,
            // Between commas, a cell like "1,5" may be a list, which is too little to change another column a thousandfold.
            (Some(DecimalMark::Comma), Some(b',')) | (None, Some(b';')) => None,
            (mark, _) if example.contains(',') => mark,
            (mark, _) => mark.or(Some(DecimalMark::Point)),
        }
    }
}

fn unanimous<T: PartialEq>(mut votes: impl Iterator<Item = T>) -> Option<T> {
    votes.next().filter(|first| votes.all(|vote| vote == *first))
}

/// The one of two ways that is left.
fn only<T: Copy, U>(ways: [T; 2], possible: [Option<U>; 2]) -> Option<T> {
    match possible {
        [Some(_), None] => Some(ways[0]),
        [None, Some(_)] => Some(ways[1]),
        _ => None,
    }
}

impl Evidence {
    fn number_types(&self) -> [Option<DataType>; 2] {
        self.numbers.map(|numbers| numbers.and_then(Numbers::dtype))
    }

    fn only_mark(&self) -> Option<DecimalMark> {
        only(DecimalMark::BOTH, self.number_types())
    }

    /// Whether it is known which way its cells are read, or that makes no difference.
    pub fn is_one_way(&self) -> bool {
        self.two_way.is_none() || self.only_mark().is_some() || self.only_order().is_some()
    }

    fn only_order(&self) -> Option<DateOrder> {
        only(DateOrder::BOTH, self.moments).filter(|_| self.short_year.is_none())
    }

    /// The likeliest reading of part of a column, before the rest is known.
    pub fn provisional(&self, options: &ReadOptions) -> Reading {
        let mark = options.decimal_mark.or(Some(DecimalMark::Point));
        let likely = Conventions { mark, order: options.date_order.or(Some(DateOrder::Dmy)), ..Conventions::default() };
        self.decide("", &likely).0
    }

    /// The reading of a whole column, with a warning where the user has to settle something.
    pub fn decide(&self, column: &str, file: &Conventions) -> (Reading, Option<Box<Notice>>) {
        if !self.has_values {
            (Reading::plain(if self.has_spaces { DataType::Text } else { DataType::Empty }), None)
        } else if self.boolean {
            (Reading::plain(DataType::Boolean), None)
        } else if self.time {
            (Reading::plain(DataType::Time), None)
        } else if self.number_types().iter().any(Option::is_some) {
            self.decide_number(column, file)
                .map_or_else(|doubt| (Reading::TEXT, Some(doubt)), |reading| (reading, None))
        } else if self.moments.iter().any(Option::is_some) {
            self.decide_moment(column, file).unwrap_or_else(|doubt| (Reading::TEXT, Some(doubt)))
        } else {
            (Reading::TEXT, self.why_text(column))
        }
    }

    fn why_text(&self, column: &str) -> Option<Box<Notice>> {
        if self.numbers.iter().flatten().any(|numbers| numbers.spaced) {
            let message =
                format!("Column {} is text, because digits set apart by spaces may be a phone number.", quoted(column));
            return Some(
                Notice::info("source.kept_as_text", message)
                    .column(column)
                    .hint("If they are numbers, set the column's type."),
            );
        }
        Some(Self::kept_as_text(column, self.spoiler.as_deref()?))
    }

    pub fn kept_as_text(column: &str, example: &str) -> Box<Notice> {
        let message = format!("Column {} is text, because of cells such as {}.", quoted(column), quoted(example));
        let hint = phrase!(
            "If it holds numbers or dates, set its type. A marker for \"no value\" goes in [null_values], and an extra header line in [skip_rows]."
        );
        Notice::info("source.kept_as_text", message).column(column).example(example).hint(hint)
    }

    fn decide_number(&self, column: &str, file: &Conventions) -> Result<Reading, Box<Notice>> {
        let mark = match (self.only_mark(), &self.two_way) {
            (Some(mark), _) if file.mark_is_set && file.mark != Some(mark) => {
                return Err(against_setting(column, "numbers", "decimal_mark"));
            }
            (Some(mark), _) => Some(mark),
            (None, None) => None,
            (None, Some(example)) => Some(file.mark_for(example).ok_or_else(|| {
                stays_text(
                    "source.ambiguous_number",
                    column,
                    example,
                    "could be a decimal or a number of thousands",
                    "decimal_mark",
                )
                .hint(phrase!("Set [decimal_mark] to [decimal_mark=\".\"] or [decimal_mark=\",\"]."))
            })?),
        };
        let dtype = self.number_types()[mark.unwrap_or(DecimalMark::Point) as usize].unwrap_or(DataType::Text);
        Ok(Reading { dtype, mark, order: None })
    }

    fn decide_moment(&self, column: &str, file: &Conventions) -> Result<(Reading, Option<Box<Notice>>), Box<Notice>> {
        let century = match &self.short_year {
            Some(example) if !file.order_is_set => {
                return Err(stays_text("source.short_year", column, example, "has a two-digit year", "date_order")
                    .hint(phrase!("Set [date_order] to [date_order=\"dmy\"] or [date_order=\"mdy\"] to read such years as 1969 to 2068.")));
            }
            Some(example) => {
                let message = format!(
                    "Column {} has two-digit years, such as {}, which were read as 1969 to 2068.",
                    quoted(column),
                    quoted(example)
                );
                Some(
                    Notice::warning("source.century", message)
                        .column(column)
                        .example(example)
                        .hint("If some are older, export four-digit years."),
                )
            }
            None => None,
        };
        let order = match (only(DateOrder::BOTH, self.moments), &self.two_way) {
            (Some(order), _) if file.order_is_set && file.order != Some(order) => {
                return Err(against_setting(column, "dates", "date_order"));
            }
            (Some(order), _) => Some(order),
            (None, None) => None,
            (None, Some(_)) if !file.order_is_set && self.moments.iter().flatten().all(|moments| moments.dotted) => {
                Some(DateOrder::Dmy)
            }
            (None, Some(example)) => Some(file.order.ok_or_else(|| {
                stays_text("source.ambiguous_date", column, example, "could be day first or month first", "date_order")
                    .hint(phrase!("Set [date_order] to [date_order=\"dmy\"] or [date_order=\"mdy\"]."))
            })?),
        };
        let dtype =
            self.moments[order.unwrap_or(DateOrder::Dmy) as usize].map_or(DataType::Text, |moments| moments.dtype);
        Ok((Reading { dtype, mark: None, order }, century))
    }
}

fn stays_text(code: &str, column: &str, example: &str, doubt: &str, setting: &str) -> Box<Notice> {
    let message = phrase!(
        "Column {} stays text until {} is set: {} {}.",
        quoted(column),
        Phrase::setting(setting),
        quoted(example),
        doubt
    );
    Notice::warning(code, message).column(column).example(example).setting(setting)
}

fn against_setting(column: &str, kind: &str, setting: &str) -> Box<Notice> {
    let message = phrase!(
        "Column {} stays text: its {} are not written as {} says.",
        quoted(column),
        kind,
        Phrase::setting(setting)
    );
    Notice::warning("source.against_setting", message)
        .column(column)
        .setting(setting)
        .hint(phrase!("Change {}, or set this column's type.", Phrase::setting(setting)))
}
