//! Adding to a file that exists: the table that `append`, `upsert` and `sync` leave in it.
//!
//! Rows that stay are carried over as the text in their cells, so that `1.5` does not become `1.50`.

use indexmap::IndexSet;
use rowloom_plan::cell::DecimalMark;
use rowloom_plan::{
    Check, Comparison, Conversion, DataType, Expr, Field, Format, KeptTable, Misfit, Notice, OpId, Plan, ReadOptions,
    ReadRequest, Reason, Result, RowChange, SourceFile, TableWrite, WriteRequest, phrase, quoted, quoted_list,
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::node::missing;
use crate::stack::partition_columns;
use crate::{Context, Input};

#[derive(Clone, Copy, Default, Deserialize, Serialize, JsonSchema, PartialEq)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Mode {
    #[default]
    #[schemars(title = "Replace it")]
    Replace,
    #[schemars(title = "Add rows at the end")]
    Append,
    #[schemars(title = "Add or update by key")]
    Upsert,
    #[schemars(title = "Add, update and delete by key")]
    Sync,
}

pub(crate) struct Merge<'a> {
    pub mode: Mode,
    pub key: &'a [String],
    pub allow_empty: bool,
}

impl Merge<'_> {
    /// For a database, which matches rows by itself.
    pub fn table(&self, name: &str) -> TableWrite {
        TableWrite {
            name: name.to_owned(),
            keeps_rows: self.mode != Mode::Replace,
            key: if self.is_by_key() {
                self.key.iter().cloned().collect::<IndexSet<_>>().into_iter().collect()
            } else {
                Vec::new()
            },
            deletes_missing: self.mode == Mode::Sync,
            recreates: false,
            must_be_new: false,
        }
    }

    fn is_by_key(&self) -> bool {
        matches!(self.mode, Mode::Upsert | Mode::Sync)
    }

    /// Gives the input, checked, and all that the target will hold.
    pub fn plan(&self, context: &mut Context, input: OpId, request: &mut WriteRequest) -> Result<(OpId, OpId)> {
        let mut input = self.checked_input(context, input)?;
        if self.mode == Mode::Replace || request.table.is_some() {
            return Ok((input, input));
        } else if self.is_by_key() {
            request.key = self.key.to_vec();
            input = without_empty_keys(context, input, request)?;
        }
        let (as_text, fields) = (request.format.is_delimited(), context.fields(input).to_vec());
        let read = target(request, &fields, as_text);
        let files = read_target(context, &read, request)?;
        request.merged_with = Some(read);
        request.sheet = request.sheet.take().or_else(|| Some(files.first()?.sheet()?.to_owned()));
        let Some(first) = files.first().filter(|file| !file.loaded.fields.is_empty()) else {
            return Ok((input, input));
        };
        request.delimiter = request.delimiter.or(first.loaded.conventions.delimiter);
        request.style = first.loaded.style;
        let old = stacked(context, &files, &fields, as_text);
        let new = conform(context, input, old, request, first.loaded.conventions.mark)?;
        if is_edited_in_place(request) {
            let rows = context.data.count(context.plan, old)?;
            request.kept_table = Some(KeptTable { rows, columns: first.loaded.fields.len() });
        }
        let written = if self.mode == Mode::Append {
            let staying = carried(context.plan, new.tables[0], request);
            with_added(context.plan, staying, new.tables[1])
        } else if as_text {
            let files = read_target(context, &target(request, &fields, false), request)?;
            let typed = stacked(context, &files, &fields, false);
            self.by_key(context, input, typed, &new, request)?
        } else {
            self.by_key(context, input, old, &new, request)?
        };
        Ok((input, written))
    }

    pub fn checked_input(&self, context: &mut Context, mut input: OpId) -> Result<OpId> {
        if !self.is_by_key() {
            return Ok(input);
        } else if self.key.is_empty() {
            return Err(missing("key", "Choose the key columns that identify a row."));
        }
        let key = context.find_each(input, self.key, "key")?;
        input = context.without_null_keys(input, &key, "output.null_key", "key");
        let message =
            format!("The key {} repeats, so it does not identify one row. Repeats: {}.", Check::EXAMPLE, Check::ROWS);
        let notice = Notice::error("output.repeated_key", message)
            .setting("key")
            .hint("Put a Unique before this Output, or add columns to the key.");
        let values = key.iter().map(|index| context.plan.column(input, *index)).collect();
        input = context.plan.check_unique(input, values, true, key, notice);
        if self.mode == Mode::Sync && !self.allow_empty {
            let notice = Notice::error(
                "output.empty",
                phrase!("The input has no rows, so [mode=sync] would delete every row, and [allow_empty] is off."),
            )
            .setting("allow_empty")
            .hint(phrase!("Turn on [allow_empty] if that is what you want."));
            input = context
                .plan
                .check(input, Check { allowed: 1..=u64::MAX, ..Check::rows(Expr::boolean(true), Vec::new(), notice) });
        }
        Ok(input)
    }

    /// Updated rows keep their places, and new ones follow.
    fn by_key(
        &self,
        context: &mut Context,
        input: OpId,
        typed_old: OpId,
        conformed: &Conformed,
        request: &WriteRequest,
    ) -> Result<OpId> {
        let [old, new] = conformed.tables;
        let old = carried(context.plan, old, request);
        let [old_width, width] = [old, new].map(|table| context.fields(table).len());
        // Keys match by value where both sides have a type for that, and otherwise as written.
        let (mut old_keys, mut new_keys) = (Vec::new(), Vec::new());
        for name in self.key {
            let (in_old, in_new, place) = (
                context.find(typed_old, name, "key")?,
                context.find(input, name, "key")?,
                context.find(new, name, "key")?,
            );
            let (old_type, new_type) = (context.fields(typed_old)[in_old].dtype, context.fields(input)[in_new].dtype);
            if let Some(common) = old_type.common(new_type).filter(|common| *common != DataType::Text) {
                old_keys.push(Expr::column(old_width + in_old, old_type).promoted(common));
                new_keys.push(Expr::column(width + in_new, new_type).promoted(common));
            } else {
                old_keys.push(context.plan.column(old, place));
                new_keys.push(context.plan.column(new, place));
            }
        }
        let plan = &mut *context.plan;
        let (old, new) = (plan.zip(old, typed_old), plan.zip(new, input));
        let message = format!(
            "The key {} repeats in {}, so it does not identify one row there.",
            Check::EXAMPLE,
            quoted(&request.path)
        );
        let notice = Notice::error("output.repeated_key", message)
            .setting("key")
            .hint("Add columns to the key, or replace the file once.");
        let quote = (0..width).filter(|index| self.key.contains(&plan[old].fields[*index].name)).collect();
        let old = plan.check_unique(old, old_keys.clone(), false, quote, notice);

        let matching = plan.matching([old, new], [old_keys, new_keys], false);
        let matched = plan.marker(matching.join);
        let mut staying = tell(plan, matching.join, matched.clone(), RowChange::Updated);
        if self.mode == Mode::Sync {
            staying = tell(plan, staying, matched.clone().negated(), RowChange::Deleted);
            staying = plan.filter(staying, matched.clone());
        }
        let mut columns = plan.columns(staying);
        columns.truncate(old_width);
        for (index, (_, value)) in
            columns[..width].iter_mut().enumerate().filter(|(index, _)| conformed.in_input[*index])
        {
            let updated = plan.column(staying, matching.right_start + index);
            *value = Expr::when(matched.clone(), updated, value.clone());
        }
        let (staying, added) = (plan.project(staying, columns), plan.right_orphans(&matching));
        let added = plan.select(added, 0..width);
        Ok(with_added(plan, staying, added))
    }
}

