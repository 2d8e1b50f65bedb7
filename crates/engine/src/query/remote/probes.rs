//! What has to be known of each operator, as aggregates over the steps of its query.
//!
//! Where a pass over a step is made anyway, Spark observes them on the way. It counts rows again if it works them out
//! again, as after losing an executor, so such answers are thrown away and asked for by a query of their own.

use std::collections::{BTreeMap, HashMap, HashSet};

use rowloom_plan::{Aggregate, DataType, Dialect, Expr, Notice, OpId, OpKind, Plan, Result, WindowFunction};
use rowloom_printer::{Printer, ROW_IN_TASK, Relation, Source, Sources, StepId, carried};
use rowloom_spark::{Observed, Query, Summaries};

use crate::cluster::Cluster;
use crate::session::Session;

/// One aggregate of one step.
#[derive(Clone, Copy)]
pub struct Ask(StepId, usize);

/// How many rows meet a condition, and some values of the first.
#[derive(Clone, Copy)]
pub struct Matching {
    pub rows: Ask,
    pub first: Ask,
}

#[derive(Default)]
pub struct Asks {
    /// Absent where the count follows from the inputs'. For `Unmatched` it may count the others instead.
    pub rows: Option<Ask>,
    pub counts_matched: bool,
    /// Each call that may have no value, the column that it is in, and its arguments where it has none.
    pub hazards: Vec<(Expr, String, Matching)>,
    pub check: Option<Matching>,
    pub total: Option<Ask>,
    pub blank_and_short: Option<[Ask; 2]>,
}

#[derive(Default)]
struct Probe {
    /// Conditions that are worked out once, as the columns `_meets_0` and so on.
    conditions: Vec<String>,
    aggregates: Vec<String>,
    answers: Option<Vec<Option<String>>>,
}

#[derive(Default)]
pub struct Probes {
    steps: BTreeMap<StepId, Probe>,
    pub asks: HashMap<OpId, Asks>,
    /// The steps that Spark may stop reading before their end.
    undrained: HashSet<StepId>,
}

impl Probes {
    pub fn plan(
        plan: &Plan,
        session: &Session,
        printer: &mut Printer,
        involved: &[OpId],
        unknown: &[OpId],
    ) -> Result<Self> {
        let mut probes = Self::default();
        for id in unknown {
            let asks = probes.asks_of(plan, session, printer, *id).map_err(|fault| fault.at(&plan[*id].node))?;
            probes.asks.insert(*id, asks);
        }
        // A join need not read the side that it looks up, where the other has no rows.
        let looked_up = |id: &OpId| match plan[*id].kind {
            OpKind::Join { .. } => Some(plan[*id].inputs[1]).filter(|right| !session.is_small(plan, *right)),
            OpKind::Unmatched => Some(plan[plan[*id].inputs[0]].inputs[0]),
            _ => None,
        };
        let sides = involved.iter().filter(|id| printer.step_of(**id).is_some()).filter_map(looked_up);
        let computed = plan.upstream(sides).into_iter().filter(|id| !matches!(plan[*id].kind, OpKind::Scan { .. }));
        probes.undrained.extend(computed.filter_map(|id| printer.step_of(id)));
        Ok(probes)
    }

    fn ask(&mut self, rows: &Relation, aggregate: String) -> Ask {
        Ask(rows.step, place_of(aggregate, &mut self.steps.entry(rows.step).or_default().aggregates))
    }

    fn column_for(&mut self, rows: &Relation, condition: String) -> String {
        format!("_meets_{}", place_of(condition, &mut self.steps.entry(rows.step).or_default().conditions))
    }

