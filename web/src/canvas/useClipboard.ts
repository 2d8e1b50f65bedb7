import { useReactFlow } from "@xyflow/react";
import { useEffect, useEffectEvent } from "react";
import { toast } from "sonner";
import { api, bodyOf } from "../api/client";
import { outlineQuery, queryClient } from "../api/queries";
import type { Point, Workflow } from "../api/types";
import { portsFrom, useAnalysis } from "../editor/analysis";
import { whilePending } from "../editor/pending";
import { recipeOf } from "../editor/recipe";
import { selectedItems, selectNodes } from "../editor/selection";
import { isElsewhere } from "../editor/useShortcuts";
import { addFragment, fragmentOf, workflowIn } from "../graph/fragment";
import { edit } from "../graph/store";
import { messageOf } from "../notices/messageOf";
import { currentScene } from "./scene";
import { useReveal } from "./useReveal";

const PAI_COMMAND = /^\s*(rowloom\s+)?pai\s+-/i;

/** Gives a function that adds a workflow's nodes and notes to this one: at a point, or else in the corner of the view. */
export function useFragments() {
  const flow = useReactFlow();
  const { catalogue, portsOf } = useAnalysis();
  const reveal = useReveal();

  async function add(pending: Workflow | Promise<Workflow>, at?: Point) {
    try {
      const fragment = await pending;
      const outline = await queryClient.fetchQuery(outlineQuery(recipeOf(fragment)));
      const { x, y, zoom } = flow.getViewport();
      const corner = at ?? { x: (40 - x) / zoom, y: (48 - y) / zoom };
      const added = addFragment(
        currentScene(portsOf),
        fragment,
        portsFrom(fragment, catalogue, outline),
        corner,
      );
      edit(() => added.workflow);
      selectNodes(added.ids);
      reveal(added.ids, added);
    } catch (error) {
      toast.error("Nothing was added", { description: messageOf(error) });
    }
  }
  return (fragment: Workflow | Promise<Workflow>, at?: Point) => whilePending(add(fragment, at));
}

/** Nodes and notes travel on the clipboard as a small workflow. A pasted PAI command becomes its nodes. */
export function useClipboard() {
  const flow = useReactFlow();
  const { portsOf } = useAnalysis();
  const add = useFragments();

  const onClipboard = useEffectEvent((event: ClipboardEvent) => {
    if (isElsewhere(document.activeElement)) return;
    if (event.type === "paste") {
      const command = event.clipboardData?.getData("text/plain") ?? "";
      const fragment = PAI_COMMAND.test(command)
        ? api.POST("/api/pai", { body: { command } }).then(bodyOf)
        : workflowIn(command);
      if (fragment) void add(fragment);
      return;
    }
    const ids = selectedItems();
    if (ids.length === 0 || getSelection()?.toString()) return;
    event.preventDefault();
    event.clipboardData?.setData(
      "text/plain",
      JSON.stringify(fragmentOf(currentScene(portsOf), ids), null, 2),
    );
    if (event.type === "cut") void flow.deleteElements({ nodes: ids.map((id) => ({ id })) });
  });

  useEffect(() => {
    const listening = new AbortController();
    const { signal } = listening;
    for (const type of ["copy", "cut", "paste"] as const)
      document.addEventListener(type, onClipboard, { signal });
    return () => listening.abort();
  }, []);
}
