//! Columns that only some of the stacked tables have. The others' rows get nulls there, which a sum passes over.

use std::collections::HashMap;

use indexmap::IndexMap;
use rowloom_plan::{Notice, OpId, Phrase, Role, phrase, quoted, quoted_list};

use crate::stack::Lane;
use crate::{Context, Input};

/// Of more columns than this, only those that differ in case or punctuation are found to be alike.
const MOST_COMPARED: usize = 500;

/// Such a column of a Union. It may well be meant, so it is remarked on only if something depends on it.
#[derive(Clone, Debug)]
pub struct Gap {
    pub op: OpId,
    pub column: usize,
    name: String,
    lacking: Phrase,
}

impl Gap {
    /// `user` is the node that gives the column its role.
    pub fn notice(&self, role: Role, user: &str) -> Box<Notice> {
        let used = match role {
            Role::Key => phrase!("Node {} uses it as a key", Phrase::node(user)),
            Role::Measure => phrase!("Node {} sums it up", Phrase::node(user)),
            Role::Total => "It is a control total".into(),
        };
        let message = phrase!(
            "Column {} is not in {}, so it is null in those rows. {}.",
            quoted(&self.name),
            self.lacking.clone(),
            used
        );
        Notice::warning("union.gap_used", message).column(&self.name).hint(
            "If it has another name there, rename it before the Union. If the nulls are meant, fill them in with coalesce().",
        )
    }
}

fn labels<'a>(inputs: &'a [Input], lane: &'a Lane, have_it: bool) -> Phrase {
    let chosen = inputs.iter().zip(&lane.from).filter(|(_, from)| from.is_some() == have_it);
    Phrase::list(chosen.map(|(input, _)| input.mention()))
}

/// Pairs of columns that no input has both of, and whose names differ only in case, punctuation or a slip of the pen.
fn near_misses(lanes: &[Lane]) -> Vec<[&Lane; 2]> {
    let letters = |lane: &Lane| String::from_iter(lane.name.to_lowercase().chars().filter(|c| c.is_alphanumeric()));
    let uneven = Vec::from_iter(lanes.iter().filter(|lane| !lane.is_everywhere()).map(|lane| (lane, letters(lane))));
    let is_slip = |one: &str, other: &str| {
        // `q1` and `q2` are different columns, however alike.
        let same_digits = one.chars().filter(char::is_ascii_digit).eq(other.chars().filter(char::is_ascii_digit));
        let slips = match one.chars().count().max(other.chars().count()) {
            ..5 => 0,
            5..12 => 1,
            _ => 2,
        };
        same_digits && one.len().abs_diff(other.len()) <= 2 && strsim::osa_distance(one, other) <= slips
    };
    let (mut first_with, mut pairs) = (HashMap::new(), Vec::new());
    for (place, (lane, letters)) in uneven.iter().enumerate().filter(|(_, (_, letters))| !letters.is_empty()) {
        let is_apart = |other: &&Lane| lane.from.iter().zip(&other.from).all(|(a, b)| a.is_none() || b.is_none());
        let slips = uneven[..if uneven.len() > MOST_COMPARED { 0 } else { place }]
            .iter()
            .filter(|(_, other)| is_slip(letters, other));
        let mut earlier = first_with.get(letters).copied().into_iter().chain(slips.map(|(other, _)| *other));
        pairs.extend(earlier.find(is_apart).map(|earlier| [earlier, *lane]));
        first_with.entry(letters).or_insert(*lane);
    }
    pairs
}

impl Context<'_> {
    /// For a Union that keeps all its columns, as `stacked`.
    pub(crate) fn note_gaps(&mut self, inputs: &[Input], lanes: &[Lane], stacked: OpId) {
        let uneven = lanes.iter().enumerate().filter(|(_, lane)| !lane.is_everywhere());
        self.planned.gaps.extend(uneven.map(|(column, lane)| Gap {
            op: stacked,
            column,
            name: lane.name.clone(),
            lacking: labels(inputs, lane, false),
        }));
    }

    pub(crate) fn warn_of_near_misses(&mut self, inputs: &[Input], lanes: &[Lane]) {
        let (by_case, others): (Vec<_>, Vec<_>) = near_misses(lanes)
            .into_iter()
            .partition(|[one, other]| one.name.to_lowercase() == other.name.to_lowercase());
        if let Some([_, other]) = by_case.first() {
            let twins = quoted_list(by_case.iter().flatten().map(|lane| &lane.name));
            let message = format!("These columns differ only in case, and are kept apart: {twins}.");
            let notice = Notice::warning("union.case_differs", message).setting("ignore_case").column(&other.name);
            self.notify(notice.hint(phrase!("Turn on [ignore_case] to stack them as one.")));
        }
        for pair in others {
            let [one, other] = pair.map(|lane| phrase!("{} in {}", quoted(&lane.name), labels(inputs, lane, true)));
            let notice = Notice::warning("union.near_miss", phrase!("Columns {} and {} are kept apart.", one, other));
            self.notify(
                notice.column(&pair[1].name).hint("If they are one column, rename one of them before the Union."),
            );
        }
    }

    /// The files or sheets of one Source are expected to have the same columns.
    pub(crate) fn warn_of_differing_files(&mut self, inputs: &[Input], lanes: &[Lane]) {
        let shared = Vec::from_iter(lanes.iter().filter(|lane| lane.from.iter().flatten().count() > 1));
        let belongs =
            |place: &usize| shared.iter().any(|lane| lane.from[*place].is_some()) || (shared.is_empty() && *place == 0);
        let (alike, strays): (Vec<usize>, Vec<usize>) = (0..inputs.len()).partition(belongs);
        for place in strays {
            let [own, other] = [place, alike[0]].map(|place| quoted(&inputs[place].label));
            let names = quoted_list(self.fields(inputs[place].op).iter().map(|field| &field.name));
            let message = format!("{own} has no column in common with {other}. Its own are {names}.");
            let hint = "If it does not belong, leave it out of the pattern or the sheets.";
            self.notify(Notice::warning("source.stray_file", message).setting("path").hint(hint));
        }
        let mut by_lacking: IndexMap<Vec<usize>, Vec<&Lane>> = IndexMap::new();
        for lane in lanes {
            let lacking = Vec::from_iter(alike.iter().copied().filter(|place| lane.from[*place].is_none()));
            if (1..alike.len()).contains(&lacking.len()) {
                by_lacking.entry(lacking).or_default().push(lane);
            }
        }
        let near = near_misses(lanes);
        for (lacking, uneven) in by_lacking {
            let message = format!(
                "The rows of {} are null in {}, which only {} {}.",
                quoted_list(lacking.iter().map(|place| &inputs[*place].label)),
                quoted_list(uneven.iter().map(|lane| &lane.name)),
                labels(inputs, uneven[0], true),
                if lacking.len() + 1 == alike.len() { "has" } else { "have" },
            );
            let is_among = |lane: &&Lane| uneven.iter().any(|own| own.name == lane.name);
            let hint = match near.iter().find(|pair| pair.iter().any(is_among)) {
                Some([one, other]) => format!(
                    "If {} and {} are one column, mend the header, or join them with coalesce().",
                    quoted(&one.name),
                    quoted(&other.name)
                ),
                None => "Check that each file has all its columns, under the same names.".into(),
            };
            self.notify(
                Notice::warning("source.columns_differ", message).setting("path").column(&uneven[0].name).hint(hint),
            );
        }
    }
}
