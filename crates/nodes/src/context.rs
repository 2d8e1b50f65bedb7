//! What a node has to hand while it plans itself.

use std::collections::BTreeMap;

use indexmap::IndexMap;
use rowloom_plan::{
    Check, Conversion, ConversionSurvey, Field, Notice, OpId, Phrase, Plan, Pull, Pulled, ReadRequest, Result,
    SourceFiles, Target, Term, TypeName, TypeOverride, TypeRule, Value, limits, names, quoted,
};
use rowloom_sql::Mention;

use crate::{Account, Configured, Gap, Parameters};

pub type Overrides = IndexMap<String, TypeOverride>;

/// The questions that only the data can answer. Types depend on every value, so planning has to ask.
pub trait Data {
    fn read(&self, request: &ReadRequest) -> Result<SourceFiles>;

    fn pull(&self, pull: &Pull) -> Result<Pulled>;

    /// Fails if this target may not be written, or another node of the workflow already writes it.
    fn claim(&self, target: &Target, node: &str) -> Result<()>;

    fn count(&self, plan: &Plan, op: OpId) -> Result<u64>;

    /// The start of an operator's first column.
    fn first_values(&self, plan: &Plan, op: OpId, limit: u64) -> Result<Vec<Value<'static>>>;

    fn survey(&self, plan: &Plan, op: OpId, column: usize, to: TypeName) -> Result<ConversionSurvey>;
}

#[derive(Clone)]
pub struct Input {
    pub op: OpId,
    /// The label, or else the id, of the node that it comes from.
    pub label: String,
    /// The port that it arrives at, if it comes by a wire.
    pub port: Option<String>,
    /// The id of the node that it comes from, likewise.
    pub node: Option<String>,
    /// That node's [`Configured::source_column`].
    pub source_column: Option<String>,
}

impl Input {
    /// One that comes by no wire.
    pub fn new(op: OpId, label: String) -> Self {
        Self { op, label, port: None, node: None, source_column: None }
    }

    /// How a message refers to it.
    pub(crate) fn mention(&self) -> Phrase {
        match self.node.clone() {
            Some(id) => Phrase::term(quoted(&self.label), Term::Node { id }),
            None => quoted(&self.label).into(),
        }
    }
}

#[derive(Clone, Debug)]
pub struct Sink {
    /// The rows that arrive at the node, which is what its preview shows.
    pub shown: OpId,
    /// The whole of what the target will hold.
    pub written: OpId,
    pub target: Target,
}

/// All that planning a node gives, besides the operators of its ports.
#[derive(Clone, Debug, Default)]
pub struct Planned {
    pub notices: Vec<Notice>,
    pub detected: BTreeMap<String, String>,
    pub choices: BTreeMap<String, Vec<String>>,
    /// Operators that exist for their notices. Previews run them, and plain runs do not.
    pub diagnostics: Vec<OpId>,
    pub gaps: Vec<Gap>,
    /// Where its formulas or query name a column.
    pub mentions: Vec<Mention>,
    pub sink: Option<Sink>,
    /// With none, the node has the usual one.
    pub accounts: Vec<Account>,
}

pub struct Context<'a> {
    pub node: &'a str,
    pub plan: &'a mut Plan,
    pub data: &'a dyn Data,
    pub inputs: Vec<Input>,
    pub types: &'a Overrides,
    pub parameters: &'a Parameters,
    pub planned: &'a mut Planned,
}

impl Context<'_> {
    /// Plans a node, type overrides included.
    pub fn plan_node(mut self, node: &dyn Configured) -> Result<Vec<OpId>> {
        self.plan.enter_node(self.node);
        let outputs = node.plan(&mut self)?;
        outputs.iter().try_for_each(|op| limits::check_columns(self.fields(*op).len()))?;
        self.override_types(outputs)
    }

    pub(crate) fn input(&self, port: usize) -> OpId {
        self.inputs[port].op
    }

    pub(crate) fn fields(&self, op: OpId) -> &[Field] {
        &self.plan[op].fields
    }

    pub(crate) fn find(&self, op: OpId, name: &str, setting: &str) -> Result<usize> {
        names::find(self.fields(op), name).map_err(|fault| fault.setting(setting))
    }

    /// The positions of the named columns, each once.
    pub(crate) fn find_each(&self, op: OpId, names: &[String], setting: &str) -> Result<Vec<usize>> {
        let found: indexmap::IndexSet<usize> =
            names.iter().map(|name| self.find(op, name, setting)).collect::<Result<_>>()?;
        Ok(found.into_iter().collect())
    }

    /// The named columns, or all of them if none is named.
    pub(crate) fn find_or_all(&self, op: OpId, names: &[String], setting: &str) -> Result<Vec<usize>> {
        if names.is_empty() { Ok((0..self.fields(op).len()).collect()) } else { self.find_each(op, names, setting) }
    }

    /// Every row, and an error if a key is null.
    pub(crate) fn without_null_keys(&mut self, mut rows: OpId, key: &[usize], code: &str, setting: &str) -> OpId {
        for index in key {
            let name = &self.fields(rows)[*index].name;
            let message = format!("The key {} is null in {}.", quoted(name), Check::ROWS);
            let notice = Notice::error(code, message)
                .setting(setting)
                .column(name)
                .hint("Fill those keys in, or choose another key.");
            rows = self.plan.check(rows, Check::rows(self.plan.column(rows, *index).null_test(), Vec::new(), notice));
        }
        rows
    }

    pub(crate) fn pulled(&mut self, pull: &Pull) -> Result<OpId> {
        let Pulled { table, loaded } = self.data.pull(pull)?;
        self.planned.notices.extend(loaded.notices);
        self.planned.detected = loaded.detected;
        Ok(self.plan.scan(table, loaded.fields))
    }

    pub(crate) fn notify(&mut self, notice: Box<Notice>) {
        self.planned.notices.push(*notice);
    }
}

impl rowloom_sql::Host for Context<'_> {
    fn plan(&mut self) -> &mut Plan {
        self.plan
    }

    fn parameter(&self, name: &str) -> Result<String> {
        self.parameters.get(name).map(String::from)
    }

    fn notify(&mut self, notice: Box<Notice>) {
        Context::notify(self, notice);
    }

    fn conversion(&mut self, values: OpId, rule: &TypeRule) -> Result<Conversion> {
        Context::conversion(self, values, 0, rule, &Default::default())
    }

    fn count(&mut self, op: OpId) -> Result<u64> {
        self.data.count(self.plan, op)
    }

    fn mention(&mut self, mention: Mention) {
        self.planned.mentions.push(mention);
    }
}
