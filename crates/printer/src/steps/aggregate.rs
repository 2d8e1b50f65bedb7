//! Aggregates, for groups and for windows.

use rowloom_plan::template::{GREATEST_FLOAT, type_of, with};
use rowloom_plan::{Aggregate, DataType, Dialect, Field, LARGE_UNIT, Measure, OpId, Overflow, Result};

use crate::expr::{filled, units, unsupported};
use crate::order::Key;
use crate::{Printer, Purpose, Relation};

pub fn needs_order(aggregate: &Aggregate) -> bool {
    match aggregate {
        Aggregate::Distinct(inner) => needs_order(inner),
        other => matches!(other, Aggregate::First | Aggregate::Last | Aggregate::Joined(_)),
    }
}

/// Spark adds floats in any order, and loses the small among the large. Cut into bands of 26 bits, they add up exactly.
fn sum_in_bands(over: &str) -> String {
    let down_to = [67_108_864.0, 1.0, 1.0 / 67_108_864.0].map(|unit: f64| format!("rint(#0 / {unit:e}) * {unit:e}"));
    let [high, whole, fine] = &down_to;
    let bands = [high.clone(), format!("{whole} - {high}"), format!("{fine} - {whole}"), format!("#0 - {fine}")];
    format!("nanvl({}, sum(#0){over})", bands.map(|band| format!("sum({band}){over}")).join(" + "))
}

/// An aggregate of one column.
pub struct Call<'a> {
    pub aggregate: &'a Aggregate,
    pub column: (String, DataType),
    /// Grows with the rows' order.
    pub rank: String,
    /// Empty for a group.
    pub over: String,
}

