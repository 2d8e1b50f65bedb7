import { create } from "zustand";
import { api, bodyOf, noticesOf } from "../api/client";
import { queryClient, refreshData } from "../api/queries";
import type { NodeInfo, Notice, WorkflowNode } from "../api/types";
import type { Schema } from "../forms/schema";
import { currentWorkflow } from "../graph/store";

/** Whether a node's rows come through a connection, and whether asking for them spends a quota. */
export function fetches(info: NodeInfo | undefined) {
  return (info?.schema as Schema | undefined)?.["x-fetches"];
}

interface Fetching {
  /** While it is under way. */
  stop?: AbortController;
  faults?: Notice[];
  /** The settings that it was for. */
  config?: WorkflowNode["config"];
}

/** By node. */
export const useFetching = create(() => new Map<string, Fetching>());

/** The canvas sends nothing to a connection but through this, or a run. */
export async function fetchRows(node: string) {
  const set = (state: Fetching) => useFetching.setState((all) => new Map(all).set(node, state), true);
  const [workflow, stop] = [currentWorkflow(), new AbortController()];
  const config = workflow.nodes.find(({ id }) => id === node)?.config;
  useFetching.getState().get(node)?.stop?.abort();
  set({ stop });
  let faults: Notice[] | undefined;
  try {
    const body = { workflow, node, limit: 0, fetch: "always" } as const;
    bodyOf(await api.POST("/api/preview", { body, signal: stop.signal }));
  } catch (error) {
    if (!stop.signal.aborted) faults = noticesOf(error).filter(({ level }) => level === "error");
  }
  if (useFetching.getState().get(node)?.stop === stop) set({ faults, config });
  // A first answer that is still on its way would be kept, though it may be from before the rows came.
  await queryClient.cancelQueries({ queryKey: ["data"] });
  refreshData();
}
