import { useEffect } from "react";
import type { Workflow } from "../api/types";
import { openDialog } from "../editor/dialogs";
import { focusCanvas, itemAt } from "../editor/focus";
import { itemsOf, selectedItems } from "../editor/selection";
import { useWorkflow } from "../graph/store";
import { parseEnd } from "../graph/wires";

/** What best stands for an edit: something that it added, a node that lost a wire, or the last that is left. */
function heirOf(workflow: Workflow, before: Workflow): string | undefined {
  const [items, earlier] = [itemsOf(workflow), new Set(itemsOf(before))];
  const kept = new Set(workflow.edges.map(({ from, to }) => `${from}>${to}`));
  const cut = before.edges.filter(({ from, to }) => !kept.has(`${from}>${to}`));
  const ends = [...cut.map(({ from }) => from), ...cut.map(({ to }) => to)].map((end) => parseEnd(end).node);
  return items.findLast((id) => !earlier.has(id)) ?? ends.find((id) => items.includes(id)) ?? items.at(-1);
}

const sizeOf = ({ nodes, notes, edges }: Workflow) => `${nodes.length} ${notes?.length} ${edges.length}`;

/**
 * Adding or deleting often takes away whatever had the focus: a card, a search, a button in the settings. It may go several
 * renders later, so the page is watched until the next key or click. A focus that is in use elsewhere is left there.
 */
export function useKeptFocus() {
  useEffect(() => {
    let heir: string | undefined;
    let hasArrived = false;
    const watcher = new MutationObserver(() => {
      const isFree = document.activeElement?.matches(
        hasArrived ? "body" : "body, .canvas, .react-flow__node",
      );
      if (!isFree || openDialog()) return;
      const id = selectedItems().at(-1) ?? heir;
      focusCanvas(id);
      hasArrived = itemAt(document.activeElement) === id;
    });
    const unsubscribe = useWorkflow.subscribe(({ workflow }, { workflow: before }) => {
      if (sizeOf(workflow) === sizeOf(before)) return;
      heir = heirOf(workflow, before);
      hasArrived = false;
      watcher.observe(document.body, { childList: true, subtree: true });
    });
    const listening = new AbortController();
    for (const type of ["keydown", "pointerdown"])
      window.addEventListener(type, () => watcher.disconnect(), { signal: listening.signal, capture: true });
    return () => {
      unsubscribe();
      listening.abort();
      watcher.disconnect();
    };
  }, []);
}
