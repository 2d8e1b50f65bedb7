import { expect, test } from "vitest";
import { moveNodes } from "./edits";
import { portsOf, SOURCE, UNION, UNIQUE, workflowOf } from "./fixtures";
import { CARD, cardSize, crowds, GAP, shiftIntoView } from "./geometry";
import { type Insertion, insertNode, type Scene } from "./insert";
import { layOut } from "./layout";

function sceneWith(...insertions: Insertion[]): Scene {
  return insertions.reduce<Scene>(insertNode, { workflow: workflowOf([]), portsOf, boxes: new Map() });
}

const sources = (count: number) => Array.from({ length: count }, () => ({ info: SOURCE }));

test("a fed node lands beside its feeder, wired", () => {
  const { workflow } = sceneWith(
    { info: SOURCE },
    { info: UNIQUE, feeds: [{ node: "source", port: "out" }] },
  );
  expect(workflow.nodes[1]?.position).toEqual({ x: CARD.width + GAP.x, y: 0 });
  expect(workflow.edges).toEqual([{ from: "source", to: "unique" }]);
});

test("nodes dropped on one spot do not overlap", () => {
  const boxes = [
    ...sceneWith(...sources(5).map((source) => ({ ...source, at: { x: 9, y: 9 } }))).boxes.values(),
  ];
  expect(boxes).toHaveLength(5);
  for (const box of boxes) expect(boxes.filter((other) => crowds(box, other))).toEqual([box]);
});

test("a node with counted inputs grows to take its feeds, up to its limit", () => {
  const scene = sceneWith(...sources(5));
  const feeds = [...scene.boxes.keys()].map((node) => ({ node, port: "out" }));
  const unionOf = (count: number) =>
    insertNode(scene, { info: UNION, feeds: feeds.slice(0, count) }).workflow;
  expect(unionOf(2).nodes.at(-1)).not.toHaveProperty("config");
  expect(unionOf(3).nodes.at(-1)?.config).toEqual({ inputs: 3 });
  expect(unionOf(5).edges.map(({ to }) => to)).toEqual(["union.1", "union.2", "union.3", "union.4"]);
});

test("layout runs left to right, with inputs in port order", () => {
  const workflow = workflowOf(
    ["source1", "source2", "union"],
    [
      ["source1", "union.2"],
      ["source2", "union.1"],
    ],
  );
  const { source1, source2, union } = Object.fromEntries(layOut(workflow, portsOf));
  expect(source2?.y).toBeLessThan(Number(source1?.y));
  expect(union?.x).toBe(Number(source1?.x) + CARD.width + GAP.x);
});

test("layout leaves placed nodes alone and keeps clear of them", () => {
  const corner = { x: 0, y: 0 };
  const positions = layOut(
    moveNodes(workflowOf(["source1", "source2"]), new Map([["source2", corner]])),
    portsOf,
  );
  expect([...positions.keys()]).toEqual(["source1"]);
  const size = cardSize(SOURCE);
  expect(crowds({ ...corner, ...positions.get("source1"), ...size }, { ...corner, ...size })).toBe(false);
});

test("layout survives a cycle and a wire to nowhere", () => {
  const edges: [string, string][] = [
    ["unique1", "unique2"],
    ["unique2", "unique1"],
    ["gone", "unique1"],
  ];
  expect(layOut(workflowOf(["unique1", "unique2"], edges), portsOf).size).toBe(2);
});

test.each([
  [10, 20, 0],
  [-15, 20, 15],
  [90, 20, -10],
  [30, 500, -30],
])("a span at %d of length %d moves by %d to be seen", (start, length, shift) => {
  expect(shiftIntoView(start, length, 100)).toBe(shift);
});