    fn matching(&mut self, rows: &Relation, condition: &str, values: &[(String, DataType)]) -> Matching {
        let values = Vec::from_iter(values.iter().map(|(value, dtype)| carried(value, *dtype))).join(", ");
        let condition = self.column_for(rows, condition.to_owned());
        let ranked = format!("named_struct('rank', {}, 'cells', array({values}))", rows.rank(Dialect::Spark));
        let first = format!("to_json(min(CASE WHEN {condition} THEN {ranked} END).cells)");
        let first = if values.is_empty() { "max('[]')".into() } else { first };
        Matching { rows: self.ask(rows, format!("count_if({condition})")), first: self.ask(rows, first) }
    }

    fn asks_of(&mut self, plan: &Plan, session: &Session, printer: &mut Printer, id: OpId) -> Result<Asks> {
        let (op, mut asks) = (&plan[id], Asks::default());
        let named: Vec<(&Expr, &str)> = match &op.kind {
            OpKind::Project { columns } => columns.iter().zip(op.fields.iter().map(|field| &*field.name)).collect(),
            _ => op.essential_expressions().into_iter().map(|condition| (condition, "")).collect(),
        };
        for (expr, column) in named.into_iter().filter(|(expr, _)| !expr.children().is_empty()) {
            let input = printer.sight(op.inputs[0])?;
            for hazard in input.hazards(expr)? {
                let types = hazard.call.children().iter().map(|child| child.dtype);
                let found = self.matching(
                    &input.rows,
                    &hazard.condition,
                    &Vec::from_iter(hazard.arguments.into_iter().zip(types)),
                );
                asks.hazards.push((hazard.call, column.to_owned(), found));
            }
        }
        match &op.kind {
            OpKind::Scan { table } => {
                let Some(source) = session.require_cluster()?.own_source(*table) else { return Ok(asks) };
                let rows = printer.relation(id)?;
                let Some(lines) = printer.unfiltered(id).filter(|_| matches!(*source, Source::Delimited { .. })) else {
                    return Ok(Asks { rows: Some(self.ask(&rows, "count(*)".into())), ..asks });
                };
                // Observing a hash of them makes Spark convert all the cells, whatever else reads them.
                let typed = lines.columns.iter().zip(&op.fields).filter(|(_, field)| field.dtype != DataType::Text);
                let typed = String::from_iter(typed.map(|(column, _)| format!(", {column}")));
                let hashed = self.column_for(lines, format!("hash(0{typed}) = 0"));
                self.ask(lines, format!("max({hashed})"));
                let [rows, blank, short] = ["NOT _is_blank", "_is_blank", "_is_short"]
                    .map(|flag| self.ask(lines, format!("count_if({flag})")));
                (asks.rows, asks.blank_and_short) = (Some(rows), Some([blank, short]));
            }
            OpKind::Filter { condition } => {
                let input = printer.sight(op.inputs[0])?;
                asks.rows = Some(self.ask(&input.rows, format!("count_if({})", input.meeting(condition)?)));
            }
            OpKind::Check(check) => {
                let input = printer.sight(op.inputs[0])?;
                let quoted = |column: &usize| (input.rows.columns[*column].clone(), op.fields[*column].dtype);
                let quoted = Vec::from_iter(check.quote.iter().map(quoted));
                asks.check = Some(self.matching(&input.rows, &input.meeting(&check.condition)?, &quoted));
            }
            OpKind::Total { column } => {
                let input = printer.sight(op.inputs[0])?;
                let value = format!(
                    "CASE WHEN {} THEN {} END",
                    input.meeting(&Expr::boolean(true))?,
                    input.rows.columns[*column]
                );
                asks.total = Some(self.ask(&input.rows, units_in_all(&value, op.fields[*column].dtype)));
            }
            OpKind::Unmatched => {
                let (join, cluster) = (op.inputs[0], session.require_cluster()?);
                let right = printer.right_row(join)?.filter(|_| cluster.can_gather_matches(plan, join));
                asks.counts_matched = right.is_some();
                asks.rows = Some(match right {
                    Some(right) => self.ask(&printer.relation(join)?, count_of_distinct(&right)),
                    None => self.ask(&printer.relation(id)?, "count(*)".into()),
                });
            }
            OpKind::Join { .. } | OpKind::Aggregate { .. } | OpKind::Pivot { .. } | OpKind::Split { .. } => {
                asks.rows = Some(self.ask(&printer.relation(id)?, "count(*)".into()));
            }
            _ => {}
        }
        // A sum that is too large fails a run even if nothing reads it.
        for column in sums_of(plan, id) {
            let rows = printer.relation(id)?;
            self.ask(&rows, format!("count({})", rows.columns[column]));
        }
        Ok(asks)
    }

