//! Converting text to dates and times. A pattern takes the text apart, and the parts are checked and put together here,
//! because each dialect's own parser has spellings and silent corrections of its own.

use chrono::format::{Fixed, Item, Numeric, StrftimeItems};
use rowloom_plan::cell::DateOrder;
use rowloom_plan::template::{date, with};
use rowloom_plan::{Conversion, DataType, Dialect};

const MONTH: &str = "jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?";
const WEEKDAY: &str = "(?:mon|tue|wed|thu|fri|sat|sun)(?:(?:s|nes|rs|ur)?day)?";
const ZONE: &str = "z|utc|gmt|[-+][0-9]{2}(?::?[0-9]{2})?";

/// Each is SQL for a text, which is empty where the part is absent.
#[derive(Default)]
struct Parts {
    year: Option<String>,
    month: Option<String>,
    day: Option<String>,
    hour: Option<String>,
    minute: Option<String>,
    second: Option<String>,
    fraction: Option<String>,
    /// `am` or `pm`.
    half: Option<String>,
    zone: Option<String>,
    weekday: Option<String>,
}

/// `text` has been trimmed.
pub fn of_text(
    dialect: Dialect,
    text: &str,
    conversion: &Conversion,
    format: Option<&str>,
) -> Result<String, &'static str> {
    let (fits, parts) = match format {
        Some(format) => formatted(format, conversion.to)?,
        None => usual(conversion),
    };
    let cell = if format.is_some() { text.to_owned() } else { format!("lower({text})") };
    Ok(with("_t", &cell, &format!("CASE WHEN {fits} THEN {} END", parts.assembled(dialect, conversion.to))))
}

/// [`rowloom_plan::cell::temporal::parse_moment`], or `parse_time`.
fn usual(conversion: &Conversion) -> (String, Parts) {
    let time = r"([0-9]{1,2}):([0-9]{2})(?::([0-9]{2})(?:[.]([0-9]{1,9}))?)?(?:(?: *|\x{202f})([ap]m))?";
    let of_time = |group: u8| Some(format!(r"regexp_extract(_t, '{time}[ \x{{202f}}]*(.*)', {group})"));
    let mut parts = Parts {
        hour: of_time(1),
        minute: of_time(2),
        second: of_time(3),
        fraction: of_time(4),
        half: of_time(5),
        zone: of_time(6),
        ..Parts::default()
    };
    if conversion.to == DataType::Time {
        return (format!(r"regexp_matches(_t, '^{time}\z')"), parts);
    }
    let (day, gap, year, full) =
        ("[0-9]{1,2}(?:st|nd|rd|th)?", "[-/., ]+", "(?:[1-9][0-9]{3}|[0-9]{2})", "[1-9][0-9]{3}");
    // `1.2.10` is a version and `1-2-10` a code.
    let numeric = ["-", "/", "[.]"].map(|gap| {
        let short = if gap == "/" { day } else { "[0-9]{2}" };
        format!("[0-9]{{4}}{gap}{day}{gap}{day}|{day}{gap}{day}{gap}{full}|{short}{gap}{short}{gap}[0-9]{{2}}")
    });
    let named = format!("[0-9]{{4}}{gap}M{gap}{day}|{day}{gap}M{gap}{year}|M{gap}{day}{gap}{year}");
    let pattern = format!(
        r"^(?:{}|{named})(?:,?(?:t| +|\x{{202f}}){time}(?:(?: *|\x{{202f}})(?:{ZONE}))?)?\z",
        numeric.join("|")
    );
    let [first, second, third] = [1, 2, 3].map(|place| {
        format!("regexp_extract(_t, '^([0-9]+|[a-z]+)[a-z]*{gap}([0-9]+|[a-z]+)[a-z]*{gap}([0-9]+)', {place})")
    });
    let (starts_with_year, is_day_first) = ("regexp_matches(_t, '^[0-9]{4}')", conversion.order == DateOrder::Dmy);
    let month_first = if is_day_first { format!("{first} >= 'a'") } else { format!("{second} < 'a'") };
    let by_order = |iso: &str, month: &str, day: &str| {
        Some(format!("CASE WHEN {starts_with_year} THEN {iso} WHEN {month_first} THEN {month} ELSE {day} END"))
    };
    parts.year = Some(format!("CASE WHEN {starts_with_year} THEN {first} ELSE {third} END"));
    (parts.month, parts.day) = (by_order(&second, &first, &second), by_order(&third, &second, &first));
    // A month's name becomes a capital, which the text has no others of.
    (format!("regexp_matches(regexp_replace(_t, '{MONTH}', 'M'), '{pattern}')"), parts)
}

