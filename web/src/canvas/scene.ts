import type { NodeInfo, Point, WorkflowNode } from "../api/types";
import { useDocument } from "../editor/document";
import { selectNodes } from "../editor/selection";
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
export function addNodes(insertions: Insertion[], portsOf: PortsOf): Added {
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

export function addSources(paths: string[], catalogue: NodeInfo[], portsOf: PortsOf, at?: Point): Added {
  const info = catalogue.find(({ type }) => type === "source");
  const sources = info ? paths.map((path) => ({ info, id: idForFile(path), config: { path }, at })) : [];
  return addNodes(sources, portsOf);
}