    fn is_open(&self, step: StepId) -> bool {
        self.steps.get(&step).is_some_and(|probe| probe.answers.is_none())
    }

    fn summary(&self, step: StepId, more: Option<&str>) -> String {
        let all = self.steps[&step].aggregates.iter().map(String::as_str).chain(more);
        format!(
            "to_json(array({}))",
            Vec::from_iter(all.map(|aggregate| format!("CAST({aggregate} AS STRING)"))).join(", ")
        )
    }

    /// The start of a query that adds the step's conditions to its columns.
    fn with_conditions(&self, step: StepId) -> String {
        let conditions = self.steps[&step].conditions.iter().enumerate();
        conditions
            .fold("SELECT *".into(), |select, (place, condition)| format!("{select}, {condition} AS _meets_{place}"))
    }

    /// `select`, observing every step before it that still lacks its answers.
    pub fn watching(&self, printer: &Printer, select: &str, reads: &[StepId]) -> Query {
        let is_watched = |step| self.is_open(step) && !self.undrained.contains(&step);
        let statement = printer.statement(select, reads, is_watched);
        Query {
            sql: statement.sql,
            tables: statement.lacks.iter().map(|step| self.observed(printer, *step, &is_watched)).collect(),
        }
    }

    fn observed(&self, printer: &Printer, step: StepId, is_watched: &impl Fn(StepId) -> bool) -> Observed {
        let definition = printer.definition(step, is_watched);
        let tables = definition.lacks.iter().map(|step| self.observed(printer, *step, is_watched)).collect();
        // The first row of each task names its partition, which shows any that ran twice.
        let tasks = format!("array_join(collect_list(CASE WHEN _task & {ROW_IN_TASK} = 0 THEN _task END), ' ')");
        Observed {
            name: printer.name_of(step).to_owned(),
            query: Query {
                sql: format!(
                    "{}, monotonically_increasing_id() AS _task FROM ({})",
                    self.with_conditions(step),
                    definition.sql
                ),
                tables,
            },
            summary: self.summary(step, Some(&tasks)),
        }
    }

    pub fn take(&mut self, printer: &Printer, summaries: Summaries) {
        for (step, probe) in self.steps.iter_mut().filter(|(_, probe)| probe.answers.is_none()) {
            let Some(mut answers) = summaries.get(printer.name_of(*step)).and_then(|summary| parsed(summary)) else {
                continue;
            };
            let tasks = answers.pop().flatten().unwrap_or_default();
            let mut seen = HashSet::new();
            // With no task at all, Spark may have left the step out.
            probe.answers = (!tasks.is_empty() && tasks.split(' ').all(|task| seen.insert(task))).then_some(answers);
        }
    }

