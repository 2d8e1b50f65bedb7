import { replaceEqualDeep } from "@tanstack/react-query";
import type { OnEdgesChange, OnNodesChange } from "@xyflow/react";
import { useCallback, useMemo, useRef, useState } from "react";
import type { Point } from "../api/types";
import { useAnalysis } from "../editor/analysis";
import { useDocument } from "../editor/document";
import { toggleSelected, useSelection } from "../editor/selection";
import { moveNodes } from "../graph/edits";
import { edit, useWorkflow } from "../graph/store";
import { type CardNode, cardNodes, type WireEdge, wireEdges } from "./elements";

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

  const cards = useMemo(() => cardNodes(workflow, layout, analysis), [workflow, layout, analysis]);
  const nodes = useMemo(
    () =>
      cards.map((card) => ({
        ...card,
        // Without this, React Flow forgets a changed node's handles and its wires blink.
        measured: { width: card.width, height: card.height },
        position: dragged.get(card.id) ?? card.position,
        selected: selectedNodes.includes(card.id),
      })),
    [cards, dragged, selectedNodes],
  );
  const edges = useMemo(
    () =>
      wireEdges(workflow, analysis).map((edge) => ({ ...edge, selected: selectedWires.includes(edge.id) })),
    [workflow, analysis, selectedWires],
  );

  const onNodesChange: OnNodesChange<CardNode> = useCallback((changes) => {
    toggleSelected("nodes", changes.getByType("select"));
    const moves = changes.getByType("position");
    if (moves.length === 0) return;
    const positions = new Map(moves.flatMap(({ id, position }) => (position ? [[id, position]] : [])));
    if (moves.some((move) => move.dragging)) return setDragged(positions);
    setDragged(NOT_DRAGGING);
    edit((current) => moveNodes(current, positions));
  }, []);

  return {
    nodes: useStable<CardNode>(nodes),
    edges: useStable<WireEdge>(edges),
    onNodesChange,
    onEdgesChange,
  };
}
