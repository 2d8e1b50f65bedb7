//! Type overrides: what the grid's Type control saves.

use rowloom_plan::cell::{Conventions, DateOrder, DecimalMark};
use rowloom_plan::{
    Conversion, DataType, Expr, Field, Misfit, Notice, OnError, OpId, Result, TypeName, TypeRule, names, quoted,
};

use crate::Context;

const SETTING: &str = "types";

impl Context<'_> {
    pub(crate) fn override_types(&mut self, outputs: Vec<OpId>) -> Result<Vec<OpId>> {
        let shown = outputs.iter().chain(self.planned.sink.iter().map(|sink| &sink.shown));
        let known: indexmap::IndexSet<&str> =
            shown.flat_map(|op| &self.plan[*op].fields).map(|field| field.name.as_str()).collect();
        for name in self.types.keys().filter(|name| !known.contains(name.as_str())) {
            let message = format!("A type is set for column {}, but there is no such column.", quoted(name));
            let hint = names::suggestion(name, known.iter().copied(), "columns");
            self.planned
                .notices
                .push(*Notice::warning("type.unknown_column", message).setting(SETTING).column(name).hint(hint));
        }
        outputs.into_iter().map(|op| self.with_overrides(op, &Conventions::default())).collect()
    }

    /// Applies the node's overrides. Doing so again changes nothing, so a node may do it early.
    pub(crate) fn with_overrides(&mut self, op: OpId, file: &Conventions) -> Result<OpId> {
        let mut columns = self.plan.columns(op);
        for (index, (name, expr)) in columns.iter_mut().enumerate() {
            if let Some(forced) = self.types.get(name) {
                *expr = self.retyped(op, index, &forced.rule(), file, SETTING)?;
            }
        }
        Ok(self.plan.project(op, columns))
    }

    /// A column converted by a rule. What the rule leaves open is settled by the file it came from, or by its values.
    pub(crate) fn retyped(
        &self,
        op: OpId,
        index: usize,
        rule: &TypeRule,
        file: &Conventions,
        setting: &'static str,
    ) -> Result<Expr> {
        let (Field { name, dtype: from }, to) = (&self.fields(op)[index], rule.type_name);
        let column = self.plan.column(op, index);
        if let Some(format) = &rule.format {
            Conversion::check_format(format).map_err(|fault| fault.setting(setting).column(name))?;
        }
        if from.name() == to {
            return Ok(column);
        }
        let survey = || self.data.survey(self.plan, op, index, to);
        let mut conversion = Conversion { format: rule.format.clone(), ..Conversion::to(to.with_scale(0)) };
        match (*from, to) {
            (DataType::Text, TypeName::Integer | TypeName::Decimal | TypeName::Float) => {
                conversion.mark = match rule.decimal_mark.or(file.mark.filter(|_| file.mark_is_set)) {
                    Some(mark) => mark,
                    // Between commas, "1,5" is more likely a slip or a list than one and a half.
                    None if file.delimiter.is_none_or(|delimiter| delimiter == b',') => DecimalMark::Point,
                    None => survey()?.favours(DecimalMark::BOTH).or(file.mark).unwrap_or(DecimalMark::Point),
                };
            }
            (DataType::Text, TypeName::Date | TypeName::Datetime | TypeName::Timestamp) if rule.format.is_none() => {
                conversion.order = match file.order.filter(|_| file.order_is_set) {
                    Some(order) => order,
                    None => {
                        let survey = survey()?;
                        match (survey.favours(DateOrder::BOTH), &survey.two_way) {
                            (Some(order), _) => order,
                            (None, None) => DateOrder::Dmy,
                            (None, Some(example)) => file.order.ok_or_else(|| ambiguous(name, example, setting))?,
                        }
                    }
                };
            }
            _ => {}
        }
        if to == TypeName::Decimal && matches!(from, DataType::Text | DataType::Float) {
            conversion.to = DataType::Decimal { scale: survey()?.places[conversion.mark as usize] };
        }
        let misfit = if rule.on_error == Some(OnError::Null) { Misfit::Blank } else { Misfit::Fail };
        Ok(column.cast(conversion, misfit, name, Some(setting)))
    }
}

fn ambiguous(column: &str, example: &str, setting: &str) -> Box<Notice> {
    let message = format!("In column {}, {} could be day first or month first.", quoted(column), quoted(example));
    Notice::error("type.ambiguous_date", message)
        .setting(setting)
        .column(column)
        .example(example)
        .hint("Give the type a format, such as %d/%m/%Y or %m/%d/%Y, or set the Source's date_order.")
}
