//! Column names: finding one, and making several distinct.

use std::collections::HashSet;

use crate::{Field, Notice, Result, quoted, quoted_list};

/// The position of a column, or an error that suggests the nearest name.
pub fn find(fields: &[Field], name: &str) -> Result<usize> {
    fields.iter().position(|field| field.name == name).ok_or_else(|| {
        let hint = suggestion(name, fields.iter().map(|field| field.name.as_str()), "columns");
        Notice::error("column.unknown", format!("There is no column {}.", quoted(name))).column(name).hint(hint)
    })
}

/// "Did you mean …?", or else a list of all the `kinds` that there are.
pub fn suggestion<'a>(name: &str, known: impl Iterator<Item = &'a str> + Clone, kinds: &str) -> String {
    match nearest(name, known.clone()) {
        Some(nearest) => format!("Did you mean {}?", quoted(nearest)),
        None if known.clone().next().is_some() => format!("The {kinds} are {}.", quoted_list(known)),
        None => format!("There are no {kinds}."),
    }
}

/// The known name that this one is most likely a slip for.
pub fn nearest<'a>(name: &str, known: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let wanted = name.to_lowercase();
    let scored =
        known.map(|candidate| (strsim::normalized_damerau_levenshtein(&wanted, &candidate.to_lowercase()), candidate));
    scored.filter(|(likeness, _)| *likeness >= 0.55).min_by(|a, b| b.0.total_cmp(&a.0)).map(|(_, nearest)| nearest)
}

/// The names in a header's cells: trimmed, and `column_3` for a blank one.
pub fn of_header(cells: &[String]) -> Vec<String> {
    let name = |(index, cell): (usize, &String)| {
        if cell.trim().is_empty() { format!("column_{}", index + 1) } else { cell.trim().to_owned() }
    };
    cells.iter().enumerate().map(name).collect()
}

/// Keeps the first use of every name, and gives later uses `suffix`, then `_2`, `_3` and so on.
pub fn make_distinct(names: Vec<String>, suffix: &str) -> Vec<String> {
    // A made-up name must not take one that a later column really has.
    let mut taken: HashSet<String> = names.iter().cloned().collect();
    let mut seen = HashSet::new();
    let mut last_number = std::collections::HashMap::new();
    let mut rename = |name: String| {
        let number: &mut usize = last_number.entry(name.clone()).or_default();
        loop {
            *number += 1;
            let candidate = if *number == 1 { format!("{name}{suffix}") } else { format!("{name}{suffix}_{number}") };
            if taken.insert(candidate.clone()) {
                return candidate;
            }
        }
    };
    names.into_iter().map(|name| if seen.insert(name.clone()) { name } else { rename(name) }).collect()
}

/// The names that stand more than once, each listed once.
pub fn repeated<'a>(names: impl IntoIterator<Item = &'a str>) -> Vec<&'a str> {
    let (mut seen, mut listed) = (HashSet::new(), HashSet::new());
    names.into_iter().filter(|name| !seen.insert(*name) && listed.insert(*name)).collect()
}

#[cfg(test)]
mod tests {
    use super::make_distinct;

    fn distinct(names: &str, suffix: &str) -> String {
        make_distinct(names.split(' ').map(String::from).collect(), suffix).join(" ")
    }

    #[test]
    fn a_made_up_name_never_takes_a_real_one() {
        assert_eq!(distinct("x x x_2 x", ""), "x x_3 x_2 x_4");
        assert_eq!(distinct("v v v_right", "_right"), "v v_right_2 v_right");
    }
}
