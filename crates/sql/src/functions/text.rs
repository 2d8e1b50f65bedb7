//! Text is counted in characters, from 1.

use std::borrow::Cow;

use rowloom_plan::DataType::{Boolean, Integer, Text};
use rowloom_plan::cell::parts;
use rowloom_plan::template::{self, SPACE};
use rowloom_plan::{Dialect, Spelling, Trouble, Value};

use super::signature::{Kind, Parameter};
use super::text_sql::{
    MOST_INT, bounded_sql, cased, kept_sql, lower_sql, padded_sql, reversed_sql, trim_sql, upper_sql,
};
use super::{Entry, Outcome, scalar};

const TEXT: Parameter = Kind::Text.named("text");
const PART: Parameter = Kind::Text.named("part");
const COUNT: Parameter = Kind::Whole.named("count");
const CHARACTERS: Parameter = Kind::Text.named("characters").optional();
const PADDED: &[Parameter] = &[TEXT, Kind::Whole.named("length"), Kind::Text.named("padding").optional()];
pub const LONGEST_MADE: usize = 1 << 20;

pub const FUNCTIONS: &[Entry] = &[
    scalar(
        "concat",
        &[Kind::Text.named("value").repeated()],
        "The values joined, skipping nulls. `a || b` is null if either is.",
        ("concat('A-', NULL, 17)", "A-17"),
        |call| call.gives_with_nulls(Text, |a| text(joined(a, ""))),
    )
    .sql("concat_ws('', #*)"),
    scalar(
        "concat_ws",
        &[Kind::Text.named("separator"), Kind::Text.named("value").repeated()],
        "The values joined with a separator, skipping nulls.",
        ("concat_ws(', ', 'Lyon', NULL, 'France')", "Lyon, France"),
        |call| call.gives_with_nulls(Text, |a| text(joined(&a[1..], a[0].as_str()))),
    )
    .sql_by(|call| {
        let values = Vec::from_iter((1..call.arguments.len()).map(|place| format!("#{place}")));
        Ok(Spelling::of(format!("concat_ws(coalesce(#0, ''), {})", values.join(", "))))
    }),
    scalar("||", &[TEXT, TEXT], "", ("'a' || 'b'", "ab"), |call| call.gives(Text, |a| text(joined(a, ""))))
        .sql("(#0 || #1)"),
    scalar("length", &[TEXT], "How many characters the text has.", ("length('Zoë')", "3"), |call| {
        call.gives(Integer, |a| Value::Int(a[0].as_str().chars().count() as i64))
    })
    .sql("CAST(length(#0) AS BIGINT)")
    .also(&["len", "char_length"]),
    scalar("upper", &[TEXT], "In capitals.", ("upper('straße')", "STRASSE"), |call| {
        call.gives(Text, |a| text(a[0].as_str().to_uppercase()))
    })
    .sql_by(|call| Ok(cased(call.dialect, upper_sql(call.dialect, "#0")))),
    scalar("lower", &[TEXT], "In small letters.", ("lower('ÅRE')", "åre"), |call| {
        call.gives(Text, |a| text(a[0].as_str().to_lowercase()))
    })
    .sql_by(|call| Ok(Spelling::of(lower_sql(call.dialect, "#0")))),
    scalar(
        "title",
        &[TEXT],
        "With a capital at the start of each word, and small letters elsewhere.",
        ("title('NEW york''s east-side')", "New York's East-Side"),
        |call| call.gives(Text, |a| text(titled(a[0].as_str()))),
    )
    .sql_by(|call| {
        let words = r"regexp_extract_all(#0, '[\p{L}\p{N}\x27’]*[^\p{L}\p{N}\x27’]|[\p{L}\p{N}\x27’]+', 0)";
        let word = [upper_sql(call.dialect, "substring(_v, 1, 1)"), lower_sql(call.dialect, "substring(_v, 2)")];
        let joined = format!("array_to_string(list_transform({words}, lambda _v: {}), '')", word.join(" || "));
        Ok(cased(call.dialect, joined))
    })
    .also(&["initcap", "proper"]),
    scalar(
        "trim",
        &[TEXT, CHARACTERS],
        "Without spaces, or these characters, at either end.",
        ("trim('  a b ')", "a b"),
        |call| call.gives(Text, |a| text(a[0].as_str().trim_matches(unwanted(a)))),
    )
    .sql_by(|call| Ok(trim_sql(call, call.dialect.pick("trim(#0, #1)", "btrim(#0, #1)"), template::trimmed("#0")))),
    scalar(
        "ltrim",
        &[TEXT, CHARACTERS],
        "Without spaces, or these characters, at the start.",
        ("ltrim('00720', '0')", "720"),
        |call| call.gives(Text, |a| text(a[0].as_str().trim_start_matches(unwanted(a)))),
    )
    .sql_by(|call| {
        let spaces = format!("regexp_replace(#0, '^{SPACE}+', '')");
        Ok(trim_sql(call, call.dialect.pick("ltrim(#0, #1)", "trim(LEADING #1 FROM #0)"), spaces))
    }),
    scalar(
        "rtrim",
        &[TEXT, CHARACTERS],
        "Without spaces, or these characters, at the end.",
        ("rtrim('done.!', '.!')", "done"),
        |call| call.gives(Text, |a| text(a[0].as_str().trim_end_matches(unwanted(a)))),
    )
    .sql_by(|call| {
        let spaces = format!(r"regexp_replace(#0, '{SPACE}+\z', '')");
        Ok(trim_sql(call, call.dialect.pick("rtrim(#0, #1)", "trim(TRAILING #1 FROM #0)"), spaces))
    }),
    scalar(
        "strip_zeros",
        &[TEXT],
        "Without the zeros that it starts with. Text of nothing but zeros keeps one.",
        ("strip_zeros('00420')", "420"),
        |call| {
            call.gives(Text, |a| match (a[0].as_str(), a[0].as_str().trim_start_matches('0')) {
                (zeros, "") => text(&zeros[..zeros.len().min(1)]),
                (_, rest) => text(rest),
            })
        },
    )
    .sql_by(|call| {
        let rest = call.dialect.pick("ltrim(#0, '0')", "trim(LEADING '0' FROM #0)");
        Ok(Spelling::of(format!("coalesce(nullif({rest}, ''), left(#0, 1))")))
    }),
    scalar(
        "left",
        &[TEXT, COUNT],
        "The first characters. A negative count gives all but the last ones.",
        ("left('02101', 3)", "021"),
        |call| call.gives(Text, |a| text(&a[0].as_str()[..boundary(a[0].as_str(), a[1].units(), a[1].units() < 0)])),
    )
    .sql_by(|call| Ok(Spelling::of(format!("left(#0, {})", kept_sql(call))))),
    scalar(
        "right",
        &[TEXT, COUNT],
        "The last characters. A negative count gives all but the first ones.",
        ("right('INV-0042', 4)", "0042"),
        |call| call.gives(Text, |a| text(&a[0].as_str()[boundary(a[0].as_str(), a[1].units(), a[1].units() >= 0)..])),
    )
    .sql_by(|call| Ok(Spelling::of(format!("right(#0, {})", kept_sql(call))))),
    scalar(
        "substring",
        &[TEXT, Kind::Whole.named("start"), COUNT.optional()],
        "The characters from a place on. The first is 1, and the last is -1.",
        ("substring('2026-03-04', 6, 2)", "03"),
        |call| {
            call.gives(Text, |a| {
                let (whole, start) = (a[0].as_str(), a[1].units());
                let rest = &whole[boundary(whole, if start > 0 { start - 1 } else { start }, start < 0)..];
                // As in all SQL, starting at 0 spends one of the count before the text begins.
                text(a.get(2).map_or(rest, |count| {
                    &rest[..boundary(rest, (count.units() - i128::from(start == 0)).max(0), false)]
                }))
            })
        },
    )
    .sql_by(|call| {
        let is_forward = call.constant(1).is_some_and(|start| start.units() > 0);
        let start = if is_forward { "#1" } else { "CASE WHEN #1 < 0 THEN length(#0) + #1 + 1 ELSE #1 END" };
        let count = if is_forward { "#2" } else { "CASE WHEN #1 = 0 AND #2 > 0 THEN #2 - 1 ELSE #2 END" };
        let count = (call.arguments.len() > 2).then(|| format!(", {}", bounded_sql(call, count, 0)));
        Ok(Spelling::of(format!("substring(#0, {}{})", bounded_sql(call, start, 1), count.unwrap_or_default())))
    })
    .also(&["substr", "mid"]),
    scalar(
        "position",
        &[PART, TEXT],
        "Where a part first stands in the text, or 0.",
        ("position('@', 'info@example.com')", "5"),
        |call| {
            call.gives(Integer, |a| {
                Value::Int(
                    a[1].as_str().find(a[0].as_str()).map_or(0, |at| a[1].as_str()[..at].chars().count() as i64 + 1),
                )
            })
        },
    )
    .sql("CAST(instr(#1, #0) AS BIGINT)"),
    scalar(
        "contains",
        &[TEXT, PART],
        "Whether the text has this part. Letter case counts.",
        ("contains('Rush order', 'rush')", "false"),
        |call| call.gives(Boolean, |a| Value::Bool(a[0].as_str().contains(a[1].as_str()))),
    )
    .sql("contains(#0, #1)"),
    scalar(
        "starts_with",
        &[TEXT, PART],
        "Whether the text starts with this part.",
        ("starts_with('SKU-1', 'SKU')", "true"),
        |call| call.gives(Boolean, |a| Value::Bool(a[0].as_str().starts_with(a[1].as_str()))),
    )
    .sql("starts_with(#0, #1)"),
    scalar(
        "ends_with",
        &[TEXT, PART],
        "Whether the text ends with this part.",
        ("ends_with('a.csv', '.csv')", "true"),
        |call| call.gives(Boolean, |a| Value::Bool(a[0].as_str().ends_with(a[1].as_str()))),
    )
    .sql("ends_with(#0, #1)"),
    scalar(
        "replace",
        &[TEXT, PART, Kind::Text.named("with")],
        "With every occurrence of a part replaced.",
        ("replace('408-555-0100', '-', '')", "4085550100"),
        |call| {
            call.gives(Text, |a| match (a[0].as_str(), a[1].as_str()) {
                (whole, part) if part.is_empty() || !whole.contains(part) => text(whole),
                (whole, part) => text(whole.replace(part, a[2].as_str())),
            })
        },
    )
    .sql("replace(#0, #1, #2)"),
    scalar(
        "split_part",
        &[TEXT, Kind::Text.named("separator"), Kind::Whole.named("number")],
        "One of the parts between separators. The first is 1 and the last -1. Null if there is no such part.",
        ("split_part('a;b;c', ';', -1)", "c"),
        |call| {
            call.gives(Text, |a| {
                let (whole, separator, skipped) =
                    (a[0].as_str(), a[1].as_str(), (a[2].units().unsigned_abs() as usize).wrapping_sub(1));
                let part = match a[2].units() {
                    _ if separator.is_empty() => (skipped == 0).then_some(whole),
                    ..0 => whole.rsplit(separator).nth(skipped),
                    _ => parts(whole, separator).nth(skipped),
                };
                part.map_or(Value::Null, text)
            })
        },
    )
    .sql_by(|call| {
        // Counting from the end also finds the separators from the end, which matters where they overlap.
        let part = |text: &str, separator: &str| {
            let parts = template::parts(call.dialect, text, separator);
            format!("list_extract({parts}, CAST(abs(#2) AS INT))")
        };
        let [text, separator] = ["#0", "#1"].map(|text| reversed_sql(call.dialect, text));
        Ok(Spelling::of(format!(
            "CASE WHEN #2 BETWEEN 1 AND {MOST_INT} THEN {} WHEN #2 BETWEEN -{MOST_INT} AND -1 THEN {} END",
            part("#0", "#1"),
            reversed_sql(call.dialect, &part(&text, &separator))
        )))
    }),
    // For Clean.
    scalar("replace whole", &[TEXT, PART, Kind::Text.named("with")], "", ("", ""), |call| {
        call.gives(Text, |a| a[if a[0] == a[1] { 2 } else { 0 }].borrowed())
    })
    .sql("CASE WHEN #0 = #1 THEN #2 ELSE #0 END"),
    // For Split: an empty part is null, and the last of `count` parts keeps any further separators.
    scalar(
        "split into",
        &[TEXT, Kind::Text.named("separator"), Kind::Whole.named("number"), COUNT],
        "",
        ("", ""),
        |call| {
            call.gives(Text, |a| {
                let (whole, number) = (a[0].as_str(), a[2].units() as usize);
                let part = parts(whole, a[1].as_str()).nth(number - 1).and_then(|part| {
                    if a[2] == a[3] { whole.get(part.as_ptr().addr() - whole.as_ptr().addr()..) } else { Some(part) }
                });
                part.filter(|part| !part.is_empty()).map_or(Value::Null, text)
            })
        },
    )
    .sql_by(|call| {
        let (parts, number) = (template::parts(call.dialect, "#0", "#1"), call.constant(2).map_or(1, Value::units));
        let part = match call.constant(2) == call.constant(3) {
            true if call.dialect == Dialect::Duckdb => {
                format!("array_to_string(list_slice({parts}, {number}, -1), #1)")
            }
            true => format!("array_join(slice({parts}, {number}, length(#0) + 1), #1)"),
            false => format!("list_extract({parts}, {number})"),
        };
        Ok(Spelling::of(format!("nullif({part}, '')")))
    }),
    scalar(
        "lpad",
        PADDED,
        "Filled up to a length at the start, with spaces or other padding. Longer text is kept whole.",
        ("lpad(2101, 5, '0')", "02101"),
        |call| call.tries(Text, |a| Ok(text(padding(a)? + a[0].as_str()))),
    )
    .sql_by(|call| Ok(padded_sql(call, "lpad"))),
    scalar(
        "rpad",
        PADDED,
        "Filled up to a length at the end. Longer text is kept whole.",
        ("rpad('ab', 5, '.')", "ab..."),
        |call| call.tries(Text, |a| Ok(text([a[0].as_str(), &padding(a)?].concat()))),
    )
    .sql_by(|call| Ok(padded_sql(call, "rpad"))),
    scalar("repeat", &[TEXT, COUNT], "The text several times over.", ("repeat('*', 3)", "***"), |call| {
        call.tries(Text, repeated)
    })
    .sql_by(|call| {
        let (bytes, count) = (call.dialect.pick("strlen(#0)", "octet_length(#0)"), bounded_sql(call, "#1", 0));
        let fits = format!("CAST(greatest({bytes}, 1) AS BIGINT) * {count} <= {LONGEST_MADE}");
        Ok(Spelling::failing(format!("CASE WHEN {fits} THEN repeat(#0, {count}) END")))
    }),
    scalar("reverse", &[TEXT], "The characters in reverse order.", ("reverse('abc')", "cba"), |call| {
        call.gives(Text, |a| text(a[0].as_str().chars().rev().collect::<String>()))
    })
    .sql_by(|call| Ok(Spelling::of(reversed_sql(call.dialect, "#0")))),
];

