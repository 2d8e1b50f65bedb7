//! What follows from the sizes of a query's tables.

use rowloom_plan::{OpId, OpKind, Plan, Result};

use super::Cluster;

/// A table of this many bytes fits in the memory of any executor, and is a fair share for one task.
const SMALL: u64 = 32_000_000;
const MOST_PARTITIONS: u64 = 20_000;
/// So many bytes fit in the memory of any driver.
const DRIVER_ROOM: u64 = 512_000_000;

impl Cluster {
    /// In bytes, of the tables that lead to some operators, if they have been read or sent.
    fn size_behind(&self, plan: &Plan, ops: impl IntoIterator<Item = OpId>) -> Option<u64> {
        let size = |id: OpId| {
            let OpKind::Scan { table } = plan[id].kind else { return Some(0) };
            self.own.lock().get(&table).map_or_else(|| Some(self.sent.lock().get(&table)?.1), |(_, size)| *size)
        };
        plan.upstream(ops).into_iter().map(size).sum()
    }

    /// In bytes, if the operator's rows surely fit in the memory of each executor.
    pub(super) fn small_size(&self, plan: &Plan, op: OpId) -> Option<u64> {
        let may_grow =
            |id: &OpId| matches!(plan[*id].kind, OpKind::Join { .. } | OpKind::Split { .. } | OpKind::Unpivot { .. });
        self.size_behind(plan, [op]).filter(|size| *size <= SMALL && !plan.upstream([op]).iter().any(may_grow))
    }

    fn partitions_for(&self, plan: &Plan, ops: impl IntoIterator<Item = OpId>) -> Option<u64> {
        Some(self.size_behind(plan, ops)?.div_ceil(SMALL).next_multiple_of(8).clamp(8, MOST_PARTITIONS))
    }

    /// Spark's own 200 partitions are too many for a gigabyte, and too few for a terabyte.
    pub fn fit_partitions(&self, plan: &Plan, ops: &[OpId]) -> Result<()> {
        let Some(partitions) = self.partitions_for(plan, ops.iter().copied()) else { return Ok(()) };
        self.spark()?.configure(&[("spark.sql.shuffle.partitions", &partitions.to_string())])
    }

    /// Whether the driver has room for each task of a join to tell it which right rows it has matched.
    pub fn can_gather_matches(&self, plan: &Plan, join: OpId) -> bool {
        let tasks = self.partitions_for(plan, [join]).unwrap_or(MOST_PARTITIONS);
        self.small_size(plan, plan[join].inputs[1]).is_some_and(|size| tasks * size <= DRIVER_ROOM)
    }
}
