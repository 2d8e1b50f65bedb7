import { expect, test } from "vitest";
import { optionsOf } from "../forms/schema";
import { suitedTo, usualFor } from "./measures";

const functions =
  optionsOf({ oneOf: [{ const: "count" }, { const: "sum", "x-types": ["integer"] }, { const: "max" }] }) ??
  [];

test("a column is offered only the measures that the server takes for its type", () => {
  expect(suitedTo(functions, "text").map(({ value }) => value)).toEqual(["count", "max"]);
  expect(usualFor(functions, "integer")).toEqual([{ value: "sum", label: "Sum" }]);
  expect(usualFor(functions, "date")).toEqual([{ value: "max", label: "Latest" }]);
  expect(usualFor(functions, "float")).toEqual([]);
});
