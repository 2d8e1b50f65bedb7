import { expect, test } from "vitest";
import { SOURCE } from "../graph/fixtures";
import { matching } from "./search";

const catalogue = ["unpivot", "pivot"].map((type) => ({ ...SOURCE, type, title: type }));
const found = (search: string) => matching(catalogue, search).map(({ type }) => type);

test("a title's start wins, and other tools' names are known", () => {
  expect(found("Piv")).toEqual(["pivot", "unpivot"]);
  expect(found("transpose")).toEqual(["unpivot"]);
});
