import type { Edge, Node } from "@xyflow/react";
import type { Point, Workflow } from "../api/types";
import type { Analysis } from "../editor/analysis";
import { cardSize } from "../graph/geometry";
import { type End, type Wire, wireId, wireOf } from "../graph/wires";
import { type Severity, severityOf, worstFirst } from "../notices/severity";
import { positionOf } from "./scene";

export interface CardPort {
  name: string;
  wired: boolean;
  rows?: number;
}

export type CardNode = Node<
  {
    type: string;
    tone: number;
    title: string;
    summary: string;
    inputs: CardPort[];
    outputs: CardPort[];
    /** The rows that arrive at a node with no outputs. */
    rowsIn?: number;
    problem?: { severity: Severity; message: string; others: number };
  },
  "card"
>;

export type WireEdge = Edge<{ rows?: number }, "wire">;

/** A wire to a port that does not exist still gets a handle, so that it can be seen and deleted. */
function cardPorts(declared: string[], wired: End[]): CardPort[] {
  const used = wired.map((end) => end.port);
  return [...new Set([...declared, ...used])].map((name) => ({ name, wired: used.includes(name) }));
}

function problemAt(id: string, { notices }: Analysis): CardNode["data"]["problem"] {
  const [worst, ...others] = worstFirst(notices.filter(({ node, level }) => node === id && level !== "info"));
  return worst && { severity: severityOf(worst), message: worst.message, others: others.length };
}

function wiresOf(workflow: Workflow, { portsOf }: Analysis): Wire[] {
  return workflow.edges.map((edge) => wireOf(edge, portsOf));
}

export function cardNodes(workflow: Workflow, layout: Map<string, Point>, analysis: Analysis): CardNode[] {
  const wires = wiresOf(workflow, analysis);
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
    return {
      id,
      type: "card",
      position: positionOf(node, layout),
      ...cardSize({ inputs, outputs }),
      ariaLabel: title,
      data: {
        type,
        tone: analysis.toneOf(type),
        title,
        summary: analysis.summaryOf(id),
        inputs,
        outputs: outputs.map((port) => ({ ...port, rows: analysis.rowsAt(id, port.name) })),
        rowsIn: feed && analysis.rowsAt(feed.node, feed.port),
        problem: problemAt(id, analysis),
      },
    };
  });
}

export function wireEdges(workflow: Workflow, analysis: Analysis): WireEdge[] {
  return wiresOf(workflow, analysis).map(({ from, to }) => ({
    id: wireId({ from, to }),
    type: "wire",
    source: from.node,
    sourceHandle: from.port,
    target: to.node,
    targetHandle: to.port,
    ariaLabel: `Wire from ${from.node} ${from.port} to ${to.node} ${to.port}`,
    data: { rows: analysis.rowsAt(from.node, from.port) },
  }));
}
