use std::fmt::Write;

use chrono::format::StrftimeItems;
use chrono::{DateTime, Datelike, Local};
use rowloom_plan::DataType::{self, Date, Datetime, Integer, Text, Time, Timestamp};
use rowloom_plan::cell::temporal::{DAYS, MICROS_PER_DAY, MICROS_PER_SECOND, day_number, days_of};
use rowloom_plan::{Conversion, Expr, Misfit, Reason, Result, Spelling, Trouble, Value, quoted, template};

use super::calendar::{self, Unit};
use super::calendar_sql::{held_sql, unit_of};
use super::date_format_sql::format_sql;
use super::signature::{Kind, Parameter};
use super::text::text;
use super::zones::{to_zone, to_zone_sql};
use super::{Call, Entry, scalar};
use crate::operators::{Operand, comparable};

const DATE: Parameter = Kind::Moment.named("date");
const UNIT: Parameter = Kind::Unit.named("unit");
const FORMAT: Parameter = Kind::Text.named("format").constant();
pub const NO_SUCH: Trouble = Trouble::Fail("is no date or time in the years 0 to 9999");

pub const FUNCTIONS: &[Entry] = &[
    scalar("today", &[], "The date on the machine that runs the workflow.", ("today() > '2020-01-01'", "true"), |_| {
        Ok(Expr::literal(Value::Int(days_of(Local::now().date_naive())), Date))
    })
    .also(&["current_date"]),
    scalar("parse_date", &[Kind::Text.named("text"), FORMAT], "The date that text spells in a format such as `%d/%m/%Y`. Other text fails the run.", ("parse_date('03/04/2026', '%d/%m/%Y')", "2026-04-03"), |call| parsed(call, Date, Misfit::Fail))
        .also(&["to_date"]),
    scalar("try_parse_date", &[Kind::Text.named("text"), FORMAT], "The same, but other text gives null, and is counted in a warning.", ("try_parse_date('20260304', '%Y%m%d')", "2026-03-04"), |call| parsed(call, Date, Misfit::Blank)),
    scalar("date", &[Kind::Moment.named("datetime")], "The date, without the time of day.", ("date('2026-03-04 13:05')", "2026-03-04"), |call| {
        let dtype = on_calendar(call, 0, Unit::Day)?;
        call.gives(Date, move |a| calendar::held(calendar::micros(&a[0], dtype), Date))
    })
    .sql("CAST(#0 AS DATE)"),
    scalar("time", &[Kind::Moment.named("datetime")], "The time of day, without the date.", ("time('2026-03-04 13:05')", "13:05:00"), |call| {
        let dtype = on_calendar(call, 0, Unit::Hour)?;
        call.gives(Time, move |a| calendar::held(calendar::micros(&a[0], dtype), Time))
    })
    .sql_by(|call| Ok(Spelling::of(held_sql(call, "#D0")))),
    scalar("to_zone", &[Kind::Moment.named("timestamp"), Kind::Text.named("zone")], "The local date and time of a timestamp in a zone such as `Europe/Paris`. Without it, the other functions read a timestamp in UTC.", ("to_zone('2026-02-01T01:30:00Z', 'America/New_York')", "2026-01-31 20:30:00"), to_zone)
    .sql_by(to_zone_sql),
    scalar("parse_datetime", &[Kind::Text.named("text"), FORMAT], "The date and time that text spells in a format.", ("parse_datetime('4.3.26 1:05 PM', '%d.%m.%y %I:%M %p')", "2026-03-04 13:05:00"), |call| {
        parsed(call, Datetime, Misfit::Fail)
    }),
    scalar("format_date", &[DATE, FORMAT], "A date or time as text in a format: `%Y` year, `%m` month, `%d` day, `%b` and `%a` their names, `%H:%M:%S` time.", ("format_date('2026-03-04', '%a %-d %b %Y')", "Wed 4 Mar 2026"), |call| {
        let (dtype, items) = (on_calendar(call, 0, Unit::Hour)?, StrftimeItems::new(format(call)?).parse_to_owned().unwrap_or_default());
        call.tries(Text, move |a| {
            let (moment, mut out) = (DateTime::from_timestamp_micros(calendar::micros(&a[0], dtype)).ok_or(NO_SUCH)?, String::new());
            let written = if dtype == Time { moment.time().format_with_items(items.iter()) } else { moment.format_with_items(items.iter()) };
                write!(out, "{written}").map_err(|_| Trouble::Fail("asks for a part that the value does not have"))?;
                Ok(text(out))
        })
    })
    .sql_by(format_sql)
    .also(&["strftime", "date_format"]),
    scalar("make_date", &[Kind::Whole.named("year"), Kind::Whole.named("month"), Kind::Whole.named("day")], "A date from its parts. One that does not exist fails the run.", ("make_date(2026, 3, 4)", "2026-03-04"), |call| {
        call.tries(Date, |a| parts(a).and_then(|[year, month, day]| day_number(year, month, day)).map(Value::Int).ok_or(NO_SUCH))
    })
    .sql_by(|_| Ok(Spelling::failing(template::date("#0", "#1", "#2")))),
    scalar("make_time", &[Kind::Whole.named("hour"), Kind::Whole.named("minute"), Kind::Whole.named("second")], "A time from its parts.", ("make_time(13, 5, 0)", "13:05:00"), |call| {
        call.tries(Time, |a| match parts(a) {
            Some([hour @ ..24, minute @ ..60, second @ ..60]) => Ok(Value::Int(i64::from(hour * 3600 + minute * 60 + second) * MICROS_PER_SECOND)),
            _ => Err(NO_SUCH),
        })
    })
    .sql_by(|call| {
        let time = call.dialect.datetime("(#0 * 3600 + #1 * 60 + #2) * 1000000");
        Ok(Spelling::failing(format!("CASE WHEN #0 BETWEEN 0 AND 23 AND #1 BETWEEN 0 AND 59 AND #2 BETWEEN 0 AND 59 THEN {time} END")))
    }),
    scalar("make_datetime", &[DATE, Kind::Moment.named("time")], "One value's date with another's time of day.", ("make_datetime('2026-03-04', '13:05')", "2026-03-04 13:05:00"), |call| {
        let types = [on_calendar(call, 0, Unit::Day)?, on_calendar(call, 1, Unit::Hour)?];
        call.gives(Datetime, move |a| Value::Int(Unit::Day.start(calendar::micros(&a[0], types[0])) + calendar::micros(&a[1], types[1]).rem_euclid(MICROS_PER_DAY)))
    })
    .sql_by(|call| {
        let [first, second] = ["#M0", "#M1"].map(|micros| template::remainder(micros, MICROS_PER_DAY));
        Ok(Spelling::of(call.dialect.datetime(&format!("#M0 - {first} + {second}"))))
    }),
    scalar("date_add", &[UNIT, Kind::Whole.named("count"), DATE], "Moved by so many years, quarters, months, weeks, days, hours, minutes or seconds. A day that the month lacks becomes its last.", ("date_add('month', 1, '2026-01-31')", "2026-02-28"), |call| {
        let unit = unit(call, false)?;
        let from = in_steps(call, 2, unit)?;
        let to = if from == Date && unit.is_within_a_day() { Datetime } else { from };
        call.tries(to, move |a| {
            let moved = unit.added(calendar::micros(&a[2], from), a[1].units() as i64).filter(|moved| DAYS.contains(&moved.div_euclid(MICROS_PER_DAY)));
            moved.map(|moved| calendar::held(moved, to)).ok_or(NO_SUCH)
        })
    })
    .sql_by(|call| Ok(unit_of(call).added_sql(call)))
    .also(&["dateadd"]),
    scalar("date_diff", &[UNIT, Kind::Moment.named("start"), Kind::Moment.named("end")], "How many whole units pass from start to end, as with an age. Negative if the end is earlier.", ("date_diff('year', '2000-06-30', '2026-03-04')", "25"), |call| {
        let unit = unit(call, false)?;
        let both = comparable(call.arguments.split_off(1))?;
        call.arguments.extend(both.into_iter().map(Operand::from));
        let dtype = in_steps(call, 1, unit)?;
        call.gives(Integer, move |a| Value::Int(unit.between(calendar::micros(&a[1], dtype), calendar::micros(&a[2], dtype))))
    })
    .sql_by(|call| Ok(Spelling::of(unit_of(call).between_sql(call.dialect))))
    .also(&["datediff"]),
    scalar("date_trunc", &[UNIT, DATE], "The start of the year, quarter, month, week, day, hour, minute or second. Weeks start on Monday.", ("date_trunc('month', '2026-03-04')", "2026-03-01"), |call| {
        let unit = unit(call, false)?;
        let dtype = on_calendar(call, 1, unit)?;
        call.gives(dtype, move |a| calendar::held(unit.start(calendar::micros(&a[1], dtype)), dtype))
    })
    .sql_by(|call| Ok(Spelling::of(held_sql(call, &unit_of(call).start_sql(call.dialect))))),
    scalar("last_day", &[DATE], "The last day of the date's month.", ("last_day('2028-02-10')", "2028-02-29"), |call| {
        let dtype = on_calendar(call, 0, Unit::Month)?;
        call.gives(Date, move |a| {
            let moment = DateTime::from_timestamp_micros(calendar::micros(&a[0], dtype)).unwrap_or_default();
            Value::Int(days_of(moment.date_naive()) + i64::from(moment.num_days_in_month()) - i64::from(moment.day()))
        })
    })
    .sql("last_day(CAST(#0 AS DATE))")
    .also(&["eomonth"]),
    scalar("date_part", &[UNIT, DATE], "One part as a number: any unit, or `isodow` (Monday is 1), `dow` (Sunday is 0), `doy`, `isoyear` or `epoch`. It is also written `EXTRACT(unit FROM date)`.", ("date_part('doy', '2026-02-01')", "32"), |call| {
        let unit = unit(call, true)?;
        part(call, 1, unit)
    })
    .sql_by(|call| Ok(Spelling::of(unit_of(call).part_sql(call.dialect, "#D1")))),
    scalar("year", &[DATE], "The year.", ("year('2026-03-04')", "2026"), |call| part(call, 0, Unit::Year))
    .sql_by(|call| Ok(Spelling::of(Unit::Year.part_sql(call.dialect, "#D0")))),
    scalar("quarter", &[DATE], "The quarter, from 1 to 4.", ("quarter('2026-04-01')", "2"), |call| part(call, 0, Unit::Quarter))
    .sql_by(|call| Ok(Spelling::of(Unit::Quarter.part_sql(call.dialect, "#D0")))),
    scalar("month", &[DATE], "The month, from 1 to 12.", ("month('2026-03-04')", "3"), |call| part(call, 0, Unit::Month))
    .sql_by(|call| Ok(Spelling::of(Unit::Month.part_sql(call.dialect, "#D0")))),
    scalar("week", &[DATE], "The ISO week, from 1 to 53.", ("week('2027-01-01')", "53"), |call| part(call, 0, Unit::Week))
    .sql_by(|call| Ok(Spelling::of(Unit::Week.part_sql(call.dialect, "#D0")))),
    scalar("day", &[DATE], "The day of the month.", ("day('2026-03-04')", "4"), |call| part(call, 0, Unit::Day))
    .sql_by(|call| Ok(Spelling::of(Unit::Day.part_sql(call.dialect, "#D0")))),
    scalar("weekday", &[DATE], "The day of the week: Monday is 1 and Sunday 7.", ("weekday('2026-03-04')", "3"), |call| part(call, 0, Unit::Weekday))
    .sql_by(|call| Ok(Spelling::of(Unit::Weekday.part_sql(call.dialect, "#D0")))),
    scalar("hour", &[Kind::Moment.named("time")], "The hour, from 0 to 23.", ("hour('2026-03-04 13:05:09')", "13"), |call| part(call, 0, Unit::Hour))
    .sql_by(|call| Ok(Spelling::of(Unit::Hour.part_sql(call.dialect, "#D0")))),
    scalar("minute", &[Kind::Moment.named("time")], "The minute.", ("minute('13:05:09')", "5"), |call| part(call, 0, Unit::Minute))
    .sql_by(|call| Ok(Spelling::of(Unit::Minute.part_sql(call.dialect, "#D0")))),
    scalar("second", &[Kind::Moment.named("time")], "The whole second.", ("second('13:05:09')", "9"), |call| part(call, 0, Unit::Second))
    .sql_by(|call| Ok(Spelling::of(Unit::Second.part_sql(call.dialect, "#D0")))),
];