/// Empty text reads back as null, which matches nothing, so its row would be added again on every run.
fn without_empty_keys(context: &mut Context, mut input: OpId, request: &WriteRequest) -> Result<OpId> {
    for index in context.find_each(input, &request.key, "key")? {
        let Field { name, dtype } = context.fields(input)[index].clone();
        if dtype == DataType::Text && (!request.format.is_typed() || request.partition_by.contains(&name)) {
            let message =
                format!("The key {} is empty in {}, and would read back as null.", quoted(&name), Check::ROWS);
            let notice = Notice::error("output.null_key", message)
                .setting("key")
                .column(&name)
                .hint("Fill those keys in, or choose another key.");
            let is_empty = context.plan.column(input, index).compare(Comparison::Equal, Expr::text(""));
            input = context.plan.check(input, Check::rows(is_empty, Vec::new(), notice));
        }
    }
    Ok(input)
}

/// Any other file is written again in full.
fn is_edited_in_place(request: &WriteRequest) -> bool {
    request.format == Format::Xlsx && request.partition_by.is_empty()
}

/// The target's rows, for a [`KeptTable`] as [`rowloom_plan::KeptColumns`].
fn carried(plan: &mut Plan, old: OpId, request: &WriteRequest) -> OpId {
    if request.kept_table.is_none() {
        return old;
    }
    let twice = plan.extend(old, plan.columns(old));
    plan.numbered(twice)
}

