//! Reports from advertising services. Each service says where its replies hold the same columns.

mod facebook;
mod google;
mod http;

use rowloom_plan::ads::{AdLevel, AdReport, Dimension, Metric};
use rowloom_plan::{DataType, Loaded, Notice, ReadOptions, Result, quoted};
use serde_json::Value as Json;

pub use facebook::FacebookLogin;
pub use google::GoogleLogin;

use crate::Monitor;
use crate::connection::Offer;
use crate::loose::{self, Kind, Typing, declared};
use crate::table::{Chunk, TableWriter};

pub trait AdService {
    fn title(&self) -> &'static str;

    fn accounts(&self) -> Result<Vec<Offer>>;

    /// Every row, or else none: a cell for each of the `columns`.
    fn rows(&self, report: &AdReport, columns: &[AdColumn], monitor: Monitor) -> Result<(Vec<Row>, Vec<Notice>)>;
}

type Row = Vec<Option<String>>;

#[derive(Clone, Copy, PartialEq)]
pub enum AdColumn {
    Platform,
    Id(AdLevel),
    Name(AdLevel),
    By(Dimension),
    Figure(Metric),
    Currency,
}

impl AdColumn {
    fn all(report: &AdReport) -> Vec<Self> {
        let (date, others): (Vec<_>, Vec<_>) =
            report.dimensions.iter().copied().map(Self::By).partition(|column| *column == Self::By(Dimension::Date));
        let levels = [AdLevel::Account, AdLevel::Campaign, AdLevel::AdGroup, AdLevel::Ad];
        let levels = levels
            .into_iter()
            .filter(|level| *level <= report.level)
            .flat_map(|level| [Self::Id(level), Self::Name(level)]);
        let figures = report.metrics.iter().copied().map(Self::Figure);
        date.into_iter()
            .chain([Self::Platform])
            .chain(levels)
            .chain(others)
            .chain(figures)
            .chain([Self::Currency])
            .collect()
    }

    fn name(self) -> String {
        let level = |level| ["Account", "Campaign", "Ad Group", "Ad"][level as usize];
        match self {
            Self::Platform => "Platform".into(),
            Self::Id(of) => format!("{} ID", level(of)),
            Self::Name(of) => level(of).into(),
            Self::By(dimension) => format!("{dimension:?}"),
            Self::Figure(metric) => metric.title().into(),
            Self::Currency => "Currency".into(),
        }
    }

    fn dtype(self) -> DataType {
        match self {
            Self::By(Dimension::Date) => DataType::Date,
            Self::Figure(Metric::Spend | Metric::Conversions | Metric::ConversionValue) => {
                DataType::Decimal { scale: 2 }
            }
            Self::Figure(_) => DataType::Integer,
            _ => DataType::Text,
        }
    }

    /// Both services send most numbers as strings, and leave out a figure that is zero. But Facebook also leaves out
    /// a reach that it withholds.
    fn cell(self, value: &Json) -> Option<String> {
        match value {
            Json::Null if self == Self::Figure(Metric::Reach) => None,
            Json::Null => matches!(self, Self::Figure(_)).then(|| "0".into()),
            Json::String(text) if self == Self::By(Dimension::Device) => Some(text.to_lowercase()),
            Json::String(text) => Some(text.clone()),
            other => Some(other.to_string()),
        }
    }
}

pub fn read(
    service: &dyn AdService,
    report: &AdReport,
    table: &TableWriter,
    monitor: Monitor,
) -> Result<(Loaded, Vec<Chunk>)> {
    let columns = AdColumn::all(report);
    let (mut rows, mut notices) = service.rows(report, &columns, monitor)?;
    // Neither service promises an order.
    rows.sort();
    if rows.is_empty() {
        notices.push(*Notice::info("source.empty", format!("{} has no rows for these dates.", service.title())));
    }
    let typed = columns.iter().map(|column| (column.name(), Typing::Declared(column.dtype()))).collect();
    let (mut loaded, chunks) = loose::store_rows(typed, &ReadOptions::default(), table, monitor, |sink| {
        rows.iter().try_for_each(|row| {
            for (place, (cell, column)) in row.iter().zip(&columns).enumerate() {
                let cell = if *column == AdColumn::Platform { Some(service.title()) } else { cell.as_deref() };
                cell.inspect(|text| sink.push(place, Kind::Text, text));
            }
            sink.end_row()
        })
    })?;
    loaded.notices.extend(notices);
    Ok((loaded, chunks))
}

fn unexpected(service: &str, what: impl std::fmt::Display) -> Box<Notice> {
    Notice::error("remote.unexpected", format!("{service} sent a reply that Rowloom does not understand: {what}."))
        .setting("connection")
        .hint("Check the connection's address and API version.")
}

fn number(service: &str, text: &str) -> Result<rowloom_plan::cell::number::Number> {
    declared::exact(text).ok_or_else(|| unexpected(service, format!("{} is not a number", quoted(text))))
}
