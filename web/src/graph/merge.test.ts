import { expect, test } from "vitest";
import { merged } from "./merge";

const filter = (condition: string, more = {}) => ({ id: "filter", config: { condition }, ...more });

test("both sides' changes are kept, whatever was added meanwhile", () => {
  const base = { nodes: [filter("a > 1")], totals: ["a"] };
  const theirs = { totals: ["b"], nodes: [filter("b > 1"), { id: "new" }] };
  const ours = { nodes: [{ id: "mine" }, filter("a > 1", { label: "Big" })], totals: ["x", "a"] };
  expect(merged<unknown>(base, theirs, ours)).toEqual({
    nodes: [{ id: "mine" }, filter("b > 1", { label: "Big" }), { id: "new" }],
    totals: ["x", "b"],
  });
});

test("a value that both changed stays ours, and so does a deletion", () => {
  expect(merged([filter("a")], [filter("b")], [filter("a + 1")])).toEqual([filter("a + 1")]);
  expect(merged([filter("a")], [filter("b")], [])).toEqual([]);
});

test("another order of keys is no change", () => {
  const ours = { a: 1, b: { constructor: 2 } };
  expect(merged(ours, { b: { constructor: 2 }, a: 1 }, ours)).toBe(ours);
});