/// The rows that stay, and then those that are added, with nulls in any further columns.
fn with_added(plan: &mut Plan, staying: OpId, added: OpId) -> OpId {
    let further = &plan[staying].fields[plan[added].fields.len()..];
    let nulls = Vec::from_iter(further.iter().map(|field| (field.name.clone(), Expr::null(field.dtype))));
    let added = tell(plan, added, Expr::boolean(true), RowChange::Added);
    let added = plan.extend(added, nulls);
    plan.union(vec![staying, added])
}

/// Counts the rows that meet a condition in a note.
fn tell(plan: &mut Plan, rows: OpId, condition: Expr, change: RowChange) -> OpId {
    plan.check(rows, Check::rows(condition, Vec::new(), change.note(Check::ROWS)))
}

/// Where a cell can be read two ways, such as a date in a string or a padded number, the type in `input` settles it.
fn target(request: &WriteRequest, input: &[Field], all_text: bool) -> ReadRequest {
    let has_loose_cells = matches!(request.format, Format::Xlsx | Format::Json | Format::Jsonl);
    let names = |is_wanted: fn(DataType) -> bool| {
        input.iter().filter(move |field| has_loose_cells && is_wanted(field.dtype)).map(|field| field.name.clone())
    };
    let options = ReadOptions {
        format: Some(request.format),
        delimiter: request.delimiter,
        all_text,
        text_columns: names(|dtype| dtype == DataType::Text).collect(),
        number_columns: names(|dtype| !matches!(dtype, DataType::Text | DataType::Empty))
            .map(|name| (name, None))
            .collect(),
        for_rewriting: true,
        ..ReadOptions::default()
    };
    ReadRequest {
        encodings: Default::default(),
        path: request.path.clone(),
        sheets: Vec::from_iter(request.sheet.clone()),
        options,
        is_target: true,
        names_files: true,
        ..ReadRequest::default()
    }
}

fn read_target(context: &Context, read: &ReadRequest, request: &WriteRequest) -> Result<Vec<SourceFile>> {
    let mend = "Mend the file that is being added to, or write to another.";
    let files = context
        .data
        .read(read)
        .map_err(|fault| if fault.is_cancellation() { fault } else { fault.setting("mode").hint(mend) })?
        .files;
    match files.iter().find_map(|file| file.loaded.rewriting_loses.as_ref()) {
        Some(lost) => {
            let path = quoted(&request.path);
            let message = if is_edited_in_place(request) {
                format!("The sheet in {path} cannot be added to, because of {lost}: only a plain table of values can.")
            } else {
                format!("Adding to {path} means writing it again, which would lose {lost}.")
            };
            Err(Notice::error("output.not_plain", message).setting("mode").hint("Write to another file."))
        }
        None => Ok(files),
    }
}

