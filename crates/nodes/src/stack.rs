//! Stacking tables: lining up their columns and finding each one's common type. Union and folders share it.

use std::sync::Arc;

use indexmap::{IndexMap, IndexSet};
use rowloom_plan::cell::Reading;
use rowloom_plan::{
    Action, Check, DataType, Expr, Fix, Function, Kernel, Notice, OpId, Phrase, Result, Scalar, Sql, Value, names,
    phrase, quoted,
};

use crate::{Context, Input};

/// One column of the result, and where each input has it.
pub(crate) struct Lane {
    pub name: String,
    pub from: Vec<Option<usize>>,
}

impl Lane {
    pub fn is_everywhere(&self) -> bool {
        self.from.iter().all(Option::is_some)
    }
}

impl Context<'_> {
    /// Lines up columns whose names have the same `key`, in the order first seen.
    pub(crate) fn lanes_by_name(&self, inputs: &[Input], key: impl Fn(&str) -> String) -> Vec<Lane> {
        let mut lanes = IndexMap::new();
        for (place, input) in inputs.iter().enumerate() {
            for (index, field) in self.fields(input.op).iter().enumerate() {
                let lane = lanes
                    .entry(key(&field.name))
                    .or_insert_with(|| Lane { name: field.name.clone(), from: vec![None; inputs.len()] });
                lane.from[place] = Some(index);
            }
        }
        lanes.into_values().collect()
    }

    /// Lines up columns by position, each named by the first input that has it.
    pub(crate) fn lanes_by_position(&self, inputs: &[Input]) -> Vec<Lane> {
        let name_at =
            |index: usize| inputs.iter().find_map(|input| Some(self.fields(input.op).get(index)?.name.clone()));
        let names = names::make_distinct((0..).map_while(name_at).collect(), "");
        let from = |index| inputs.iter().map(|input| (index < self.fields(input.op).len()).then_some(index)).collect();
        names.into_iter().enumerate().map(|(index, name)| Lane { name, from: from(index) }).collect()
    }

    /// Stacks the inputs. `more` gives further columns for the input at a place; they must have the same types for all.
    pub(crate) fn stack(
        &mut self,
        inputs: &[Input],
        lanes: &[Lane],
        more: impl Fn(usize) -> Vec<(String, Expr)>,
    ) -> OpId {
        let types: Vec<DataType> = lanes.iter().map(|lane| self.lane_type(inputs, lane)).collect();
        let parts = inputs
            .iter()
            .enumerate()
            .map(|(place, input)| self.aligned(input.op, place, lanes, &types, more(place)))
            .collect();
        self.plan.union(parts)
    }

    /// The input at `place`, with a column of the given type for every lane.
    pub(crate) fn aligned(
        &mut self,
        op: OpId,
        place: usize,
        lanes: &[Lane],
        types: &[DataType],
        more: Vec<(String, Expr)>,
    ) -> OpId {
        let value = |lane: &Lane, dtype| match lane.from[place] {
            Some(index) => self.plan.column(op, index).promoted(dtype),
            None => Expr::null(dtype),
        };
        let columns =
            lanes.iter().zip(types).map(|(lane, dtype)| (lane.name.clone(), value(lane, *dtype))).chain(more).collect();
        self.plan.project(op, columns)
    }

    fn lane_type(&mut self, inputs: &[Input], lane: &Lane) -> DataType {
        let present = inputs
            .iter()
            .zip(&lane.from)
            .filter_map(|(input, from)| Some((input, self.fields(input.op)[(*from)?].dtype)));
        if let Some(common) = DataType::common_of(present.clone().map(|(_, dtype)| dtype)) {
            return common;
        }
        let mut first_of_each_type = IndexMap::new();
        for (input, dtype) in present.filter(|(_, dtype)| *dtype != DataType::Empty) {
            first_of_each_type.entry(dtype.to_string()).or_insert_with(|| phrase!("{} in {}", dtype, input.mention()));
        }
        let clash = Phrase::join(first_of_each_type.into_values(), " and ");
        let message = phrase!("Column {} became text, because it is {}.", quoted(&lane.name), clash);
        let hint = "Set its type to Text in each input to keep the cells as written, or force one type here.";
        self.notify(Notice::warning("union.text_fallback", message).column(&lane.name).hint(hint));
        self.find_what_forced_text(inputs, lane);
        DataType::Text
    }

    /// Where the other inputs agree on a type, counts the values of each text input that are not of it.
    fn find_what_forced_text(&mut self, inputs: &[Input], lane: &Lane) {
        let columns = inputs
            .iter()
            .zip(&lane.from)
            .filter_map(|(input, from)| Some((input, (*from)?, self.fields(input.op)[(*from)?].clone())));
        let (texts, typed): (Vec<_>, Vec<_>) = columns.partition(|(.., field)| field.dtype == DataType::Text);
        let Some(wanted) = DataType::common_of(typed.iter().map(|(.., field)| field.dtype)) else { return };
        let kernel: Arc<Kernel> = Arc::new(move |arguments| {
            Ok(Value::Bool(Reading::of(&[arguments[0].as_str()]).dtype.common(wanted).is_none()))
        });
        let sql = Sql::Unspelled("it types each cell by itself");
        let is_other =
            Function::Scalar(Scalar { name: "is of another type", takes_nulls: false, can_raise: false, kernel, sql });
        for (input, index, field) in texts {
            let noun = wanted.name().noun();
            let message = phrase!(
                "In {}, column {} is not {} in {}, such as {}.",
                input.mention(),
                quoted(&field.name),
                noun,
                Check::ROWS,
                Check::EXAMPLE
            );
            let fix = |port: &String| {
                let action = Action::Retype {
                    input: port.clone(),
                    column: field.name.clone(),
                    to: wanted.name(),
                    blanks_misfits: true,
                };
                Fix::new(format!("Make it {noun}, blanking what does not fit"), action)
            };
            let notice = Notice::info("union.forced_by", message).column(&lane.name).fixes(input.port.iter().map(fix));
            let condition = Expr::call(
                is_other.clone(),
                vec![self.plan.column(input.op, index), Expr::text(noun)],
                DataType::Boolean,
            );
            self.planned.diagnostics.push(self.plan.check(input.op, Check::rows(condition, vec![index], notice)));
        }
    }
}