fn formatted(format: &str, to: DataType) -> Result<(String, Parts), &'static str> {
    const UNKNOWN: &str = "its format has a part that Rowloom cannot read there";
    let (mut pattern, mut parts, mut groups) = (String::new(), Parts::default(), 0);
    let mut is_year_short = false;
    for item in StrftimeItems::new(format) {
        let (part, shape) = match item {
            Item::Literal(text) => {
                pattern.extend(text.chars().map(|c| format!(r"\x{{{:x}}}", u32::from(c))));
                continue;
            }
            Item::Space(_) => {
                pattern += r"\s*";
                continue;
            }
            Item::Numeric(Numeric::Year, _) => (&mut parts.year, "[0-9]{3,4}".into()),
            Item::Numeric(Numeric::YearMod100, _) => {
                is_year_short = true;
                (&mut parts.year, "[0-9]{2}".into())
            }
            Item::Numeric(number, _) => match number {
                Numeric::Month => (&mut parts.month, "[0-9]{1,2}".into()),
                Numeric::Day => (&mut parts.day, "[0-9]{1,2}".into()),
                Numeric::Hour | Numeric::Hour12 => (&mut parts.hour, "[0-9]{1,2}".into()),
                Numeric::Minute => (&mut parts.minute, "[0-9]{1,2}".into()),
                Numeric::Second => (&mut parts.second, "[0-9]{1,2}".into()),
                _ => return Err(UNKNOWN),
            },
            Item::Fixed(Fixed::ShortMonthName) => (&mut parts.month, "[A-Za-z]{3}".into()),
            Item::Fixed(Fixed::LongMonthName) => (&mut parts.month, format!("(?i:{MONTH})")),
            Item::Fixed(Fixed::ShortWeekdayName | Fixed::LongWeekdayName) => {
                (&mut parts.weekday, format!("(?i:{WEEKDAY})"))
            }
            Item::Fixed(Fixed::LowerAmPm | Fixed::UpperAmPm) => (&mut parts.half, "[AaPp][Mm]".into()),
            Item::Fixed(Fixed::Nanosecond | Fixed::Nanosecond3 | Fixed::Nanosecond6 | Fixed::Nanosecond9) => {
                (&mut parts.fraction, "(?:[.][0-9]{1,9})?".into())
            }
            Item::Fixed(Fixed::TimezoneOffset | Fixed::TimezoneOffsetColon) => {
                (&mut parts.zone, "[-+][0-9]{2}:?[0-9]{2}".into())
            }
            _ => return Err(UNKNOWN),
        };
        let shape: String = shape;
        groups += 1;
        // chrono passes over spaces before a number.
        pattern += &format!("{}({shape})", if shape.starts_with("[0-9]") { " *" } else { "" });
        if part.replace(format!("replace(lower(regexp_extract(_t, '@', {groups})), '.', '')")).is_some() || groups > 9 {
            return Err(UNKNOWN);
        }
    }
    let has_half_day = StrftimeItems::new(format).any(|item| matches!(item, Item::Numeric(Numeric::Hour12, _)));
    let has_date = parts.year.is_some() && parts.month.is_some();
    let has_time = parts.hour.is_some() && parts.minute.is_some();
    let is_whole = if to == DataType::Time { has_time } else { has_date && (has_time || parts.hour.is_none()) };
    if !is_whole || has_half_day != parts.half.is_some() {
        return Err("its format does not give a whole date or time");
    }
    let pattern = format!(r"^{pattern}\z");
    let Parts { year, month, day, hour, minute, second, fraction, half, zone, weekday } = &mut parts;
    for part in [&mut *year, month, day, hour, minute, second, fraction, half, zone, weekday].into_iter().flatten() {
        *part = part.replace('@', &pattern);
    }
    // chrono's two-digit years begin a year later than those of the usual spellings.
    if let Some(year) = year.as_mut().filter(|_| is_year_short) {
        *year = format!("CASE WHEN {year} < '70' THEN '20' ELSE '19' END || {year}");
    }
    Ok((format!("regexp_matches(_t, '{pattern}')"), parts))
}

