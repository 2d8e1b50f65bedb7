import type { NodeInfo, Workflow } from "../api/types";
import type { PortsOf } from "./wires";

// A small catalogue and workflow builder for the unit tests.

function info(type: string, inputs: string[], outputs: string[], schema = {}): NodeInfo {
  return { type, title: type, category: "Test", summary: "", inputs, outputs, schema };
}

export const SOURCE = info("source", [], ["out"]);
export const UNIQUE = info("unique", ["in"], ["unique", "duplicates"]);
export const UNION = info("union", ["1", "2"], ["out"], {
  properties: { inputs: { "x-widget": "input-count", default: 2, maximum: 4 } },
});

/** A node's type is its id less any digits: "source2" is a Source. */
const typeOf = (id: string) => id.replace(/\d+$/, "");

export const portsOf: PortsOf = (id) =>
  [SOURCE, UNIQUE, UNION].find(({ type }) => type === typeOf(id)) ?? { inputs: [], outputs: [] };

export function workflowOf(ids: string[], edges: [from: string, to: string][] = []): Workflow {
  return {
    version: 1,
    nodes: ids.map((id) => ({ id, type: typeOf(id) })),
    edges: edges.map(([from, to]) => ({ from, to })),
  };
}
