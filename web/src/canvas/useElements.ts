import { replaceEqualDeep } from "@tanstack/react-query";
import type { OnEdgesChange, OnNodesChange } from "@xyflow/react";
import { useCallback, useMemo, useRef, useState } from "react";
import type { Point } from "../api/types";
import { useAnalysis } from "../editor/analysis";
import { useDocument } from "../editor/document";
import { toggleSelected, useSelection } from "../editor/selection";
import { isNoteId, moveNotes } from "../graph/annotations";
import { moveNodes } from "../graph/edits";
import type { Size } from "../graph/geometry";
import { edit, useWorkflow } from "../graph/store";
import { type CanvasNode, cardNodes, groupNodes, noteNodes, type WireEdge, wireEdges } from "./elements";

const NOT_DRAGGING = new Map<string, Point>();

/** Keeps the identity of each element that has not changed, so React Flow redraws only the others. */
function useStable<Element extends { id: string }>(elements: Element[]): Element[] {
  const previous = useRef(new Map<string, Element>());
  return useMemo(() => {
    const stable = elements.map((element) => replaceEqualDeep(previous.current.get(element.id), element));
    previous.current = new Map(stable.map((element) => [element.id, element]));
    return stable;
  }, [elements]);
}

const onEdgesChange: OnEdgesChange<WireEdge> = (changes) =>
  toggleSelected("wires", changes.getByType("select"));

/** The workflow as React Flow's nodes and edges. A drag reaches the workflow only when it ends. */
export function useElements() {
  const workflow = useWorkflow((state) => state.workflow);
  const layout = useDocument((file) => file.layout);
  const selectedNodes = useSelection((selection) => selection.nodes);
  const selectedWires = useSelection((selection) => selection.wires);
  const analysis = useAnalysis();
  const [dragged, setDragged] = useState(NOT_DRAGGING);

  const [noteSizes, setNoteSizes] = useState(new Map<string, Size>());

  const resting = useStable<CanvasNode>(
    useMemo(
      () =>
        [...noteNodes(workflow), ...cardNodes(workflow, layout, analysis)].map((node) => ({
          ...node,
          // Without this, React Flow forgets a changed node's handles and its wires blink, and it may leave a
          // note out of the first fit to view.
          measured: noteSizes.get(node.id) ?? {
            width: node.width,
            height: node.height ?? node.initialHeight,
          },
          selected: selectedNodes.includes(node.id),
        })),
      [workflow, layout, analysis, selectedNodes, noteSizes],
    ),
  );
  const nodes = useMemo(() => {
    const moved = resting.map((node) => {
      const position = dragged.get(node.id);
      return position ? { ...node, position } : node;
    });
    return [...groupNodes(workflow, moved), ...moved];
  }, [workflow, resting, dragged]);
  const edges = useMemo(
    () =>
      wireEdges(workflow, analysis).map((edge) => ({ ...edge, selected: selectedWires.includes(edge.id) })),
    [workflow, analysis, selectedWires],
  );

  const onNodesChange: OnNodesChange<CanvasNode> = useCallback(
    (changes) => {
      toggleSelected("nodes", changes.getByType("select"));
      for (const { id, dimensions } of changes.getByType("dimensions")) {
        if (dimensions && isNoteId(id)) setNoteSizes((sizes) => new Map(sizes).set(id, dimensions));
      }
      const moves = changes.getByType("position");
      if (moves.length === 0) return;
      const positions = new Map(moves.flatMap(({ id, position }) => (position ? [[id, position]] : [])));
      for (const { id, position, data } of groupNodes(workflow, resting)) {
        const to = positions.get(id);
        for (const card of to ? resting.filter((node) => data.members.includes(node.id)) : []) {
          positions.set(card.id, {
            x: card.position.x + (to?.x ?? 0) - position.x,
            y: card.position.y + (to?.y ?? 0) - position.y,
          });
        }
      }
      if (moves.some((move) => move.dragging)) return setDragged(positions);
      setDragged(NOT_DRAGGING);
      edit((current) => moveNotes(moveNodes(current, positions), positions));
    },
    [workflow, resting],
  );

  return {
    nodes: useStable<CanvasNode>(nodes),
    edges: useStable<WireEdge>(edges),
    onNodesChange,
    onEdgesChange,
  };
}
