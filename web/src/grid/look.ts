import { create } from "zustand";
import type { ChartSpec, View } from "../api/types";
import { useWorkflow } from "../graph/store";
import { parseEnd } from "../graph/wires";

/** How one port's rows are being looked at. None of it is part of the workflow. */
export interface Look {
  view: View;
  pinned: string[];
  widths: Map<string, number>;
  /** The column whose profile is open. */
  profiled?: string;
  /** The row, from 1, whose origins are shown, or the question of where others went. */
  traced?: number | "missing";
  /** Set while the chart is shown instead of the rows. */
  isChart?: boolean;
  chart?: ChartSpec;
}

const PLAIN: Look = { view: {}, pinned: [], widths: new Map() };
const useLooks = create(() => new Map<string, Look>());

// A new node may be given the id of one that was deleted.
useWorkflow.subscribe(({ workflow }) => {
  const looks = useLooks.getState();
  const kept = [...looks].filter(([key]) => workflow.nodes.some(({ id }) => id === parseEnd(key).node));
  if (kept.length < looks.size) useLooks.setState(new Map(kept), true);
});

export function changeLook(node: string, port: string | undefined, part: Partial<Look>) {
  const key = `${node}.${port}`;
  useLooks.setState((all) => new Map(all).set(key, { ...(all.get(key) ?? PLAIN), ...part }), true);
}

export function useLook(node: string, port: string | undefined) {
  const look = useLooks((all) => all.get(`${node}.${port}`) ?? PLAIN);
  return [look, (part: Partial<Look>) => changeLook(node, port, part)] as const;
}

/** Undefined if the view changes nothing, so that the plain rows are asked for and cached as one. */
export function activeView({ search, filter, sort }: View): View | undefined {
  const view = {
    search: search || undefined,
    filter: filter?.trim() || undefined,
    sort: sort?.length ? sort : undefined,
  };
  return Object.values(view).some(Boolean) ? view : undefined;
}

/** The node that the server names in a notice about a view. */
export const VIEW_NODE = "(view)";
