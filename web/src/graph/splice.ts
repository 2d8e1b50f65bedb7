import type { Workflow } from "../api/types";
import { moveNodes, removeNodes, setLabel } from "./edits";
import { GAP } from "./geometry";
import type { Scene } from "./insert";
import {
  connect,
  disconnect,
  downstreamOf,
  type End,
  type PortsOf,
  type Wire,
  wireId,
  wireOf,
} from "./wires";

export function wiresOf(workflow: Workflow, portsOf: PortsOf): Wire[] {
  return workflow.edges.map((edge) => wireOf(edge, portsOf));
}

/** Removes nodes. Where one had a single feed, what its first output led to is given that feed instead. */
export function removeAndHeal(start: Workflow, ids: string[], portsOf: PortsOf): Workflow {
  let workflow = start;
  for (const id of ids) {
    const wires = wiresOf(workflow, portsOf);
    const [feed, otherFeed] = wires.filter(({ to }) => to.node === id);
    const onward = wires.filter(({ from }) => from.node === id && from.port === portsOf(id).outputs[0]);
    workflow = removeNodes(workflow, [id]);
    if (!feed || otherFeed) continue;
    for (const { to } of onward) workflow = connect(workflow, { from: feed.from, to }, portsOf);
  }
  return workflow;
}

/** Leads wires that leave one port through a node instead, and moves what follows to make room for it. */
export function spliceIn(scene: Scene, id: string, wires: Wire[]): Scene {
  const { portsOf } = scene;
  const { inputs, outputs } = portsOf(id);
  const [[input], [output], [first]] = [inputs, outputs, wires];
  const [box, before] = [scene.boxes.get(id), first && scene.boxes.get(first.from.node)];
  if (!input || !output || !first || !box || !before) return scene;

  const cut = new Set(wires.map(wireId));
  let workflow = disconnect(scene.workflow, (wire) => cut.has(wireId(wire)), portsOf);
  workflow = connect(workflow, { from: first.from, to: { node: id, port: input } }, portsOf);
  for (const { to } of wires) workflow = connect(workflow, { from: { node: id, port: output }, to }, portsOf);

  // A Union's source column holds the label of the node that feeds it, and those values must not change.
  const nodeAt = ({ node }: End) => workflow.nodes.find((other) => other.id === node);
  if (wires.some(({ to }) => nodeAt(to)?.config?.source_column) && !nodeAt({ node: id, port: input })?.label)
    workflow = setLabel(workflow, id, nodeAt(first.from)?.label ?? first.from.node);

  const x = Math.max(box.x, before.x + before.width + GAP.x);
  const nearest = Math.min(...wires.map(({ to }) => scene.boxes.get(to.node)?.x ?? Number.POSITIVE_INFINITY));
  const shift = Math.max(0, x + box.width + GAP.x - nearest);
  const moved = new Map([[id, { ...box, x }]]);
  for (const later of shift > 0 ? downstreamOf(workflow, id) : []) {
    const at = scene.boxes.get(later);
    if (at && later !== id) moved.set(later, { ...at, x: at.x + shift });
  }
  return { portsOf, workflow: moveNodes(workflow, moved), boxes: new Map([...scene.boxes, ...moved]) };
}

/** Exchanges what arrives at two of a node's inputs. */
export function swapInputs(
  workflow: Workflow,
  node: string,
  [one, other]: [string, string],
  portsOf: PortsOf,
): Workflow {
  const edges = workflow.edges.map((edge) => {
    const { to } = wireOf(edge, portsOf);
    if (to.node !== node || (to.port !== one && to.port !== other)) return edge;
    return { ...edge, to: `${node}.${to.port === one ? other : one}` };
  });
  return { ...workflow, edges };
}
