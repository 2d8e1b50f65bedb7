//! `OVER (…)`.

use rowloom_plan::{Aggregate, Expr, Frame, Notice, Result, Value, Window, WindowFunction, quoted};
use sqlparser::ast::{self, NamedWindowExpr, WindowFrameBound as Bound, WindowFrameUnits, WindowSpec, WindowType};

use super::Binder;
use super::calls::is_distinct;
use crate::functions::{Definition, Entry};
use crate::parse::{refuse, unsupported};

impl Binder<'_> {
    pub(super) fn window(&mut self, entry: &Entry, function: &ast::Function) -> Result<Expr> {
        // With no OVER at all, a window function runs over all rows in input order.
        let whole =
            WindowSpec { window_name: None, partition_by: Vec::new(), order_by: Vec::new(), window_frame: None };
        let spec = match &function.over {
            None => &whole,
            Some(WindowType::WindowSpec(spec)) => spec,
            Some(WindowType::NamedWindow(name)) => {
                match self.windows.iter().find(|window| window.0.value.eq_ignore_ascii_case(&name.value)) {
                    Some(ast::NamedWindowDefinition(_, NamedWindowExpr::WindowSpec(spec))) => spec,
                    _ => {
                        return Err(Notice::error(
                            "sql.unknown_window",
                            format!("There is no window {}.", quoted(&name.value)),
                        )
                        .hint("Define it with WINDOW name AS (…)."));
                    }
                }
            }
        };
        refuse([(spec.window_name.is_some(), "A window that builds on another")])?;
        let partition = spec.partition_by.iter().map(|key| self.value(key)).collect::<Result<_>>()?;
        let order = spec.order_by.iter().map(|key| Ok((self.value(&key.expr)?, direction(key)?)));
        let order = order
            .map(|key| key.map(|(value, (descending, nulls_first))| (value, descending, nulls_first)))
            .collect::<Result<_>>()?;
        let window = Window { partition, order, ..Window::of(WindowFunction::RowNumber) };
        let frame = self.frame(spec)?;

        if let Definition::Aggregate(_) = entry.definition {
            let (aggregate, value) = self.measure(function)?;
            let grows = frame.start.is_none() != frame.end.is_none();
            refuse([(grows && matches!(aggregate, Aggregate::Percentile(_)), &format!("A running {}", entry.name))])?;
            return Ok(self.add_window(Window {
                function: WindowFunction::Aggregate(aggregate, frame),
                value: Some(value),
                ..window
            }));
        }
        refuse([(
            function.filter.is_some() || is_distinct(function),
            &format!("DISTINCT or FILTER in {}", entry.name),
        )])?;
        let arguments = self.arguments(entry, function)?;
        let (function, values) = entry.window(arguments, frame)?;
        let (mut values, clash) =
            if values.is_empty() { (Vec::new(), None) } else { crate::operators::unified(values) };
        self.warn_of(clash);
        let default = (values.len() > 1).then(|| values.remove(1));
        let result = self.add_window(Window { function: function.clone(), value: values.pop(), ..window.clone() });
        Ok(match default {
            // The default is for rows beyond the partition's end, not for nulls within it.
            Some(default) => Expr::when(
                self.add_window(Window { function, value: Some(Expr::boolean(true)), ..window }),
                result,
                default,
            ),
            None => result,
        })
    }

    fn add_window(&mut self, window: Window<Expr>) -> Expr {
        let plan = self.host.plan();
        self.relation.op = plan.window(self.relation.op, &self.name, window);
        plan.marker(self.relation.op)
    }

    fn frame(&mut self, spec: &WindowSpec) -> Result<Frame> {
        let Some(frame) = &spec.window_frame else {
            return Ok(Frame { start: None, end: (!spec.order_by.is_empty()).then_some(0), with_ties: true });
        };
        let with_ties = frame.units != WindowFrameUnits::Rows;
        let mut offset = |bound: &Bound, is_start: bool| match bound {
            Bound::CurrentRow => Ok(Some(0)),
            Bound::Preceding(None) | Bound::Following(None) if matches!(bound, Bound::Preceding(_)) == is_start => {
                Ok(None)
            }
            Bound::Preceding(Some(_)) | Bound::Following(Some(_)) if with_ties => {
                Err(unsupported(format!("{} with a distance", frame.units)).hint("Use ROWS."))
            }
            Bound::Preceding(Some(rows)) | Bound::Following(Some(rows)) => match self.value(rows)?.constant() {
                Some(&Value::Int(rows @ 0..)) => {
                    Ok(Some(if matches!(bound, Bound::Preceding(_)) { -rows } else { rows }))
                }
                _ => Err(unsupported(format!("The distance {rows}")).hint("Use a whole number of rows.")),
            },
            _ => Err(unsupported(format!("{bound} at this end of a frame"))),
        };
        Ok(Frame {
            start: offset(&frame.start_bound, true)?,
            end: offset(frame.end_bound.as_ref().unwrap_or(&Bound::CurrentRow), false)?,
            with_ties,
        })
    }
}

/// Whether a key descends, and whether its nulls come first.
pub fn direction(key: &ast::OrderByExpr) -> Result<(bool, bool)> {
    refuse([
        (key.with_fill.is_some(), "WITH FILL"),
        (matches!(key.options.sort, Some(ast::OrderBySort::Using(_))), "ORDER BY … USING"),
    ])?;
    Ok((key.options.sort == Some(ast::OrderBySort::Desc), key.options.nulls_first == Some(true)))
}
