import type { Edge, Node } from "@xyflow/react";
import type { Fix, Point, Workflow } from "../api/types";
import type { Analysis } from "../editor/analysis";
import { frameAround, groupId, NOTE_WIDTH, noteId, notesWithin } from "../graph/annotations";
import { cardSize } from "../graph/geometry";
import { wiresOf } from "../graph/splice";
import { type End, wireId } from "../graph/wires";
import { leaks } from "../ledger/marks";
import { type Severity, severityOf, worstFirst } from "../notices/severity";
import { positionOf } from "./scene";

export interface CardPort {
  name: string;
  wired: boolean;
  rows?: number;
  /** Rows leave by it, and no wire takes them on. */
  leaks?: boolean;
}

export type CardNode = Node<
  {
    type: string;
    tone: number;
    title: string;
    summary: string;
    isBypassed: boolean;
    inputs: CardPort[];
    outputs: CardPort[];
    /** The rows that arrive at a node with no outputs. */
    rowsIn?: number;
    problem?: { severity: Severity; message: string; others: number; shows?: Fix["action"] };
  },
  "card"
>;

export type NoteNode = Node<{ index: number; text: string }, "note">;
export type GroupNode = Node<{ index: number; title: string; members: string[] }, "frame">;
export type CanvasNode = CardNode | NoteNode | GroupNode;
export type WireEdge = Edge<{ rows?: number; totals?: Record<string, string> }, "wire">;

/** A wire to a port that does not exist still gets a handle, so that it can be seen and deleted. */
function cardPorts(declared: string[], wired: End[]): CardPort[] {
  const used = wired.map((end) => end.port);
  return [...new Set([...declared, ...used])].map((name) => ({ name, wired: used.includes(name) }));
}

function problemAt(id: string, { notices }: Analysis): CardNode["data"]["problem"] {
  const [worst, ...others] = worstFirst(notices.filter(({ node, level }) => node === id && level !== "info"));
  return (
    worst && {
      severity: severityOf(worst),
      message: worst.message,
      others: others.length,
      shows: worst.fixes?.find(({ action }) => action.kind === "show")?.action,
    }
  );
}

export function cardNodes(workflow: Workflow, layout: Map<string, Point>, analysis: Analysis): CardNode[] {
  const wires = wiresOf(workflow, analysis.portsOf);
  return workflow.nodes.map((node) => {
    const { id, type } = node;
    const ports = analysis.portsOf(id);
    const arriving = wires.filter(({ to }) => to.node === id);
    const leaving = wires.filter(({ from }) => from.node === id);
    const inputs = cardPorts(
      ports.inputs,
      arriving.map(({ to }) => to),
    );
    const outputs = cardPorts(
      ports.outputs,
      leaving.map(({ from }) => from),
    );
    const feed = outputs.length === 0 ? arriving[0]?.from : undefined;
    const title = analysis.titleOf(node);
    const counted = outputs.map((port) => ({ ...port, rows: analysis.rowsAt(id, port.name) }));
    const leaking = leaks(analysis.balancesOf(id), counted);
    return {
      id,
      type: "card",
      position: positionOf(node, layout),
      ...cardSize({ inputs, outputs }),
      ariaLabel: analysis.labelOf(node),
      data: {
        type,
        tone: analysis.toneOf(type),
        title,
        summary: node.bypass ? "Bypassed" : analysis.summaryOf(id),
        isBypassed: node.bypass === true,
        inputs,
        outputs: counted.map((port) => ({ ...port, leaks: leaking.includes(port.name) })),
        rowsIn: feed && analysis.rowsAt(feed.node, feed.port),
        problem: problemAt(id, analysis),
      },
    };
  });
}

export function wireEdges(workflow: Workflow, analysis: Analysis): WireEdge[] {
  return wiresOf(workflow, analysis.portsOf).map(({ from, to }) => ({
    id: wireId({ from, to }),
    type: "wire",
    source: from.node,
    sourceHandle: from.port,
    target: to.node,
    targetHandle: to.port,
    ariaLabel: `Wire from ${from.node} ${from.port} to ${to.node} ${to.port}`,
    data: { rows: analysis.rowsAt(from.node, from.port), totals: analysis.totalsAt(from.node, from.port) },
  }));
}

export function noteNodes({ notes = [] }: Workflow): NoteNode[] {
  return notes.map(({ text, position }, index) => ({
    id: noteId(index),
    type: "note",
    position,
    width: NOTE_WIDTH,
    initialHeight: 68,
    ariaLabel: "Note",
    data: { index, text },
  }));
}

const FRAME_STYLE = { pointerEvents: "none" } as const;

/** Each group's frame is drawn round its cards, wherever they are. */
export function groupNodes(workflow: Workflow, cards: CanvasNode[]): GroupNode[] {
  return (workflow.groups ?? []).flatMap(({ title, nodes }, index) => {
    const inside = cards.filter(({ id }) => nodes.includes(id));
    if (inside.length === 0) return [];
    const { x, y, ...size } = frameAround(
      inside.map(({ position, width = 0, height = 0 }) => ({ ...position, width, height })),
    );
    const members = [...notesWithin(workflow, { x, y, ...size }), ...nodes];
    const fixed = {
      selectable: false,
      focusable: false,
      deletable: false,
      dragHandle: ".frame-bar",
      style: FRAME_STYLE,
      zIndex: -1,
    };
    return [
      {
        id: groupId(index),
        type: "frame",
        position: { x, y },
        ...size,
        measured: size,
        ...fixed,
        data: { index, title, members },
      },
    ];
  });
}
