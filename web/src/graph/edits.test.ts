import { expect, test } from "vitest";
import type { Workflow } from "../api/types";
import { moveNodes, removeNodes, setLabel, setOverride, setSetting, withoutAppearance } from "./edits";
import { workflowOf } from "./fixtures";
import { freeName, idForFile } from "./names";

const bare = workflowOf(["source"]);

test("clearing the last setting, override or label leaves no trace", () => {
  expect(setSetting(setSetting(bare, "source", "path", "a.csv"), "source", "path", undefined)).toStrictEqual(
    bare,
  );
  expect(setOverride(setOverride(bare, "source", "zip", "text"), "source", "zip", undefined)).toStrictEqual(
    bare,
  );
  expect(setLabel(setLabel(bare, "source", "Orders"), "source", "")).toStrictEqual(bare);
});

test("changing a setting keeps the others, and their order", () => {
  const config = { header: true, path: "a.csv", delimiter: ";" };
  const workflow: Workflow = { ...bare, nodes: [{ id: "source", type: "source", config }] };
  expect(JSON.stringify(setSetting(workflow, "source", "path", "b.csv").nodes[0]?.config)).toBe(
    '{"header":true,"path":"b.csv","delimiter":";"}',
  );
});

test("a column may be named after anything on an object", () => {
  expect(JSON.stringify(setOverride(bare, "source", "__proto__", "text").nodes[0]?.types)).toBe(
    '{"__proto__":"text"}',
  );
});

test("removing a node takes its wires, and no others", () => {
  const workflow = workflowOf(
    ["source", "source2", "union"],
    [
      ["source.out", "union.1"],
      ["source2", "union.2"],
    ],
  );
  expect(removeNodes(workflow, ["source"])).toEqual(
    workflowOf(["source2", "union"], [["source2", "union.2"]]),
  );
});

test("a move is rounded and cannot change the data, but a label can", () => {
  const moved = moveNodes(bare, new Map([["source", { x: 10.4, y: 19.6 }]]));
  expect(moved.nodes[0]?.position).toEqual({ x: 10, y: 20 });
  expect(withoutAppearance(moved)).toStrictEqual(withoutAppearance(bare));
  expect(withoutAppearance(setLabel(bare, "source", "US"))).not.toEqual(withoutAppearance(bare));
});

test.each([
  ["data/Orders (März).csv", "orders_marz"],
  ["data/2026-01.sales.tsv", "2026-01_sales"],
  ["data/注文.csv", "source"],
])("the id for %s is %s", (path, id) => {
  expect(idForFile(path)).toBe(id);
});

test("a taken name gets the first free number", () => {
  expect(freeName("join", ["join", "join_2", "join_4"])).toBe("join_3");
});