impl Printer<'_> {
    pub(super) fn aggregate(&mut self, id: OpId, keys: &[usize], measures: &[Measure]) -> Result<Relation> {
        let op = &self.plan[id];
        let minds_order = !keys.is_empty() || measures.iter().any(|measure| needs_order(&measure.aggregate));
        let input = if minds_order { self.positioned(id, op.inputs[0])? } else { self.relation(op.inputs[0])? };
        let value = |(place, Measure { aggregate, column }): (usize, &Measure)| {
            let column = (input.columns[*column].clone(), self.plan[op.inputs[0]].fields[*column].dtype);
            let call = Call { aggregate, column, rank: input.rank(self.dialect), over: String::new() };
            self.aggregated(id, &op.fields[keys.len() + place].name, call)
        };
        let values = measures.iter().enumerate().map(value).collect::<Result<_>>()?;
        Ok(self.grouped(id, &input, keys, values))
    }

    /// Each group stands where its first row did.
    pub(super) fn grouped(&mut self, id: OpId, input: &Relation, keys: &[usize], values: Vec<String>) -> Relation {
        let keys = Vec::from_iter(keys.iter().map(|key| input.columns[*key].clone()));
        let (names, least) = (input.keys(), format!("min({})", input.rank(self.dialect)));
        let (order, firsts) = match names.len() {
            _ if keys.is_empty() => (vec![Key::ROW], vec!["count(*) * 0".into()]),
            1 => (input.order.clone(), vec![least]),
            _ => (input.order.clone(), names.iter().map(|name| format!("({least}).{name}")).collect()),
        };
        let by = if keys.is_empty() { String::new() } else { format!("\nGROUP BY {}", keys.join(", ")) };
        let shape = self.shape(id, &order);
        let sql = format!("{}\nFROM {}{by}", shape.select([keys, values, firsts].concat()), input.name);
        self.step(id, "", sql, &[input], shape)
    }

    /// `name` is the result's.
    pub(super) fn aggregated(&self, id: OpId, name: &str, call: Call) -> Result<String> {
        let (dialect, of) = (self.dialect, call.column.1);
        let (aggregate, is_distinct) = match call.aggregate {
            Aggregate::Distinct(inner) => (&**inner, true),
            other => (other, false),
        };
        // The window stands in a template as an argument, since it holds the user's names.
        let over = if call.over.is_empty() { "" } else { " #2" };
        let from_set = is_distinct && dialect == Dialect::Spark && !over.is_empty();
        let each = |function: &str, value: &str| {
            format!("{function}({}{value}){over}", if is_distinct { "DISTINCT " } else { "" })
        };
        let count =
            if from_set { format!("CAST(cardinality(collect_set(#0){over}) AS BIGINT)") } else { each("count", "#0") };
        let list = |value: &str| match dialect {
            Dialect::Duckdb => format!("list({value}) FILTER (WHERE #0 IS NOT NULL){over}"),
            Dialect::Spark => format!("collect_list(CASE WHEN #0 IS NOT NULL THEN {value} END){over}"),
        };
        let wide = dialect.pick(
            "#0".into(),
            format!("CAST(#0 AS {})", type_of(DataType::Decimal { scale: of.scale().unwrap_or(0) })),
        );
        let (unit, mut texts) = (format!("1e{}", of.scale().unwrap_or(0)), Vec::new());
        let float_sum = match dialect {
            Dialect::Spark if !is_distinct => sum_in_bands(over),
            _ => each(dialect.pick("fsum", "sum"), "#0"),
        };
        // What has left the floats' range, although no value had, is tried `otherwise` and then fails.
        let in_range = |value: &str, otherwise: &str| {
            format!(
                "CASE WHEN abs({value}) <= {GREATEST_FLOAT} OR max(abs(#F0)){over} > {GREATEST_FLOAT} THEN {value} \
                 WHEN abs({otherwise}) <= {GREATEST_FLOAT} THEN {otherwise} WHEN {value} IS NOT NULL THEN #3 END"
            )
        };
        let sum_over = |divisor: &str| {
            let in_large_units = each("sum", &format!("#0 / {LARGE_UNIT:e}"));
            in_range(&format!("({float_sum}){divisor}"), &format!("{in_large_units}{divisor} * {LARGE_UNIT:e}"))
        };
        let spread = |function: &str| match of {
            DataType::Float => in_range(&each(function, "#0"), "CAST(NULL AS DOUBLE)"),
            _ => each(function, "#F0"),
        };
        let result = aggregate.result_type(of).unwrap_or(DataType::Empty);
        let template = match aggregate {
            Aggregate::Count => count,
            _ if of == DataType::Empty => format!("max(CAST(NULL AS {})){over}", type_of(result)),
            Aggregate::Min => format!("min(#0){over}"),
            Aggregate::Max => format!("max(#0){over}"),
            Aggregate::Joined(separator) => {
                texts.push(separator.clone());
                let pair =
                    dialect.pick("struct_pack(place := #1, text := #T0)", "named_struct('place', #1, 'text', #T0)");
                let parts = format!("list_transform(list_sort({}), lambda _v: _v.text)", list(pair));
                let once = dialect
                    .pick("list_filter(_all, lambda _v, _i: list_position(_all, _v) = _i)", "array_distinct(_all)");
                let joined = format!("array_to_string({}, #a)", if is_distinct { once } else { "_all" });
                with("_all", &parts, &format!("CASE WHEN array_length(_all) > 0 THEN {joined} END"))
            }
            Aggregate::First | Aggregate::Last | Aggregate::Percentile(_) | Aggregate::Distinct(_) if is_distinct => {
                return Err(unsupported(dialect, "This aggregate", "it does not take DISTINCT"));
            }
            _ if from_set => return Err(unsupported(dialect, "This aggregate", "it takes no DISTINCT over a window")),
            Aggregate::First => format!("{}(#0, #1){over}", dialect.pick("arg_min_null", "min_by")),
            Aggregate::Last | Aggregate::Distinct(_) => {
                format!("{}(#0, #1){over}", dialect.pick("arg_max_null", "max_by"))
            }
            Aggregate::Sum if of == DataType::Float => sum_over(""),
            Aggregate::Sum if self.purpose == Purpose::Export => {
                format!("CAST({} AS {})", each("sum", &wide), type_of(of))
            }
            Aggregate::Sum => {
                let sum = format!("TRY_CAST({} AS {})", each("try_sum", &wide), type_of(of));
                format!("coalesce({sum}, CASE WHEN {count} > 0 THEN #3 END)")
            }
            Aggregate::Average if of == DataType::Float => sum_over(&format!(" / nullif({count}, 0)")),
            Aggregate::Average => {
                format!("({} / (nullif({count}, 0) * {unit}))", units(&each("sum", &wide), of, "DOUBLE"))
            }
            Aggregate::Variance => spread("var_samp"),
            Aggregate::StandardDeviation => spread("stddev_samp"),
            Aggregate::Percentile(fraction) => {
                let place = format!("({fraction:e} * (array_length(_all) - 1))");
                let [below, above] =
                    ["floor", "ceil"].map(|way| format!("list_extract(_all, CAST({way}({place}) AS INT) + 1)"));
                let between = format!("({below} / 2 + ({above} / 2 - {below} / 2) * ({place} - floor({place}))) * 2");
                let value = format!("CASE WHEN {place} = floor({place}) THEN {below} ELSE {between} END / {unit}");
                let sorted = format!("list_sort({})", list(&units("#0", of, "DOUBLE")));
                with("_all", &sorted, &format!("CASE WHEN array_length(_all) > 0 THEN {value} END"))
            }
        };
        let too_large = Overflow::notice(&Field::new(name, of)).message;
        let others = [call.rank, call.over, self.failure(id, &too_large, None)].map(|sql| (sql, DataType::Empty));
        Ok(filled(dialect, &template, &[&[call.column], &others[..]].concat(), &texts))
    }
}
