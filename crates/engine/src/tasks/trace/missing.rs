//! Where did the rows that meet a condition go?

use std::collections::{BTreeMap, HashSet};

use rowloom_plan::OpId;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::Passage;
use super::links::{Links, Marked, Marks};
use crate::tasks::{View, Work};
use crate::{Outcome, PortName};

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct Missing {
    pub left_at: Vec<Departure>,
    /// Where rows left that may or may not meet the condition, since it cannot be asked there. Each reason says why not.
    pub unsearched: Vec<Departure>,
    /// How many of the port's rows meet the condition, or were made from rows that did.
    pub arrived: u64,
    pub path: Vec<Passage>,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct Departure {
    pub node: String,
    /// Null if the node has no port for them, as with the WHERE of a query.
    #[schema(required)]
    pub port: Option<String>,
    pub rows: u64,
    pub reason: String,
}

pub fn missing(work: &mut Work, port: &PortName, condition: &str) -> Outcome<Missing> {
    let (graph, end) = (work.graph, work.viewed(port, &View::default())?);
    let (target, mut goals) = (graph.find(&port.node)?, Vec::new());
    let nodes = graph.upstream(target);
    let wired: HashSet<(usize, usize)> =
        nodes.iter().flat_map(|node| graph.nodes[*node].feeds.iter().flatten().copied()).collect();
    let mut on_path = Vec::from_iter(wired.iter().filter_map(|feed| work.compiled.feed(Some(*feed))).chain([end]));
    on_path.sort();
    on_path.dedup();
    let search = work.search(condition, &on_path, &mut goals)?;
    let ends = nodes.iter().flat_map(|node| work.compiled.nodes[*node].outputs.clone().unwrap_or_default());
    let links = Links::of(work, ends.chain([end]).collect(), goals).map_err(|fault| work.failure(fault))?;

    let mut marked = Marked::new();
    search.meeting.iter().for_each(|(op, rows)| rows.mark(marked.entry(*op).or_insert_with(|| links.none(*op))));
    let marked = links.on(&work.compiled.plan, marked);
    let arrived = marked[&end].count_ones(..) as u64;
    let mut found = Missing { left_at: Vec::new(), unsearched: Vec::new(), arrived, path: Vec::new() };
    let route = Route { work, links: &links, wired, end: (target, end) };
    for place in nodes {
        let mut meeting = BTreeMap::new();
        for (input, feed, op) in work.feeds(place) {
            if !marked[&op].is_clear() {
                found.path.push(Passage::new(graph, feed, (place, input), marked[&op].count_ones(..)));
                meeting.insert(op, marked[&op].clone());
            }
            if let Some((_, rows, why)) = search.undecided.iter().find(|(port, ..)| *port == op) {
                let mut marks = links.none(op);
                rows.mark(&mut marks);
                marks.difference_with(&marked[&op]);
                let reason = format!("The condition cannot be asked of them. {why}");
                let unsearched = route.departures(place, [(op, marks)].into()).into_iter();
                found.unsearched.extend(unsearched.map(|left| Departure { reason: reason.clone(), ..left }));
            }
        }
        found.left_at.extend(route.departures(place, meeting));
    }
    Ok(found)
}

/// The wires that lead to the port in question.
struct Route<'a> {
    work: &'a Work<'a>,
    links: &'a Links,
    wired: HashSet<(usize, usize)>,
    /// The port's node and its operator.
    end: (usize, OpId),
}

impl Route<'_> {
    /// Where those of a node's marked input rows go that do not go on.
    fn departures(&self, place: usize, mut lost: BTreeMap<OpId, Marks>) -> Vec<Departure> {
        let Self { work: Work { graph, compiled, .. }, links, wired, end: (target, end) } = self;
        let (node, outputs) = (&graph.nodes[place], compiled.nodes[place].outputs.as_deref().unwrap_or_default());
        // Takes the rows that reach these operators out of those lost, and counts them.
        let mut account_for = |ends: Vec<OpId>| {
            if lost.values().all(Marks::is_clear) {
                return 0;
            }
            let reaching =
                links.back(&compiled.plan, &node.id, ends.into_iter().map(|op| (op, links.all(op))).collect());
            let take = |(op, lost): (&OpId, &mut Marks)| {
                let count = lost.intersection_count(reaching.get(op)?);
                lost.difference_with(&reaching[op]);
                Some(count as u64)
            };
            lost.iter_mut().filter_map(take).sum()
        };
        let (onward, aside): (Vec<usize>, Vec<usize>) =
            (0..outputs.len()).partition(|port| wired.contains(&(place, *port)));
        account_for(onward.iter().map(|port| outputs[*port]).chain((place == *target).then_some(*end)).collect());
        let mut exits = Vec::from_iter(
            aside.into_iter().map(|port| (Some(&node.ports.outputs[port]), account_for(vec![outputs[port]]))),
        );
        exits.push((None, lost.values().map(|lost| lost.count_ones(..) as u64).sum()));
        let departure = |(port, rows): (Option<&String>, u64)| {
            let own = node
                .settings
                .as_ref()
                .filter(|_| !node.is_bypassed)
                .and_then(|settings| settings.why_rows_leave_by(port.map(String::as_str)));
            let reason = own.unwrap_or_else(|| {
                port.map_or("The node leaves them out.".into(), |port| {
                    format!("They went to {port}, which does not lead here.")
                })
            });
            Departure { node: node.id.clone(), port: port.cloned(), rows, reason }
        };
        exits.into_iter().filter(|(_, rows)| *rows > 0).map(departure).collect()
    }
}
