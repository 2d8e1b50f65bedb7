import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { setLabel } from "./edits";
import { workflowOf } from "./fixtures";
import { currentWorkflow, edit, redo, startWith, undo, undoHistory } from "./store";

const label = () => currentWorkflow().nodes[0]?.label;
const type = (text: string, field = "label") => edit((workflow) => setLabel(workflow, "source", text), field);

beforeEach(() => {
  vi.useFakeTimers();
  startWith(workflowOf(["source"]));
});

afterEach(() => vi.useRealTimers());

test("a burst of typing is one step", () => {
  for (const text of ["U", "US", "USA"]) type(text);
  undo();
  expect(label()).toBeUndefined();
  redo();
  expect(label()).toBe("USA");
});

test("a pause, or another field, starts a new step", () => {
  type("a");
  vi.advanceTimersByTime(1500);
  type("ab");
  type("abc", "another field");
  expect(undoHistory.getState().pastStates).toHaveLength(3);
});

test("typing straight after an undo can itself be undone", () => {
  type("a");
  undo();
  type("b");
  undo();
  expect(label()).toBeUndefined();
});

test("an edit that changes nothing is not a step", () => {
  type("");
  expect(undoHistory.getState().pastStates).toEqual([]);
});
