import type { NodeInfo, Point, WorkflowNode } from "../api/types";
import { useDocument } from "../editor/document";
import { selectNodes } from "../editor/selection";
import { settingWithWidget } from "../forms/schema";
import { cardSize } from "../graph/geometry";
import { type Insertion, insertNode, type Scene } from "../graph/insert";
import { idForFile } from "../graph/names";
import { currentWorkflow, edit } from "../graph/store";
import type { PortsOf } from "../graph/wires";

export function positionOf(node: WorkflowNode, layout: Map<string, Point>): Point {
  return node.position ?? layout.get(node.id) ?? { x: 0, y: 0 };
}

export function currentScene(portsOf: PortsOf): Scene {
  const workflow = currentWorkflow();
  const { layout } = useDocument.getState();
  const boxOf = (node: WorkflowNode) => ({ ...positionOf(node, layout), ...cardSize(portsOf(node.id)) });
  return { workflow, portsOf, boxes: new Map(workflow.nodes.map((node) => [node.id, boxOf(node)])) };
}

export interface Added {
  ids: string[];
  scene: Scene;
}

/** Adds nodes as one undo step, and selects them. */
function addNodes(insertions: Insertion[], portsOf: PortsOf): Added {
  let scene = currentScene(portsOf);
  const ids = insertions.map((insertion) => {
    const inserted = insertNode(scene, insertion);
    scene = inserted;
    return inserted.id;
  });
  edit(() => scene.workflow);
  if (ids.length > 0) selectNodes(ids);
  return { ids, scene };
}

/** Where a node with counted inputs cannot take every feed, it feeds another of its kind, which takes the next ones. */
export function insertChain(scene: Scene, insertion: Insertion): Added {
  const { info, feeds = [] } = insertion;
  const { id, ...grown } = insertNode(scene, insertion);
  const rest = feeds.slice(settingWithWidget(info, "input-count")?.schema.maximum ?? feeds.length);
  if (rest.length === 0) return { ids: [id], scene: grown };
  const later = insertChain(grown, { info, feeds: [{ node: id, port: info.outputs[0] ?? "" }, ...rest] });
  return { ids: [id, ...later.ids], scene: later.scene };
}

export function addSources(paths: string[], catalogue: NodeInfo[], portsOf: PortsOf, at?: Point): Added {
  const info = catalogue.find(({ type }) => type === "source");
  const sources = info ? paths.map((path) => ({ info, id: idForFile(path), config: { path }, at })) : [];
  return addNodes(sources, portsOf);
}