fn stacked(context: &mut Context, files: &[SourceFile], input: &[Field], as_text: bool) -> OpId {
    let scan =
        |file: &SourceFile| Input::new(context.plan.scan(file.table, file.loaded.fields.clone()), file.name.clone());
    let inputs: Vec<Input> = files.iter().map(scan).collect();
    let lanes = context.lanes_by_name(&inputs, str::to_owned);
    // Text such as `1.10` must not be respelled because it names a folder.
    let is_text = |name: &str| as_text || input.iter().any(|field| field.name == name && field.dtype == DataType::Text);
    let folders = partition_columns(&Vec::from_iter(files.iter().map(|file| &file.partition)), &[], is_text);
    context.stack(&inputs, &lanes, |place| {
        folders.iter().map(|(name, values)| (name.clone(), values[place].clone())).collect()
    })
}

/// The target's rows and the input's, with the same columns and types.
struct Conformed {
    tables: [OpId; 2],
    in_input: Vec<bool>,
}

fn conform(
    context: &mut Context,
    mut input: OpId,
    old: OpId,
    request: &WriteRequest,
    mark: Option<DecimalMark>,
) -> Result<Conformed> {
    if mark == Some(DecimalMark::Comma) && request.format.is_delimited() {
        let mut columns = context.plan.columns(input);
        for (_, value) in columns.iter_mut().filter(|(_, value)| value.dtype.is_number()) {
            *value = value.clone().cast(
                Conversion { mark: DecimalMark::Comma, ..Conversion::to(DataType::Text) },
                Misfit::Fail,
                Reason::CommonType,
            );
        }
        input = context.plan.project(input, columns);
    }
    let sides = [(old, request.path.clone()), (input, "the input".to_owned())].map(|(op, label)| Input::new(op, label));
    let lanes = context.lanes_by_name(&sides, str::to_owned);
    let uneven = quoted_list(lanes.iter().filter(|lane| !lane.is_everywhere()).map(|lane| &lane.name));
    if !lanes.iter().any(|lane| lane.is_everywhere()) {
        let message = format!("{} has none of the input's columns.", quoted(&request.path));
        return Err(Notice::error("output.columns_differ", message)
            .setting("mode")
            .hint("Check the path, or replace the file."));
    }
    if !uneven.is_empty() {
        let message =
            format!("{} and the input do not both have {uneven}. The gaps are left empty.", quoted(&request.path));
        context.notify(
            Notice::warning("output.columns_differ", message)
                .setting("mode")
                .hint("If a column was renamed, rename it back with Manage Columns."),
        );
    }
    let mut types = Vec::new();
    for lane in &lanes {
        let [was, is] = [0, 1]
            .map(|side| lane.from[side].map_or(DataType::Empty, |index| context.fields(sides[side].op)[index].dtype));
        let is_text = request.format.is_delimited() && lane.from[0].is_some()
            // A workbook holds long numbers as text.
            || (request.format, was) == (Format::Xlsx, DataType::Text)
            || request.partition_by.contains(&lane.name);
        types.push(was.common(is).or(is_text.then_some(DataType::Text)).ok_or_else(|| {
            let message = phrase!(
                "Column {} is {} in {}, but {} in the input.",
                quoted(&lane.name),
                was,
                quoted(&request.path),
                is
            );
            Notice::error("output.type_differs", message)
                .setting("mode")
                .column(&lane.name)
                .hint(phrase!("Set the column's type to {}, or replace the file.", was))
        })?);
    }
    let tables = [0, 1].map(|side| context.aligned(sides[side].op, side, &lanes, &types, Vec::new()));
    Ok(Conformed { tables, in_input: lanes.iter().map(|lane| lane.from[1].is_some()).collect() })
}