fn parts(values: &[Value]) -> Option<[u32; 3]> {
    Some([values[0].units().try_into().ok()?, values[1].units().try_into().ok()?, values[2].units().try_into().ok()?])
}

fn format(call: &Call) -> Result<&str> {
    let format = call.constant(1).map_or("", Value::as_str);
    Conversion::check_format(format).map(|()| format)
}

fn parsed(call: &Call, to: DataType, misfit: Misfit) -> Result<Expr> {
    Ok(call.expr(0).cast(
        Conversion { format: Some(format(call)?.to_owned()), ..Conversion::to(to) },
        misfit,
        Reason::Formula,
    ))
}

fn unit(call: &Call, or_part: bool) -> Result<Unit> {
    let word = call.constant(0).map_or("", Value::as_str);
    Unit::named(word).filter(|unit| or_part || unit.is_length()).ok_or_else(|| {
        call.wrong(
            format!("{} is not a unit", quoted(word)),
            "The unit comes first: year, quarter, month, week, day, hour, minute or second.",
        )
    })
}

/// The type of an argument, which must have a date if the unit needs one.
fn dated(call: &Call, place: usize, unit: Unit) -> Result<DataType> {
    match call.dtype(place) {
        Time if !unit.is_within_a_day() => {
            Err(call.wrong("a time of day has no date", "Use a date, or a unit such as hour."))
        }
        dtype => Ok(dtype),
    }
}

/// The same, for an argument whose calendar or clock is read.
fn on_calendar(call: &mut Call, place: usize, unit: Unit) -> Result<DataType> {
    call.remarks.works_in_utc |= call.dtype(place) == Timestamp && !matches!(unit, Unit::Second | Unit::Epoch);
    dated(call, place, unit)
}

/// The same, for one that is counted from. Only months need the calendar for that.
fn in_steps(call: &mut Call, place: usize, unit: Unit) -> Result<DataType> {
    if unit.length().is_ok() { dated(call, place, unit) } else { on_calendar(call, place, unit) }
}

fn part(call: &mut Call, place: usize, unit: Unit) -> Result<Expr> {
    let dtype = on_calendar(call, place, unit)?;
    call.gives(Integer, move |a| Value::Int(unit.part(calendar::micros(&a[place], dtype))))
}
