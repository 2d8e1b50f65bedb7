import type { Point, Workflow } from "../api/types";
import { frameAround, type Note, noteBoxes, noteId, withGroups, withNotes } from "./annotations";
import { moveNodes, setParameters } from "./edits";
import { type Box, boundsOf, cardSize, freeBox } from "./geometry";
import type { Scene } from "./insert";
import { layOut } from "./layout";
import { freeName } from "./names";
import { type PortsOf, parseEnd } from "./wires";

/** The boxes of a workflow's cards, notes and frames. */
export function roomTakenBy(workflow: Workflow, cards: Map<string, Box>): Box[] {
  const groups = workflow.groups?.map(({ nodes }) => nodes.flatMap((id) => cards.get(id) ?? [])) ?? [];
  const frames = groups.filter((inside) => inside.length > 0).map(frameAround);
  return [...cards.values(), ...noteBoxes(workflow).values(), ...frames];
}

/** Adds another workflow's nodes, under ids that are free, and its wires and notes, with their top left corner near `at`. */
export function addFragment(
  scene: Scene,
  fragment: Workflow,
  itsPorts: PortsOf,
  at: Point,
): Scene & { ids: string[] } {
  const ids = new Map<string, string>();
  for (const { id } of fragment.nodes) ids.set(id, freeName(id, [...scene.boxes.keys(), ...ids.values()]));
  const renamed = (end: string) => {
    const { node, port } = parseEnd(end);
    return [ids.get(node), port].filter((part) => part !== undefined).join(".");
  };

  const laidOut = layOut(fragment, itsPorts);
  const cards = fragment.nodes.map((node) => ({
    node,
    box: { x: 0, y: 0, ...(node.position ?? laidOut.get(node.id)), ...cardSize(itsPorts(node.id)) },
  }));
  const from = boundsOf(roomTakenBy(fragment, new Map(cards.map(({ node, box }) => [node.id, box]))));
  const to = freeBox({ ...from, ...at }, roomTakenBy(scene.workflow, scene.boxes));
  const placed = ({ x, y }: Point) => ({
    x: Math.round(x - from.x + to.x),
    y: Math.round(y - from.y + to.y),
  });
  const boxes = new Map<string, Box>(scene.boxes);
  const nodes = cards.map(({ node, box }) => {
    const position = placed(box);
    boxes.set(renamed(node.id), { ...box, ...position });
    return { ...node, id: renamed(node.id), position };
  });
  const notes = fragment.notes?.map(({ text, position }) => ({ text, position: placed(position) })) ?? [];
  const noteIds = notes.map((_, index) => noteId((scene.workflow.notes?.length ?? 0) + index));
  const edges = fragment.edges
    .filter(({ from, to }) => ids.has(parseEnd(from).node) && ids.has(parseEnd(to).node))
    .map(({ from, to }) => ({ from: renamed(from), to: renamed(to) }));

  const { workflow } = scene;
  const joined = withNotes(
    { ...workflow, nodes: [...workflow.nodes, ...nodes], edges: [...workflow.edges, ...edges] },
    (own) => [...own, ...notes],
  );
  const groups = (fragment.groups ?? []).map((group) => ({
    ...group,
    nodes: group.nodes.flatMap((id) => ids.get(id) ?? []),
  }));
  // A parameter that the workflow already has keeps its value.
  const parameters = Object.entries({ ...fragment.parameters, ...workflow.parameters });
  return {
    ...scene,
    ids: [...noteIds, ...ids.values()],
    boxes,
    workflow: withGroups(setParameters(joined, parameters), (own) => [...own, ...groups]),
  };
}

/** Some nodes and notes as a workflow of their own: with the wires between them, their groups and the parameters they use. */
export function fragmentOf({ workflow, boxes }: Scene, ids: string[]): Workflow {
  const has = (end: string) => ids.includes(parseEnd(end).node);
  const placed = moveNodes(workflow, boxes).nodes.filter(({ id }) => has(id));
  const settings = JSON.stringify(placed);
  const parameters = Object.entries(workflow.parameters ?? {}).filter(([name]) =>
    settings.includes(`\${${name}}`),
  );
  const fragment = {
    version: workflow.version,
    nodes: placed,
    edges: workflow.edges.filter(({ from, to }) => has(from) && has(to)),
  };
  const notes = workflow.notes?.filter((_, index) => ids.includes(noteId(index))) ?? [];
  return withGroups(
    withNotes(setParameters(fragment, parameters), () => notes),
    () => workflow.groups?.filter(({ nodes }) => nodes.every(has)) ?? [],
  );
}

const isNote = ({ text, position }: Partial<Note>) =>
  typeof text === "string" && Number.isFinite(position?.x) && Number.isFinite(position?.y);

/** Text that is a workflow. Whether it is a sound one is for the server to say, but that is not sent the notes. */
export function workflowIn(text: string): Workflow | undefined {
  try {
    const json = JSON.parse(text);
    const isWorkflow = "version" in json && Array.isArray(json.nodes) && (json.notes ?? []).every(isNote);
    return isWorkflow ? { edges: [], ...json } : undefined;
  } catch {
    return undefined;
  }
}
