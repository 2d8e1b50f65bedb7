import { expect, test } from "vitest";
import { portsOf, workflowOf } from "./fixtures";
import { connect, disconnect, refusalOf, wireOf } from "./wires";

const wire = (from: string, to: string) => wireOf({ from, to }, portsOf);
const chain = workflowOf(
  ["source", "union", "unique", "unique2"],
  [
    ["source", "union"],
    ["union", "unique"],
    ["unique.duplicates", "unique2"],
  ],
);

test("an input takes one wire, however its edge is spelled", () => {
  expect(refusalOf(chain, wire("source", "union.1"), portsOf)).toBe("occupied");
  expect(refusalOf(chain, wire("source", "union.2"), portsOf)).toBeUndefined();
});

test("a wire may not lead back to where it starts", () => {
  expect(refusalOf(chain, wire("unique2", "union.2"), portsOf)).toBe("cycle");
  expect(refusalOf(chain, wire("union", "union.2"), portsOf)).toBe("cycle");
  expect(connect(chain, wire("unique2", "union.2"), portsOf)).toBe(chain);
});

test("a port is named only where there is a choice", () => {
  const loose = workflowOf(["source", "union", "unique"]);
  expect(connect(loose, wire("source", "union"), portsOf).edges).toEqual([{ from: "source", to: "union.1" }]);
  expect(connect(loose, wire("unique", "union.2"), portsOf).edges).toEqual([
    { from: "unique.unique", to: "union.2" },
  ]);
});

test("disconnecting leaves the other edges as they were written", () => {
  expect(disconnect(chain, ({ to }) => to.port === "1", portsOf).edges).toEqual(chain.edges.slice(1));
});
