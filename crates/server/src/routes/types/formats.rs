//! Guessing how a column's dates or times are written.

use rowloom_plan::{Conversion, DataType, TypeName, Value};
use serde::Serialize;
use utoipa::ToSchema;

#[derive(Serialize, ToSchema)]
pub struct FormatOffer {
    format: String,
    /// A value of the column, and what the format makes of it.
    written: String,
    read: String,
}

/// The usual formats that read most of a sample, less those that read it just as an earlier one does.
pub fn formats_for(type_name: TypeName, sample: &[String]) -> Vec<FormatOffer> {
    let orders = [
        ["%d", "%m", "%y"],
        ["%m", "%d", "%y"],
        ["%y", "%m", "%d"],
        ["%d", "%m", "%Y"],
        ["%m", "%d", "%Y"],
        ["%Y", "%m", "%d"],
        ["%d", "%b", "%y"],
        ["%d", "%b", "%Y"],
    ];
    let dates = orders
        .iter()
        .flat_map(|order| ["/", "-", ".", " ", ""].map(|between| order.join(between)))
        .chain(["%b %d, %Y".into(), "%B %d, %Y".into()]);
    let times = ["%H:%M", "%H:%M:%S", "%I:%M %p", "%I:%M:%S %p", "%H.%M", "%H%M", "%H%M%S"];
    let formats: Vec<String> = match type_name {
        TypeName::Date => dates.collect(),
        TypeName::Time => times.map(String::from).into(),
        TypeName::Datetime | TypeName::Timestamp => {
            dates.flat_map(|date| times.map(|time| format!("{date} {time}"))).collect()
        }
        _ => Vec::new(),
    };
    let to = type_name.with_scale(0);
    let reads = |format: String| {
        let conversion = Conversion { format: Some(format.clone()), ..Conversion::to(to) };
        let read =
            |text: &String| Some(conversion.apply(Value::Text(text.into()), DataType::Text)?.text(to)?.into_owned());
        (
            format,
            Vec::from_iter(
                sample.iter().map(|text| read(text).filter(|read| !read.starts_with("00") || to == DataType::Time)),
            ),
        )
    };
    let mut tried = Vec::from_iter(formats.into_iter().map(reads));
    let fitting = |read: &[Option<String>]| read.iter().flatten().count();
    tried.sort_by_key(|(_, read)| std::cmp::Reverse(fitting(read)));
    let best = tried.first().map_or(0, |(_, read)| fitting(read));
    let mut seen = std::collections::HashSet::new();
    tried.retain(|(_, read)| fitting(read) == best && seen.insert(read.clone()));
    // The example is one that the formats disagree on, if there is one.
    let telling = (0..sample.len()).find(|place| tried.iter().any(|(_, read)| read[*place] != tried[0].1[*place]));
    let offer = |(format, read): (String, Vec<Option<String>>)| {
        let place = telling.filter(|place| read[*place].is_some()).or_else(|| read.iter().position(Option::is_some))?;
        Some(FormatOffer { format, written: sample[place].clone(), read: read[place].clone()? })
    };
    tried.into_iter().take(4).filter_map(offer).collect()
}