#[inline]
pub fn text<'a>(text: impl Into<Cow<'a, str>>) -> Value<'a> {
    Value::Text(text.into())
}

fn joined(parts: &[Value], separator: &str) -> String {
    let mut whole = String::with_capacity(parts.iter().map(|part| part.as_str().len() + separator.len()).sum());
    for (place, part) in parts.iter().filter(|part| !part.is_null()).enumerate() {
        whole += if place > 0 { separator } else { "" };
        whole += part.as_str();
    }
    whole
}

fn titled(text: &str) -> String {
    let words = text.split_inclusive(|c: char| !c.is_alphanumeric() && !matches!(c, '\'' | '’'));
    words
        .map(|word| word.split_at(boundary(word, 1, false)))
        .flat_map(|(first, rest)| [first.to_uppercase(), rest.to_lowercase()])
        .collect()
}

fn unwanted<'a>(arguments: &'a [Value]) -> impl Fn(char) -> bool + 'a {
    move |c| arguments.get(1).map_or(c.is_whitespace(), |characters| characters.as_str().contains(c))
}

/// The byte that lies so many characters from the start, or from the end.
#[inline]
fn boundary(text: &str, characters: i128, from_end: bool) -> usize {
    match (characters.unsigned_abs() as usize, from_end) {
        (0, true) => text.len(),
        (count, true) => text.char_indices().nth_back(count - 1).map_or(0, |(at, _)| at),
        (count, false) => text.char_indices().nth(count).map_or(text.len(), |(at, _)| at),
    }
}

const TOO_LONG: Trouble = Trouble::Fail("would make text of more than a million characters");

fn padding(arguments: &[Value]) -> Result<String, Trouble> {
    let length =
        usize::try_from(arguments[1].units().max(0)).ok().filter(|length| *length <= LONGEST_MADE).ok_or(TOO_LONG)?;
    Ok(arguments
        .get(2)
        .map_or(" ", Value::as_str)
        .chars()
        .cycle()
        .take(length.saturating_sub(arguments[0].as_str().chars().count()))
        .collect())
}

fn repeated<'a>(arguments: &'a [Value<'a>]) -> Outcome<'a> {
    let (part, count) = (arguments[0].as_str(), arguments[1].units().max(0) as usize);
    if part.len().max(1).saturating_mul(count) > LONGEST_MADE { Err(TOO_LONG) } else { Ok(text(part.repeat(count))) }
}
