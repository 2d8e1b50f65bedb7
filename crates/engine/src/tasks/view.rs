//! Looking at a port's rows in another order, or only at some. It is planned like any node, and changes no workflow.

use std::sync::Arc;

use rowloom_nodes::{Context, Input, Overrides, Planned, node_type};
use rowloom_plan::{DataType, Expr, Function, Kernel, Notice, OpId, Result, Scalar, Sql, Value};
use rowloom_sql::Text;
use serde::{Deserialize, Serialize};
use serde_json::{Value as Json, json};
use utoipa::ToSchema;

use super::Work;
use crate::{Outcome, PortName};

/// What a view's notices give as their node. No real node can have this id.
pub const VIEW: &str = "(view)";

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct View {
    /// Keeps the rows that hold this text in any cell, in any letter case.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    pub search: Option<String>,
    /// A condition, as in Filter.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    pub filter: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    pub sort: Option<Vec<SortBy>>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct SortBy {
    pub column: String,
    pub descending: bool,
}

impl Work<'_> {
    /// The rows of a port, or those that arrive at an Output. Further operators are credited to the view.
    pub(super) fn viewed(&mut self, name: &PortName, view: &View) -> Outcome<OpId> {
        let place = self.graph.find(&name.node)?;
        let (node, compiled) = (&self.graph.nodes[place], &self.compiled.nodes[place]);
        self.require_sound()?;
        let op = match &compiled.planned.sink {
            Some(sink) if name.port.as_ref().is_none_or(|port| node.ports.inputs.contains(port)) => Some(sink.shown),
            _ if node.is_bypassed && node.ports.outputs.is_empty() => self.compiled.feed(node.feeds[0]),
            _ => self
                .compiled
                .feed(Some((place, node.output_port(name.port.as_deref()).map_err(|fault| fault.at(&node.id))?))),
        };
        let mut op = op.ok_or_else(|| Notice::internal("a sound node has no plan"))?;
        self.compiled.plan.enter_node(VIEW);
        if let Some(condition) = view.filter.as_ref().filter(|condition| !condition.trim().is_empty()) {
            op = self.through(op, "filter", json!({"condition": condition}))?;
        }
        if let Some(text) = view.search.as_ref().filter(|text| !text.is_empty()) {
            let (cells, wanted) = (self.compiled.plan.columns(op).into_iter(), text.to_lowercase());
            let tests: Vec<_> =
                cells.filter_map(|(_, cell)| containing(cell, &wanted).transpose()).collect::<Result<_>>()?;
            op = self.compiled.plan.filter(op, Expr::any(tests));
        }
        if let Some(by) = view.sort.as_ref().filter(|by| !by.is_empty()) {
            op = self.through(op, "sort", json!({"by": by}))?;
        }
        Ok(op)
    }

    /// The first output of a node that is in no workflow.
    pub(super) fn through(&mut self, input: OpId, kind: &str, config: Json) -> Result<OpId> {
        // Names and values are meant as they are, so `${` is no parameter in them.
        let node = node_type(kind)?.exactly(config).map_err(|fault| fault.at(VIEW))?;
        self.in_view(input, |context| Ok(context.plan_node(&*node)?[0]))
    }

    /// A condition over some rows, and the operator that it is over, which has more columns if it needs windows.
    pub(super) fn condition(&mut self, input: OpId, text: &str) -> Result<(OpId, Expr)> {
        let width = self.compiled.plan[input].fields.len();
        self.in_view(input, |mut context| {
            rowloom_sql::condition(&mut context, Text { text, path: "condition" }, input, width)
        })
    }

    fn in_view<T>(&mut self, input: OpId, plan: impl FnOnce(Context) -> Result<T>) -> Result<T> {
        let context = Context {
            node: VIEW,
            plan: &mut self.compiled.plan,
            data: self.session,
            inputs: vec![Input::new(input, String::new())],
            types: &Overrides::new(),
            parameters: &self.graph.parameters,
            planned: &mut Planned::default(),
        };
        plan(context).map_err(|fault| fault.at(VIEW))
    }
}

/// Whether a cell's text form holds some text, which is in lower case. `None` if no value of its type could.
fn containing(cell: Expr, wanted: &str) -> Result<Option<Expr>> {
    let dtype = cell.dtype;
    if dtype == DataType::Text && !wanted.is_ascii() {
        // Dialects differ on the small forms of letters such as Σ and İ, which the formulas' own `lower` allows for.
        let small = rowloom_sql::call("lower", vec![cell])?;
        return rowloom_sql::call("contains", vec![small, Expr::text(wanted)]).map(Some);
    }
    let is_numeric = |text: &str| text.bytes().all(|byte| byte.is_ascii_digit() || b"-+.: tze".contains(&byte));
    let could = match dtype {
        DataType::Text | DataType::Float => true,
        DataType::Boolean => "true".contains(wanted) || "false".contains(wanted),
        DataType::Empty => false,
        _ => is_numeric(wanted),
    };
    let kernel: Arc<Kernel> = Arc::new(move |arguments| {
        let (cell, wanted) = (arguments[0].text(dtype).unwrap_or_default(), arguments[1].as_str());
        let holds = match wanted.as_bytes() {
            [first, ..] if cell.is_ascii() => cell
                .as_bytes()
                .windows(wanted.len())
                .any(|part| part[0].to_ascii_lowercase() == *first && part.eq_ignore_ascii_case(wanted.as_bytes())),
            _ => cell.to_lowercase().contains(wanted),
        };
        Ok(Value::Bool(holds))
    });
    let sql = Sql::Both("contains(lower(#T0), #1)");
    let search = Scalar { name: "view.search", takes_nulls: false, can_raise: false, kernel, sql };
    Ok(could.then(|| Expr::call(Function::Scalar(search), vec![cell, Expr::text(wanted)], DataType::Boolean)))
}