/// Refuses a made-up column whose name is already taken.
pub(crate) fn ensure_free<'a>(name: &str, mut taken: impl Iterator<Item = &'a str>, setting: &str) -> Result<()> {
    if taken.any(|other| other == name) {
        let message = format!("There is already a column {}.", quoted(name));
        return Err(Notice::error("column.clash", message)
            .column(name)
            .setting(setting)
            .hint(phrase!("Choose another name for {}.", Phrase::setting(setting))));
    }
    Ok(())
}

/// For each key in the names of partition folders, its value for each file. `others` help to decide its type.
pub fn partition_columns(
    files: &[&IndexMap<String, String>],
    others: &[IndexMap<String, String>],
    as_text: impl Fn(&str) -> bool,
) -> Vec<(String, Vec<Expr>)> {
    let keys: IndexSet<&String> = files.iter().flat_map(|file| file.keys()).collect();
    let column = |key: &String| {
        let cells: Vec<&str> = files.iter().map(|file| file.get(key).map_or("", String::as_str)).collect();
        let reading = if as_text(key) {
            Reading::TEXT
        } else {
            Reading::of(
                &[&cells[..], &Vec::from_iter(others.iter().filter_map(|other| other.get(key)).map(String::as_str))]
                    .concat(),
            )
        };
        (key.clone(), cells.iter().map(|cell| Expr::literal(reading.read(cell).into_owned(), reading.dtype)).collect())
    };
    keys.into_iter().map(column).collect()
}

/// Refuses a result in which two columns would have one name.
pub(crate) fn ensure_distinct<'a>(all: impl IntoIterator<Item = &'a str>, setting: &str) -> Result<()> {
    match names::repeated(all).first() {
        Some(name) => Err(Notice::error("column.clash", format!("Two columns would be named {}.", quoted(name)))
            .setting(setting)
            .column(name)
            .hint("Give one of them another name.")),
        None => Ok(()),
    }
}
