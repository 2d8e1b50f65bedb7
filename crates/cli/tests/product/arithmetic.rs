//! Random sums, products and shares, compared with whole-number arithmetic on their digits.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use rowloom_engine::{Answer, PortName, Task};
use serde_json::json;

use crate::desk::Desk;

/// Units of `10^-scale`. With no places it is a whole number, which must fit 64 bits.
#[derive(Clone, Copy, Debug)]
struct Exact(i128, u32);

impl Exact {
    fn text(self) -> String {
        let digits = format!("{:0width$}", self.0.abs(), width = self.1 as usize + 1);
        let (whole, fraction) = digits.split_at(digits.len() - self.1 as usize);
        format!("{}{whole}{}{fraction}", if self.0 < 0 { "-" } else { "" }, if self.1 > 0 { "." } else { "" })
    }

    fn apply(self, operator: char, other: Self) -> Option<Self> {
        let scale = if operator == '*' { self.1 + other.1 } else { self.1.max(other.1) };
        let aligned = |number: Self| number.0.checked_mul(10_i128.pow(scale - number.1));
        let units = match operator {
            '*' => self.0.checked_mul(other.0)?,
            '+' => aligned(self)?.checked_add(aligned(other)?)?,
            _ => aligned(self)?.checked_sub(aligned(other)?)?,
        };
        (if scale == 0 { i64::try_from(units).is_ok() } else { units.unsigned_abs() < 10_u128.pow(38) })
            .then_some(Self(units, scale))
    }

    /// To one place, a half going away from zero.
    fn rounded(self) -> Self {
        let step = 10_i128.pow(self.1.saturating_sub(1));
        Self((self.0.abs() + step / 2) / step * self.0.signum(), self.1.min(1))
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 200, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn arithmetic_is_exact_or_fails(
        scales in prop::array::uniform3(prop::sample::select(vec![0, 0, 1, 2, 7])),
        rows in (1..64_u32).prop_flat_map(|bits| prop::collection::vec(prop::array::uniform3(any::<i64>().prop_map(move |units| units >> (63 - bits))), 1..6)),
        operators in prop::array::uniform2(prop::sample::select(vec!['+', '-', '*'])),
    ) {
        let rows: Vec<[Exact; 3]> = rows.iter().map(|row| [0, 1, 2].map(|column| Exact(row[column].into(), scales[column]))).collect();
        let mut desk = Desk::new();
        desk.write("t.csv", rows.iter().fold("a,b,c\n".to_owned(), |text, row| text + &row.map(Exact::text).join(",") + "\n"));
        let formulas = [("x", format!("(a {} b) {} c", operators[0], operators[1])), ("r", "round(x, 1)".into()), ("s", "sum(a) OVER ()".into())];
        desk.node("f", "formula", &["t"], json!({"columns": formulas.map(|(name, expression)| json!({"name": name, "expression": expression}))}));

        let total = Exact(rows.iter().map(|row| row[0].0).sum(), scales[0]).apply('+', Exact(0, 0));
        let expected = |[a, b, c]: &[Exact; 3]| a.apply(operators[0], *b)?.apply(operators[1], *c).and_then(|x| Some([x, x.rounded(), total?].map(|value| Some(value.text())).to_vec()));
        let expected: Option<Vec<_>> = rows.iter().map(expected).collect();

        let task = Task::Preview { port: PortName { node: "f".into(), port: None }, view: Default::default(), offset: 0, limit: 9, haste: None };
        match desk.perform(task) {
            Ok(Answer::Preview(preview)) => prop_assert_eq!(Some(Vec::from_iter(preview.rows.iter().map(|row| row[3..].to_vec()))), expected),
            other => prop_assert_eq!((other.unwrap_err().notices.pop().unwrap().code, expected), ("formula.failed".into(), None)),
        }
    }
}

/// Ways to write `net × rate ÷ 100`.
const TAXES: [&str; 9] = [
    "net * (rate / 100)",
    "net / 100 * rate",
    "net * rate / 100",
    "rate / 100 * net",
    "net / (100 / rate)",
    "net * (rate * 1e-2)",
    "net * (1 + rate / 100) - net",
    "net - net * ((100 - rate) / 100)",
    "(1 - (100 - rate) / 100) * net",
];

proptest! {
    #![proptest_config(ProptestConfig { cases: 12, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn every_spelling_of_a_share_rounds_as_its_exact_fraction_does(
        rows in (1..8_u32).prop_flat_map(|digits| prop::collection::vec((-10_i128.pow(digits)..10_i128.pow(digits), 1..=100_i128), 400)),
    ) {
        // Multiples of five make many results end in exactly a half.
        let rows = Vec::from_iter(rows.into_iter().map(|(fives, rate)| (fives * 5, rate)));
        let mut desk = Desk::new();
        desk.write("t.csv", rows.iter().fold("net,rate\n".to_owned(), |text, (cents, rate)| format!("{text}{},{rate}\n", Exact(*cents, 2).text())));
        let ways = ["CAST(round(@, 2) * 100 AS integer)", "CAST(CAST(@ AS decimal(18, 2)) * 100 AS integer)", "CAST(trunc(@, 2) * 100 AS integer)", "CAST(floor((@) * 100) AS integer)", "CAST(ceil((@) * 100) AS integer)"];
        let formulas = TAXES.iter().flat_map(|tax| ways.map(|way| way.replace('@', tax)));
        let columns = Vec::from_iter(formulas.map(|formula| json!({"name": formula, "expression": formula})));
        desk.node("f", "formula", &["t"], json!({"columns": columns}));

        let shown = desk.json(&["show", "flow.json", "f"]);
        for ((cents, rate), row) in rows.iter().zip(shown["rows"].as_array().unwrap()) {
            let hundredths = cents * rate;
            let nearest = (hundredths.abs() + 50) / 100 * hundredths.signum();
            let exact = [nearest, nearest, hundredths / 100, hundredths.div_euclid(100), -(-hundredths).div_euclid(100)];
            prop_assert_eq!(&row.as_array().unwrap()[2..], TAXES.map(|_| exact.map(|cents| json!(cents.to_string()))).concat(), "{} × {}", cents, rate);
        }
    }
}
