import * as Popover from "@radix-ui/react-popover";
import { useReactFlow } from "@xyflow/react";
import { Command } from "cmdk";
import { Search } from "lucide-react";
import { useEffect, useEffectEvent, useState } from "react";
import { create } from "zustand";
import type { NodeInfo, Point } from "../api/types";
import { useAnalysis } from "../editor/analysis";
import { elementOf, itemAt } from "../editor/focus";
import { selectedNodes } from "../editor/selection";
import type { End } from "../graph/wires";
import { matching } from "../palette/search";
import { NodeIcon } from "../ui/NodeIcon";
import { useAddNodes } from "./useAddNodes";

/** Where on the screen the search is open, and the loose end of the wire that led there. */
interface Opening {
  at: Point;
  from?: End;
  into?: End;
}

export const useQuickAdd = create<{ opening?: Opening }>(() => ({}));

/** Tab opens it on a selected node or the bare canvas. Anywhere else, Tab moves the focus as usual. */
function useTabKey() {
  const onKeyDown = useEffectEvent((event: KeyboardEvent) => {
    const isOnCanvas = document.activeElement?.matches(".canvas, .react-flow__node-card.selected");
    if (event.key !== "Tab" || event.shiftKey || !isOnCanvas) return;
    event.preventDefault();
    const card = elementOf(selectedNodes().at(-1)?.id)?.getBoundingClientRect();
    const canvas = document.querySelector(".canvas")?.getBoundingClientRect() ?? new DOMRect();
    const at = card
      ? { x: card.right + 16, y: card.top }
      : { x: canvas.x + canvas.width / 2 - 140, y: canvas.y + 60 };
    useQuickAdd.setState({ opening: { at } });
  });
  useEffect(() => {
    window.addEventListener("keydown", onKeyDown);
    return () => window.removeEventListener("keydown", onKeyDown);
  }, []);
}

export function QuickAdd() {
  useTabKey();
  const opening = useQuickAdd((state) => state.opening);
  return opening && <NodeSearch {...opening} />;
}

function NodeSearch({ at, from, into }: Opening) {
  const flow = useReactFlow();
  const { catalogue, toneOf } = useAnalysis();
  const { addNode, addWired } = useAddNodes();
  const [search, setSearch] = useState("");
  const [opener] = useState(document.activeElement);
  const fits = ({ inputs, outputs }: NodeInfo) => (from ? inputs.length > 0 : !into || outputs.length > 0);
  const close = () => useQuickAdd.setState({ opening: undefined });

  function pick(info: NodeInfo) {
    close();
    if (from || into) addWired(info, flow.screenToFlowPosition(at), { from, into });
    else addNode(info);
  }

  return (
    <Popover.Root open onOpenChange={close}>
      <Popover.Anchor style={{ position: "fixed", left: at.x, top: at.y }} />
      <Popover.Portal>
        <Popover.Content
          className="picker quick-add nokey"
          align="start"
          collisionPadding={8}
          aria-label="Add a node"
          onCloseAutoFocus={(event) => event.preventDefault()}
          onEscapeKeyDown={() => setTimeout(() => opener instanceof HTMLElement && opener.focus())}
        >
          <Command label="Search nodes to add" shouldFilter={false} vimBindings={false} loop>
            <div className="picker-search">
              <Search size={14} />
              <Command.Input
                placeholder="Add a node"
                value={search}
                onValueChange={setSearch}
                onKeyDown={(event) => {
                  // A second Tab goes on to whatever is next, so the canvas is no trap.
                  if (event.key !== "Tab") return;
                  event.stopPropagation();
                  (opener instanceof HTMLElement && itemAt(opener)
                    ? opener
                    : document.querySelector<HTMLElement>(".canvas-tools button")
                  )?.focus();
                  close();
                }}
              />
            </div>
            <Command.List label="Nodes">
              <Command.Empty>No node matches.</Command.Empty>
              {matching(catalogue, search)
                .filter(fits)
                .map((info) => (
                  <Command.Item
                    key={info.type}
                    value={info.type}
                    title={info.summary}
                    onSelect={() => pick(info)}
                  >
                    <NodeIcon type={info.type} tone={toneOf(info.type)} />
                    {info.title}
                  </Command.Item>
                ))}
            </Command.List>
          </Command>
        </Popover.Content>
      </Popover.Portal>
    </Popover.Root>
  );
}
