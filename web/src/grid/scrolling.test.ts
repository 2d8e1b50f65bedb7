import { expect, test } from "vitest";
import { cursorAfter } from "./cursor";
import { ROW_HEIGHT, rowWindow } from "./rowWindow";

const BODY = 10 * ROW_HEIGHT;

test("a small table scrolls pixel for pixel", () => {
  const view = rowWindow(1000, BODY);
  expect(view.scaled).toBe(false);
  expect(view.visibleRows(view.offsetFor(5.5 * ROW_HEIGHT))).toEqual({ start: 5, end: 16 });
});

test("a table shorter than the view does not scroll", () => {
  const view = rowWindow(3, BODY);
  expect(view.visibleRows(view.offsetFor(100))).toEqual({ start: 0, end: 3 });
});

test("ten million rows fit a browser, and the scrollbar reaches the first and the last", () => {
  const view = rowWindow(10_000_000, BODY);
  expect(view.contentHeight).toBeLessThan(2 ** 23);
  expect(view.visibleRows(view.offsetFor(0)).start).toBe(0);
  const bottom = view.contentHeight - BODY - 0.5;
  expect(view.visibleRows(view.offsetFor(bottom))).toEqual({ start: 9_999_990, end: 10_000_000 });
});

test("showing a row moves no further than it must", () => {
  const view = rowWindow(10_000_000, BODY);
  expect(view.offsetShowing(9, 0)).toBe(0);
  expect(view.offsetShowing(10, 0)).toBe(ROW_HEIGHT);
  expect(view.offsetShowing(2, BODY)).toBe(2 * ROW_HEIGHT);
});

test.each([
  ["ArrowUp", false, { row: -1, column: 1 }],
  ["PageDown", false, { row: 10, column: 1 }],
  ["End", false, { row: 0, column: 2 }],
  ["End", true, { row: 99, column: 2 }],
  ["x", false, undefined],
])("%s (far: %s) moves the cursor to %o", (key, far, cursor) => {
  expect(cursorAfter(key, far, { row: 0, column: 1 }, { rows: 100, columns: 3, rowsPerScreen: 10 })).toEqual(
    cursor,
  );
});
