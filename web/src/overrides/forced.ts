import { useQuery } from "@tanstack/react-query";
import { toast } from "sonner";
import { api, bodyOf } from "../api/client";
import type { components } from "../api/schema";
import type { TypeOverride, Workflow } from "../api/types";
import { useAnalysis } from "../editor/analysis";
import { useRecipe } from "../editor/recipe";
import { setOverride } from "../graph/edits";
import { own, sameJson } from "../graph/records";
import { edit, useWorkflow } from "../graph/store";
import { useHeld } from "../ui/useHeld";

export type ColumnSources = components["schemas"]["ColumnSources"];

/** A column of a node. */
interface Home {
  node: string;
  column: string;
}

/** A type that is forced on a column. */
export interface Forced {
  override: TypeOverride;
  /** Where it is saved: on the node, or at the sources that the column comes from. */
  homes: Home[];
  /** Set if it is saved on the node, but can have its full effect only at these. */
  needs?: ColumnSources;
}

const list = new Intl.ListFormat("en");

function overrideAt({ nodes }: Workflow, { node, column }: Home) {
  return own(nodes.find(({ id }) => id === node)?.types, column);
}

export function setOverrides(
  workflow: Workflow,
  homes: Home[],
  override: TypeOverride | undefined,
): Workflow {
  return homes.reduce((changed, { node, column }) => setOverride(changed, node, column, override), workflow);
}

/** A node's forced types by column. Those at a source count as its own while no other node would notice a change. */
export function useForced(node: string): Map<string, Forced> {
  const workflow = useWorkflow((state) => state.workflow);
  const recipe = useRecipe(({ settled }) => settled);
  const hasInputs = useAnalysis().portsOf(node).inputs.length > 0;
  const { data } = useQuery({
    queryKey: ["data", "forced", recipe.key, node],
    queryFn: async ({ signal }) =>
      bodyOf(await api.POST("/api/forced-columns", { body: { workflow: recipe.workflow, node }, signal })),
    enabled: hasInputs && recipe.workflow.nodes.some(({ types }) => types),
  });
  // Held, so that a field stays up while what is typed into it does not work yet.
  const held = useHeld(data && { node, columns: data });
  const columns = held?.node === node ? held.columns : [];

  const forced = new Map<string, Forced>();
  for (const { column, sources, shared_with } of columns) {
    const [override, ...others] = sources.map((source) => overrideAt(workflow, source));
    const isAsOwn = shared_with.length === 0 && others.every((other) => sameJson(other, override));
    if (override && isAsOwn) forced.set(column, { override, homes: sources });
  }
  for (const [column, override] of Object.entries(
    workflow.nodes.find(({ id }) => id === node)?.types ?? {},
  )) {
    const needs = columns.find((each) => each.column === column && each.needs_source);
    forced.set(column, { override, homes: [{ node, column }], needs });
  }
  return forced;
}

/** Names nodes as their cards do. */
export function useNodeTitles(): (ids: string[]) => string {
  const { titleOf } = useAnalysis();
  const nodes = useWorkflow(({ workflow }) => workflow.nodes);
  return (ids) => list.format(nodes.filter(({ id }) => ids.includes(id)).map(titleOf));
}

export const nodesOf = (homes: Home[]) => homes.map(({ node }) => node);

/** Sets a column's type at its sources, in place of any on the node. */
export function useSetAtSource(node: string) {
  const titlesOf = useNodeTitles();
  return ({ column, sources }: ColumnSources, override: TypeOverride) => {
    edit((workflow) => setOverrides(setOverride(workflow, node, column, undefined), sources, override));
    toast(`The type of ${column} was set at ${titlesOf(nodesOf(sources))}, where it is read`);
  };
}
