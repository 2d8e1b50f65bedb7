//! Local time.

use chrono::{DateTime, Datelike, NaiveDateTime, Offset, TimeZone};
use chrono_tz::{TZ_VARIANTS, Tz};
use rowloom_plan::cell::temporal::{DAYS, MICROS_PER_DAY, MICROS_PER_SECOND};
use rowloom_plan::{DataType, Expr, Result, Spelled, Spelling, SqlCall, Trouble, Value, names, quoted};

use super::Call;
use super::dates::NO_SUCH;

/// The last years for which chrono-tz lists the changes of clock. So many hold each date on each weekday.
const LAST_LISTED_YEARS: std::ops::RangeInclusive<i32> = 2072..=2099;

fn zone_named(name: &str) -> Option<Tz> {
    name.parse().ok().or_else(|| TZ_VARIANTS.iter().copied().find(|zone| zone.name().eq_ignore_ascii_case(name.trim())))
}

pub fn to_zone(call: &mut Call) -> Result<Expr> {
    let is_null = call.constant(0).is_some_and(Value::is_null);
    if call.dtype(0) != DataType::Timestamp && !is_null {
        let message = format!("{} has no zone to be moved from", call.dtype(0).name().noun());
        return Err(call.wrong(message, "If it is in UTC, write CAST(value AS timestamp)."));
    }
    let checked = |name: &str| {
        zone_named(name).ok_or_else(|| {
            let nearest = names::nearest(name, TZ_VARIANTS.iter().map(|zone| zone.name()));
            let hint = nearest.map_or("Use a name such as 'Europe/Paris' or 'America/New_York'.".into(), |nearest| {
                format!("Did you mean {}?", quoted(nearest))
            });
            call.wrong(format!("{} is no time zone", quoted(name)), &hint)
        })
    };
    let fixed = call.constant(1).filter(|name| !name.is_null()).map(|name| checked(name.as_str())).transpose()?;
    call.tries(DataType::Datetime, move |a| {
        let zone = fixed.or_else(|| zone_named(a[1].as_str())).ok_or(Trouble::Fail("names no time zone"))?;
        let moment = DateTime::from_timestamp_micros(a[0].units() as i64).ok_or(NO_SUCH)?;
        let offset = zone.offset_from_utc_datetime(&in_listed_year(moment.naive_utc())).fix();
        let local = moment.timestamp_micros() + i64::from(offset.local_minus_utc()) * MICROS_PER_SECOND;
        if DAYS.contains(&local.div_euclid(MICROS_PER_DAY)) { Ok(Value::Int(local)) } else { Err(NO_SUCH) }
    })
}

/// A later moment follows the same rules as its date does in a listed year that has it on the same weekday.
fn in_listed_year(moment: NaiveDateTime) -> NaiveDateTime {
    if moment.year() <= *LAST_LISTED_YEARS.end() {
        return moment;
    }
    let mut twins = LAST_LISTED_YEARS.filter_map(|year| moment.with_year(year));
    twins.find(|twin| twin.weekday() == moment.weekday()).unwrap_or(moment)
}

pub fn to_zone_sql(call: &SqlCall) -> Spelled {
    let zone = zone_named(call.constant_text(1)).ok_or("its zone is not the same in every row")?;
    let local = call.dialect.pick("timezone(#a, timezone('UTC', #0))", "convert_timezone('UTC', #a, #0)");
    // The engines' own lists of zones disagree on earlier years.
    let value = format!("CASE WHEN year(#0) >= 1970 AND year({local}) <= 9999 THEN {local} END");
    Ok(Spelling::failing(value).with_texts([zone.name().to_owned()]))
}