    /// First by queries over the last steps, which observe those before them, and then of every step still open.
    pub fn ask_for_the_rest(&mut self, cluster: &Cluster, printer: &Printer) -> Result<()> {
        for observes in [true, false] {
            let open = Vec::from_iter(self.steps.keys().copied().filter(|step| self.is_open(*step)));
            let passed: HashSet<StepId> =
                open.iter().flat_map(|step| printer.definition(*step, |step| self.is_open(step)).lacks).collect();
            let asked = Vec::from_iter(
                open.into_iter().filter(|step| !observes || !passed.contains(step) || self.undrained.contains(step)),
            );
            if asked.is_empty() {
                break;
            }
            let select = |(place, step): (usize, &StepId)| {
                let rows =
                    format!("{} FROM {}", self.with_conditions(*step), Dialect::Spark.name(printer.name_of(*step)));
                format!("SELECT '{place}', {} FROM ({rows})", self.summary(*step, None))
            };
            let select = Vec::from_iter(asked.iter().enumerate().map(select)).join("\nUNION ALL\n");
            asked.iter().for_each(|step| _ = self.undrained.insert(*step));
            let (query, mut rows) = (self.watching(printer, &select, &asked), Vec::new());
            let mut keep = |more| {
                rows.extend(more);
                Ok(())
            };
            let summaries = cluster.spark()?.fetch(&query, &cluster.watch(), &mut keep)?;
            for row in rows {
                let step = row[0].as_deref().and_then(|place| asked.get(place.parse::<usize>().ok()?));
                let probe = step
                    .and_then(|step| self.steps.get_mut(step))
                    .ok_or_else(|| Notice::internal("Spark answered another query"))?;
                probe.answers = row[1].as_deref().and_then(parsed);
            }
            self.take(printer, summaries);
        }
        Ok(())
    }

    pub fn text(&self, Ask(step, place): Ask) -> Option<&str> {
        self.steps[&step].answers.as_ref()?[place].as_deref()
    }

    pub fn count(&self, ask: Ask) -> Result<u64> {
        self.text(ask).and_then(|count| count.parse().ok()).ok_or_else(|| Notice::internal("Spark gave no count"))
    }
}

/// Adds it if it is new.
fn place_of(item: String, all: &mut Vec<String>) -> usize {
    all.iter().position(|other| *other == item).unwrap_or_else(|| {
        all.push(item);
        all.len() - 1
    })
}

pub fn parsed(texts: &str) -> Option<Vec<Option<String>>> {
    serde_json::from_str(texts).ok()
}

/// An observed aggregate cannot be DISTINCT. Until it is full, this sketch holds a 63-bit hash of every value and so
/// estimates nothing, in less time and memory than `collect_set`. One that may be full gives null.
fn count_of_distinct(column: &str) -> String {
    const BITS: u32 = 26;
    let count = format!("theta_sketch_estimate(theta_sketch_agg({column}, {BITS}))");
    format!("nullif(least({count}, {full}), {full})", full = 1 << (BITS - 1))
}

/// A column's sum in the units of a [`rowloom_plan::Amount`], or null if it is too large.
fn units_in_all(column: &str, dtype: DataType) -> String {
    let exact = match dtype.scale() {
        Some(scale) => format!("CAST({column} AS DECIMAL(38, {scale}))"),
        None => format!("TRY_CAST(round(CAST({column} AS DOUBLE) * 1e9) AS DECIMAL(37, 0))"),
    };
    let sum = format!("replace(CAST(try_sum({exact}) AS STRING), '.', '')");
    format!("CASE WHEN count({column}) = 0 THEN '0' WHEN count({exact}) = count({column}) THEN {sum} END")
}

fn sums_of(plan: &Plan, id: OpId) -> Vec<usize> {
    let (op, is_sum) = (&plan[id], |aggregate: &Aggregate| {
        [Aggregate::Sum, Aggregate::Distinct(Aggregate::Sum.into())].contains(aggregate)
    });
    match &op.kind {
        OpKind::Aggregate { keys, measures } => (keys.len()..)
            .zip(measures)
            .filter(|(_, measure)| is_sum(&measure.aggregate))
            .map(|(column, _)| column)
            .collect(),
        OpKind::Zip => match &plan[op.inputs[1]].kind {
            OpKind::Window(window) if matches!(&window.function, WindowFunction::Aggregate(aggregate, _) if is_sum(aggregate)) =>
            {
                vec![op.fields.len() - 1]
            }
            _ => Vec::new(),
        },
        _ => Vec::new(),
    }
}
