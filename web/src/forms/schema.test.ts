import { expect, test } from "vitest";
import { isShown, optionsOf, settingsOf, storedValue, withPart } from "./schema";

test("defaults and blanks are left out of the file, but false and zero are not", () => {
  expect(storedValue({ default: true }, true)).toBeUndefined();
  expect(storedValue({}, "")).toBeUndefined();
  expect(storedValue({}, [])).toBeUndefined();
  expect(storedValue({ default: true }, false)).toBe(false);
  expect(storedValue({}, 0)).toBe(0);
});

test("enums are read in each of their spellings", () => {
  expect(optionsOf({ enum: ["a"] })).toEqual([{ value: "a", label: "a" }]);
  expect(optionsOf({ oneOf: [{ const: "a", title: "A" }, { enum: ["b"] }] })).toEqual([
    { value: "a", label: "A" },
    { value: "b", label: "b" },
  ]);
  expect(optionsOf({ oneOf: [{ type: "string" }, { type: "array" }] })).toBeUndefined();
});

test("a conditional setting shows when it applies or has a value", () => {
  const settings = settingsOf({
    properties: {
      mode: { default: "replace" },
      key: { "x-when": { setting: "mode", is: ["upsert"] } },
      backup: { "x-when": { setting: "mode", is: ["replace"] } },
    },
  });
  const shown = (values: Record<string, unknown>) =>
    settings.filter((setting) => isShown(setting, settings, values)).map(({ name }) => name);
  expect(shown({})).toEqual(["mode", "backup"]);
  expect(shown({ mode: "upsert" })).toEqual(["mode", "key"]);
  expect(shown({ key: ["id"] })).toEqual(["mode", "key", "backup"]);
});

test("changing an entry's kind drops the parts that no longer apply, and keeps the rest", () => {
  const parts = settingsOf({
    properties: {
      test: {},
      columns: { "x-when": { setting: "test", is: ["range", "unique"] } },
      min: { "x-when": { setting: "test", is: ["range"] } },
    },
  });
  const kind = { name: "test", schema: {}, required: true };
  expect(withPart({ test: "range", columns: ["a"], min: "1" }, parts, kind, "unique")).toStrictEqual({
    test: "unique",
    columns: ["a"],
  });
});
