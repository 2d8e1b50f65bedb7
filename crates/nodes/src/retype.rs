//! Type overrides: what the grid's Type control saves.

use rowloom_plan::cell::{Conventions, DateOrder, DecimalMark};
use rowloom_plan::{
    Conversion, ConversionSurvey, DataType, Expr, Field, Misfit, Notice, OnError, OpId, Reason, Result, TypeName,
    TypeRule, names, phrase, quoted,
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

    /// A column converted by a rule.
    pub(crate) fn retyped(
        &mut self,
        op: OpId,
        index: usize,
        rule: &TypeRule,
        file: &Conventions,
        setting: &'static str,
    ) -> Result<Expr> {
        let column = self.fields(op)[index].name.clone();
        let conversion = self
            .conversion(op, index, rule, file)
            .map_err(|fault| if fault.node.is_none() { fault.setting(setting).column(&column) } else { fault })?;
        self.warn_of_idle_option(op, index, rule, setting);
        let misfit = if rule.on_error == Some(OnError::Null) { Misfit::Blank } else { Misfit::Fail };
        Ok(self.plan.column(op, index).cast(conversion, misfit, Reason::Override { column, setting }))
    }

    fn warn_of_idle_option(&mut self, op: OpId, index: usize, rule: &TypeRule, setting: &str) {
        let Field { name, dtype } = &self.fields(op)[index];
        // A source reads the cells itself, and then applies its overrides a second time.
        if self.inputs.is_empty() || !rule.has_idle_option(dtype.name()) {
            return;
        }
        let column = quoted(name);
        let message = if dtype.is_number() {
            phrase!("Column {} holds numbers by now, so the [decimal_mark|decimal mark] has no effect here.", column)
        } else {
            phrase!("Column {} holds dates or times by now, so the format has no effect here.", column)
        };
        let notice = Notice::warning("type.already_read", message)
            .setting(setting)
            .column(name)
            .hint("Set the type where the column is still text, such as at its Source.");
        // Each of a node's ports comes here.
        if !self.planned.notices.contains(&notice) {
            self.notify(notice);
        }
    }

    /// What a rule leaves open is settled by the file that the column came from, or by its values.
    pub(crate) fn conversion(&self, op: OpId, index: usize, rule: &TypeRule, file: &Conventions) -> Result<Conversion> {
        let (Field { name, dtype: from }, to) = (&self.fields(op)[index], rule.type_name);
        rule.format.as_deref().map(Conversion::check_format).transpose()?;
        if from.name() == to {
            return Ok(Conversion::to(*from));
        }
        let survey = || self.data.survey(self.plan, op, index, to);
        let mut conversion = Conversion { format: rule.format.clone(), ..Conversion::to(to.with_scale(0)) };
        match (*from, to) {
            (DataType::Text, TypeName::Integer | TypeName::Decimal | TypeName::Float) => {
                conversion.mark = match rule.decimal_mark.or(file.mark.filter(|_| file.mark_is_set)) {
                    Some(mark) => mark,
                    None => decimal_mark(&survey()?, file).map_err(|example| {
                        ambiguous("number", name, example, "a decimal or a number of thousands")
                            .hint(phrase!("Give the type, or the Source, a [decimal_mark|decimal mark]."))
                    })?,
                };
            }
            (DataType::Text, TypeName::Date | TypeName::Datetime | TypeName::Timestamp) if rule.format.is_none() => {
                conversion.order = match file.order.filter(|_| file.order_is_set) {
                    Some(order) => order,
                    None => {
                        let survey = survey()?;
                        if let Some(example) = survey.may_start_with_year() {
                            let hint = phrase!(
                                "Give the type a format, such as %y/%m/%d or %d/%m/%y. If the year is last, the Source's [date_order] settles it too."
                            );
                            return Err(ambiguous("date", name, example.into(), "year first or year last").hint(hint));
                        }
                        match (survey.favours(DateOrder::BOTH), &survey.two_way) {
                            (Some(order), _) => order,
                            (None, None) => DateOrder::Dmy,
                            (None, Some(example)) => file.order.ok_or_else(|| {
                                let hint = phrase!("Give the type a format, such as %d/%m/%Y or %m/%d/%Y, or set the Source's [date_order].");
                                ambiguous("date", name, example.clone(), "day first or month first").hint(hint)
                            })?,
                        }
                    }
                };
            }
            _ => {}
        }
        if to == TypeName::Decimal && matches!(from, DataType::Text | DataType::Float) {
            conversion.to = DataType::Decimal { scale: survey()?.places[conversion.mark as usize] };
        }
        Ok(conversion)
    }
}

/// The mark for a column that the user says holds numbers, or else a cell that could be read with either.
fn decimal_mark(survey: &ConversionSurvey, file: &Conventions) -> std::result::Result<DecimalMark, String> {
    let favoured = survey.favours(DecimalMark::BOTH);
    match (file.delimiter, &survey.two_way) {
        // Away from semicolons, "1,5" alone is more likely a slip or a list than one and a half.
        (None | Some(b','), _) => Ok(favoured.filter(|_| survey.has_both_marks).unwrap_or(DecimalMark::Point)),
        (Some(b';'), Some(example)) => favoured.or(file.mark).ok_or_else(|| example.clone()),
        _ => Ok(favoured.or(file.mark).unwrap_or(DecimalMark::Point)),
    }
}

fn ambiguous(kind: &str, column: &str, example: String, ways: &str) -> Box<Notice> {
    let message = format!("In column {}, {} could be {ways}.", quoted(column), quoted(&example));
    Notice::error(&format!("type.ambiguous_{kind}"), message).column(column).example(&example)
}
