//! A sheet's `col` elements, each of which gives a run of columns their width and style, and may hide them.

use std::collections::BTreeMap;
use std::io;
use std::ops::RangeInclusive;

use super::package::{Element, Part, prefixed};

/// That of a column that names none.
const USUAL_WIDTH: f64 = 9.140625;

/// Counted from 1.
pub fn span(columns: &Element) -> RangeInclusive<u32> {
    let [first, last] = ["min", "max"].map(|end| columns.get(end).parse().unwrap_or(0));
    first..=last
}

/// Makes room for what is new, since a number that is too wide shows as ###, and shows the columns that are `added`.
/// Other columns that share a width keep it.
pub fn make_room(head: &mut Part, new: &Part, added: RangeInclusive<u32>, prefix: &str) -> io::Result<()> {
    let width = |element: &Element, name| element.get(name).parse::<f64>().ok();
    let usual = head.find(&["sheetFormatPr"])?.first().and_then(|format| width(format, "defaultColWidth"));
    let usual = usual.unwrap_or(USUAL_WIDTH);
    let mut wanted = BTreeMap::new();
    for columns in new.find(&["cols", "col"])? {
        wanted.extend(span(&columns).map(|number| (number, width(&columns, "width").unwrap_or(usual))));
    }
    // By first column.
    let mut entries = BTreeMap::new();
    for known in head.find(&["cols", "col"])? {
        let (whole, had) = (span(&known), width(&known, "width").unwrap_or(usual));
        let is_hidden = known.is_on("hidden") || had == 0.0;
        for run in if is_hidden { singled_out(&whole, &added) } else { vec![whole.clone()] } {
            let (first, last) = (*run.start(), *run.end());
            let is_shown = !is_hidden || added.contains(&first);
            let wider = wanted.get(&first).filter(|wanted| first == last && is_shown && **wanted > had);
            let changes = [
                ("min", (run != whole).then(|| first.to_string())),
                ("max", (run != whole).then(|| last.to_string())),
                ("hidden", (is_hidden && is_shown).then(|| "0".to_owned())),
                ("width", wider.map(f64::to_string)),
            ];
            let mut entry = Part { path: head.path.clone(), xml: head.text(&known).to_owned() };
            for (attribute, value) in changes {
                value.map_or(Ok(()), |value| entry.set(&entry.first(&["col"])?, attribute, &value))?;
            }
            entries.insert(first, entry.xml);
        }
        while let Some((&number, _)) = wanted.range(whole.start()..).next().filter(|(at, _)| whole.contains(*at)) {
            wanted.remove(&number);
        }
    }
    for (number, width) in wanted.into_iter().filter(|(_, width)| *width > usual) {
        let entry = format!(r#"<@col min="{number}" max="{number}" width="{width}" customWidth="1"/>"#);
        entries.insert(number, prefixed(&entry, prefix));
    }
    // They are the last thing before the rows.
    head.remove("cols", |_| true)?;
    if !entries.is_empty() {
        head.xml += &format!("<{prefix}cols>{}</{prefix}cols>", String::from_iter(entries.into_values()));
    }
    Ok(())
}

/// Cuts a run so that each of its columns that is `added` stands alone.
fn singled_out(run: &RangeInclusive<u32>, added: &RangeInclusive<u32>) -> Vec<RangeInclusive<u32>> {
    let (first, last) = (*run.start().max(added.start()), *run.end().min(added.end()));
    if first > last {
        return vec![run.clone()];
    }
    let alone = (first..=last).map(|number| number..=number);
    let runs = std::iter::once(*run.start()..=first - 1).chain(alone).chain([last + 1..=*run.end()]);
    runs.filter(|run| !run.is_empty()).collect()
}