impl Parts {
    fn assembled(self, dialect: Dialect, to: DataType) -> String {
        let has_weekday = self.weekday.is_some();
        let texts = [
            self.year,
            self.month,
            self.day,
            self.hour,
            self.minute,
            self.second,
            self.fraction,
            self.half,
            self.zone,
            self.weekday,
        ];
        let texts = texts.map(|part| part.unwrap_or("''".into())).join(", ");
        let [year, month, day, hour, minute, second, fraction, half, zone, weekday] =
            std::array::from_fn(|place| format!("list_extract(_p, {})", place + 1));
        let number = |text: &str, absent: u8| format!("coalesce(TRY_CAST({text} AS BIGINT), {absent})");
        let place_among = |names: &str, name: &str| format!("((instr('{names}', ' ' || left({name}, 3)) + 3) // 4)");

        let century = format!("CASE WHEN length({year}) > 2 THEN 0 WHEN {year} < '69' THEN 2000 ELSE 1900 END");
        let named = place_among(" jan feb mar apr may jun jul aug sep oct nov dec", &month);
        let month = format!("coalesce(TRY_CAST({month} AS BIGINT), {named})");
        let [hour, minute, second] = [hour, minute, second].map(|part| number(&part, 0));
        let hour = format!(
            "CASE WHEN {half} = '' THEN {hour} WHEN {hour} BETWEEN 1 AND 12 THEN {hour} % 12 + CASE WHEN {half} = 'pm' THEN 12 ELSE 0 END END"
        );
        let offset = number(&format!("rpad(regexp_replace({zone}, '[^0-9]', '', 'g'), 4, '0')"), 0);
        let numbers = [
            if to == DataType::Time { "1970".into() } else { format!("{} + {century}", number(&year, 0)) },
            if to == DataType::Time { "1".into() } else { month },
            if to == DataType::Time { "1".into() } else { number(&day, 1) },
            hour,
            minute,
            second,
            number(&format!("rpad({fraction}, 9, '0')"), 0),
            format!("{offset} * CASE WHEN starts_with({zone}, '-') THEN -1 ELSE 1 END"),
        ];

        let [year, month, day, hour, minute, second, nanos, offset] =
            std::array::from_fn(|place| format!("list_extract(_q, {})", place + 1));
        let time = format!("(({hour} * 60 + {minute}) * 60 + {second}) * 1000000 + {nanos} // 1000");
        let mut conditions = vec![format!("{hour} < 24 AND {minute} < 60 AND {second} < 60 AND {nanos} % 1000 = 0")];
        conditions.push(format!("abs({offset}) < 1500 AND abs({offset}) % 100 < 60"));
        conditions.extend((to == DataType::Date).then(|| format!("{time} = 0")));
        let date = date(&year, &month, &day);
        if has_weekday && to != DataType::Time {
            let own = format!("extract({} FROM {date})", dialect.pick("isodow", "dow_iso"));
            conditions.push(format!("{own} = {}", place_among(" mon tue wed thu fri sat sun", &weekday)));
        }
        let (midnight, ahead) =
            (dialect.micros(&format!("CAST({date} AS DATETIME)")), format!("({offset} // 100 * 60 + {offset} % 100)"));
        let value = match to {
            DataType::Date => date,
            DataType::Timestamp => dialect.datetime(&format!("{midnight} + {time} - {ahead} * 60000000")),
            _ => dialect.datetime(&format!("{midnight} + {time}")),
        };
        let checked = format!("CASE WHEN {} THEN {value} END", conditions.join(" AND "));
        with(
            "_p",
            &format!("list_value({texts})"),
            &with("_q", &format!("list_value({})", numbers.join(", ")), &checked),
        )
    }
}
