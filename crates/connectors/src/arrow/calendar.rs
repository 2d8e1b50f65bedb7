//! Dates, times and periods as text, to their last digit and in any year.

use chrono::Datelike;
use rowloom_plan::DataType;
use rowloom_plan::cell::temporal::date_of;

/// In nanoseconds.
pub const SECOND: i64 = 1_000_000_000;
pub const DAY: i64 = 86_400 * SECOND;

#[derive(Clone, Copy, PartialEq)]
pub enum Period {
    Year,
    Quarter,
    Month,
    /// `last_day` is 0 for Sunday.
    Week {
        last_day: u8,
    },
    WorkingDay,
}

impl Period {
    /// As pandas writes it.
    pub fn text(self, count: i128) -> String {
        let split = |per_year| (year(1970 + count.div_euclid(per_year)), count.rem_euclid(per_year) + 1);
        match self {
            Self::Year => split(1).0,
            Self::Quarter => format!("{}Q{}", split(4).0, split(4).1),
            Self::Month => format!("{}-{:02}", split(12).0, split(12).1),
            // 1970 began on a Thursday.
            Self::Week { last_day } => {
                let last = 7 * count - 4 + i128::from(last_day);
                format!("{}/{}", date(last - 6), date(last))
            }
            Self::WorkingDay => date((count + 3).div_euclid(5) * 7 + (count + 3).rem_euclid(5) - 3),
        }
    }
}

/// `count` ticks of `nanos` nanoseconds each.
pub fn moment(count: i128, nanos: i64, dtype: DataType) -> String {
    let all = count * i128::from(nanos);
    let (days, time) = (all.div_euclid(DAY.into()), all.rem_euclid(DAY.into()));
    // Databases write the ends of time as the largest numbers.
    let largest = i128::from(if nanos == DAY { i32::MAX.into() } else { i64::MAX });
    match dtype {
        DataType::Time => format!("{}{}", if all < 0 { "-" } else { "" }, clock(all.abs(), nanos)),
        _ if nanos > 1 && count.abs() >= largest => if count < 0 { "-infinity" } else { "infinity" }.into(),
        DataType::Date if time == 0 => date(days),
        _ => format!("{} {}{}", date(days), clock(time, nanos), if dtype == DataType::Timestamp { "Z" } else { "" }),
    }
}

fn year(number: i128) -> String {
    if (0..=9999).contains(&number) { format!("{number:04}") } else { format!("{number:+05}") }
}

fn date(days: i128) -> String {
    // The calendar repeats every 400 years.
    const CYCLE: i128 = 146_097;
    let day = date_of(days.rem_euclid(CYCLE) as i64).unwrap_or_default();
    format!("{}-{:02}-{:02}", year(i128::from(day.year()) + 400 * days.div_euclid(CYCLE)), day.month(), day.day())
}

fn clock(time: i128, tick: i64) -> String {
    let (seconds, fraction) = (time / i128::from(SECOND), time % i128::from(SECOND));
    let whole = format!("{:02}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60);
    if fraction == 0 {
        return whole;
    }
    format!("{whole}.{:0places$}", fraction / i128::from(tick), places = (SECOND / tick).ilog10() as usize)
}
