import { expect, test } from "vitest";
import { parseRange } from "./clipboard";
import { cellAfter } from "./keys";
import { HEADER, insertColumn, pasted, removeColumn, withBlock } from "./sheet";

const EMPTY = { columns: [], rows: [] };
const SHEET = { columns: ["a", "b"], rows: [["1", "2"]] };

test("a copied range keeps its quoted tabs, line breaks and quotes, and its blank cells", () => {
  expect(parseRange('a\t"b\tc"\r\n"two\nlines"\t"say ""hi"""\r\n\t007\r\n')).toEqual([
    ["a", "b\tc"],
    ["two\nlines", 'say "hi"'],
    ["", "007"],
  ]);
  expect(parseRange('"5" pipe\tx\n')).toEqual([['"5" pipe', "x"]]);
});

test("a paste into an untouched table brings its header, with distinct names", () => {
  expect(pasted(insertColumn(EMPTY, 2), { row: 0, column: 1 }, [["a", "a", ""], ["1"]])).toEqual({
    columns: ["a", "a_2", "column_3"],
    rows: [["1", "", ""]],
  });
});

test("any other paste lands at the cursor, and the table grows to hold it", () => {
  expect(pasted(SHEET, { row: 0, column: 1 }, [["x", "y"], ["z"]])).toEqual({
    columns: ["a", "b", "column_3"],
    rows: [
      ["1", "x", "y"],
      ["", "z", ""],
    ],
  });
});

test("naming a column adds no row, and cells move with their columns", () => {
  expect(withBlock(EMPTY, { row: HEADER, column: 0 }, [["id"]])).toEqual({ columns: ["id"], rows: [] });
  expect(insertColumn(SHEET, 1).rows).toEqual([["1", "", "2"]]);
  expect(removeColumn(SHEET, 0)).toEqual({ columns: ["b"], rows: [["2"]] });
  expect(removeColumn(removeColumn(SHEET, 0), 0)).toEqual(EMPTY);
});

test("Tab wraps and then lets go, and arrows leave a cell only at its edge", () => {
  const last = { row: 1, column: 1 };
  const press = (key: string, atEnd = false) => ({ key, shiftKey: false, atStart: false, atEnd });
  expect(cellAfter(press("Tab"), { row: HEADER, column: 1 }, last)).toEqual({ row: 0, column: 0 });
  expect(cellAfter(press("Tab"), last, last)).toBeUndefined();
  expect(cellAfter(press("ArrowRight"), { row: 0, column: 0 }, last)).toBeUndefined();
  expect(cellAfter(press("ArrowRight", true), { row: 0, column: 0 }, last)).toEqual({ row: 0, column: 1 });
});
