//! The one way in which each type is written as text.

use super::number::POWERS_OF_TEN;
use super::temporal::{DAYS, MICROS_PER_DAY, MICROS_PER_SECOND, date_of, year_month_day};
use crate::DataType;

/// Writes any of the types that are held as 64-bit whole numbers.
#[inline]
pub fn write_int(value: i64, dtype: DataType, out: &mut Vec<u8>) {
    match dtype {
        DataType::Date => write_date(value, out),
        DataType::Time => write_time(value, out),
        DataType::Datetime | DataType::Timestamp => {
            let zoned = dtype == DataType::Timestamp;
            write_date(value.div_euclid(MICROS_PER_DAY), out);
            out.push(if zoned { b'T' } else { b' ' });
            write_time(value.rem_euclid(MICROS_PER_DAY), out);
            if zoned {
                out.push(b'Z');
            }
        }
        _ => write_decimal(value.into(), 0, out),
    }
}

#[inline(always)]
pub fn write_decimal(units: i128, scale: u8, out: &mut Vec<u8>) {
    if units < 0 {
        out.push(b'-');
    }
    let (magnitude, scale) = (units.unsigned_abs(), usize::from(scale));
    if magnitude < 100_000_000 && scale < 8 {
        write_short(magnitude as u32, scale, out);
    } else {
        write_long(magnitude, scale, out);
    }
}

fn write_long(magnitude: u128, scale: usize, out: &mut Vec<u8>) {
    let unit = POWERS_OF_TEN[scale] as u128;
    let mut buffer = itoa::Buffer::new();
    if scale == 0 {
        return out.extend_from_slice(buffer.format(magnitude).as_bytes());
    }
    out.extend_from_slice(buffer.format(magnitude / unit).as_bytes());
    out.push(b'.');
    let fraction = buffer.format(magnitude % unit);
    out.resize(out.len() + scale - fraction.len(), b'0');
    out.extend_from_slice(fraction.as_bytes());
}

/// Up to eight digits, all found at once within one register: most numbers in real tables are this short.
#[inline(always)]
fn write_short(value: u32, scale: usize, out: &mut Vec<u8>) {
    let fours = u64::from(value / 10_000) | (u64::from(value % 10_000) << 32);
    let hundreds = ((fours * 10_486) >> 20) & 0x0000_007f_0000_007f;
    let twos = hundreds | ((fours - hundreds * 100) << 16);
    let tens = ((twos * 103) >> 10) & 0x000f_000f_000f_000f;
    let digits = tens | ((twos - tens * 10) << 8);
    let zeros = (digits.trailing_zeros() as usize / 8).min(7 - scale);
    let ascii = digits | 0x3030_3030_3030_3030;
    // Copying a fixed eight bytes and cutting back is quicker than copying a varying number.
    let mut append = |bytes: u64, count: usize| {
        out.extend_from_slice(&bytes.to_le_bytes());
        out.truncate(out.len() - 8 + count);
    };
    append(ascii >> (8 * zeros), 8 - zeros - scale);
    if scale > 0 {
        append((ascii >> (8 * (8 - scale)) << 8) | u64::from(b'.'), scale + 1);
    }
}

pub fn write_float(value: f64, out: &mut Vec<u8>) {
    out.extend_from_slice(ryu_js::Buffer::new().format(value).as_bytes());
}

#[inline]
pub fn write_boolean(value: bool, out: &mut Vec<u8>) {
    out.extend_from_slice(if value { b"true " } else { b"false" });
    out.truncate(out.len() - usize::from(value));
}

#[inline]
fn two_digits(value: u32) -> [u8; 2] {
    const PAIRS: [[u8; 2]; 128] = {
        let mut pairs = [[0; 2]; 128];
        let mut value = 0;
        while value < 100 {
            pairs[value as usize] = [b'0' + value / 10, b'0' + value % 10];
            value += 1;
        }
        pairs
    };
    PAIRS[value as usize % PAIRS.len()]
}

#[inline(always)]
fn write_date(days: i64, out: &mut Vec<u8>) {
    if !DAYS.contains(&days) {
        // Only moving a timestamp to UTC can pass the calendar's ends, and then by a day.
        return out.extend_from_slice(date_of(days).unwrap_or_default().to_string().as_bytes());
    }
    let [year, month, day] = year_month_day(days);
    let [[y1, y2], [y3, y4], [m1, m2], [d1, d2]] = [year / 100, year % 100, month, day].map(two_digits);
    out.extend_from_slice(&[y1, y2, y3, y4, b'-', m1, m2, b'-', d1, d2]);
}

#[inline]
fn write_time(micros: i64, out: &mut Vec<u8>) {
    let (seconds, fraction) = ((micros / MICROS_PER_SECOND) as u32, micros % MICROS_PER_SECOND);
    let [[h1, h2], [m1, m2], [s1, s2]] = [seconds / 3600, seconds / 60 % 60, seconds % 60].map(two_digits);
    out.extend_from_slice(&[h1, h2, b':', m1, m2, b':', s1, s2]);
    if fraction != 0 {
        // Writing 1 before the fraction keeps its leading zeros.
        let start = out.len();
        write_short((MICROS_PER_SECOND + fraction) as u32, 0, out);
        out[start] = b'.';
        out.truncate(if fraction % 1000 == 0 { start + 4 } else { start + 7 });
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn decimals_match_plain_formatting() {
        let edges = (0..38).flat_map(|power| [-1, 0, 1].map(|step| POWERS_OF_TEN[power] + step));
        for units in (0..100_000_000).step_by(9973).chain(edges) {
            for scale in [0, 1, 2, 7, 8, 20, 38] {
                let mut out = Vec::new();
                write_decimal(-units, scale as u8, &mut out);
                let digits = format!("{units:0width$}", width = scale + 1);
                let (whole, fraction) = digits.split_at(digits.len() - scale);
                let (sign, point) = (if units == 0 { "" } else { "-" }, if scale == 0 { "" } else { "." });
                assert_eq!(String::from_utf8(out).unwrap(), format!("{sign}{whole}{point}{fraction}"));
            }
        }
    }
}
