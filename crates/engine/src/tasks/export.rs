//! A port's rows as a file to download, written just as an Output would write them.

use std::path::Path;

use rowloom_connectors::Destinations;
use rowloom_connectors::files::Scope;
use rowloom_plan::{Format, Notice, Target, TextStyle, WriteRequest};

use super::{View, Work};
use crate::query::Goal;
use crate::{Outcome, PortName};

/// `file` is one of Rowloom's own, and its name says the format.
pub fn export(work: &mut Work, port: &PortName, view: &View, file: &Path) -> Outcome<Vec<Notice>> {
    let name = file.file_name().unwrap_or_default().to_string_lossy().into_owned();
    let (mut op, format, mut notices) = (work.viewed(port, view)?, Format::choose(None, &name)?, Vec::new());
    if format.is_delimited() {
        (op, notices) = work.compiled.plan.guard_formulas(op, &[]);
    }
    let request = WriteRequest {
        path: name,
        format,
        delimiter: None,
        // Without the mark, Excel takes UTF-8 for the computer's own encoding.
        style: TextStyle { byte_order_mark: true, crlf: false },
        sheet: None,
        drop_other_sheets: true,
        table: None,
        partition_by: Vec::new(),
        lifecycle_days: None,
        merged_with: None,
        key: Vec::new(),
        kept_table: None,
    };
    let (mut destinations, fields) = (Destinations::default(), &work.compiled.plan[op].fields);
    let destination =
        destinations.add_file(Scope::anywhere(file.parent().unwrap_or(file))?.resolve(file)?, &[&request])?;
    let (writer, mut query) = (destination.writer(&Target::File(request.into()), fields)?, work.query());
    let filling = writer.clone();
    query.reach(vec![Goal::stream(op, (0..fields.len()).collect(), "Writing".into(), move |columns| {
        filling.clone().prepare(columns)
    })])?;
    writer.finish()?;
    destinations.commit(None)?;
    notices.extend(query.notices([op]).into_iter().filter(|notice| notice.node.as_deref() == Some(super::view::VIEW)));
    Ok(notices)
}
