import { create } from "zustand";
import { useShallow } from "zustand/shallow";
import type { Workflow, WorkflowNode } from "../api/types";
import { noteId } from "../graph/annotations";
import { currentWorkflow, useWorkflow } from "../graph/store";

interface Selection {
  nodes: string[];
  wires: string[];
  /** The output last looked at on each node, which is also the one that a new node is wired to. */
  viewedPorts: Map<string, string>;
}

export const useSelection = create<Selection>(() => ({ nodes: [], wires: [], viewedPorts: new Map() }));

// A new node may be given the id of one that was deleted.
useWorkflow.subscribe(({ workflow }) => {
  const { viewedPorts } = useSelection.getState();
  const kept = [...viewedPorts].filter(([node]) => workflow.nodes.some(({ id }) => id === node));
  if (kept.length < viewedPorts.size) useSelection.setState({ viewedPorts: new Map(kept) });
});

export function selectNodes(nodes: string[]) {
  useSelection.setState({ nodes, wires: [] });
}

export function addsToSelection(click: Pick<MouseEvent, "shiftKey" | "ctrlKey" | "metaKey">): boolean {
  return click.shiftKey || click.ctrlKey || click.metaKey;
}

export function toggleSelected(kind: "nodes" | "wires", changes: { id: string; selected: boolean }[]) {
  if (changes.length === 0) return;
  const ids = new Set(useSelection.getState()[kind]);
  for (const { id, selected } of changes) {
    if (selected) ids.add(id);
    else ids.delete(id);
  }
  useSelection.setState({ [kind]: [...ids] });
}

export function viewPort(node: string, port: string) {
  useSelection.setState(({ viewedPorts }) => ({ viewedPorts: new Map(viewedPorts).set(node, port) }));
}

export function viewedPort({ viewedPorts }: Selection, node: string, outputs: string[]): string | undefined {
  return outputs.find((port) => port === viewedPorts.get(node)) ?? outputs[0];
}

function nodesNamed(ids: string[], { nodes }: Workflow): WorkflowNode[] {
  return ids.flatMap((id) => nodes.find((node) => node.id === id) ?? []);
}

/** The selected nodes, in the order they were picked. Undo may have taken some away. */
export function selectedNodes(): WorkflowNode[] {
  return nodesNamed(useSelection.getState().nodes, currentWorkflow());
}

/** The ids of all that can be selected on the canvas but wires: the notes, and then the nodes. */
export function itemsOf({ notes = [], nodes }: Workflow): string[] {
  return [...notes.map((_, index) => noteId(index)), ...nodes.map(({ id }) => id)];
}

/** The ids of the selected nodes and notes, in the order they were picked. */
export function selectedItems(): string[] {
  const present = new Set(itemsOf(currentWorkflow()));
  return useSelection.getState().nodes.filter((id) => present.has(id));
}

export function useSelectedNodes(): WorkflowNode[] {
  const ids = useSelection((selection) => selection.nodes);
  return useWorkflow(useShallow(({ workflow }) => nodesNamed(ids, workflow)));
}
