import { expect, test } from "vitest";
import { type Entry, entriesFrom, moved, rowsFrom } from "./columnRows";

const INPUT = ["a", "b", "c", "d"];

/** "c -a" is c kept, then a dropped. */
const parse = (text: string): Entry[] =>
  text
    .match(/\S+/g)
    ?.map((word) => (word.startsWith("-") ? { name: word.slice(1), drop: true } : { name: word })) ?? [];
const unlisted = (entries: Entry[]) => entries.map((entry) => ({ entry, listed: false }));

test.each([
  { panel: "a b c d", dropOthers: false, setting: "" },
  { panel: "c a b d", dropOthers: false, setting: "c" },
  { panel: "b c d a", dropOthers: false, setting: "b c d" },
  { panel: "a b -c d", dropOthers: false, setting: "-c" },
  { panel: "-d c a -b", dropOthers: false, setting: "-d c -b" },
  { panel: "c a -b -d", dropOthers: true, setting: "c a" },
  { panel: "a -b c -d", dropOthers: true, setting: "a -b c" },
])("the panel $panel is the setting '$setting', and back", ({ panel, dropOthers, setting }) => {
  expect(entriesFrom(unlisted(parse(panel)), INPUT, dropOthers)).toEqual(parse(setting));
  expect(rowsFrom(parse(setting), INPUT, dropOthers).map((row) => row.entry)).toEqual(parse(panel));
});

test("a renamed column keeps its place, and lists no other", () => {
  const panel = parse("a b c d").with(2, { name: "c", rename: "C" });
  const setting = [{ name: "c", rename: "C", in_place: true }];
  expect(entriesFrom(unlisted(panel), INPUT, false)).toEqual(setting);
  expect(rowsFrom(setting, INPUT, false).map((row) => row.entry)).toEqual(panel);
  expect(entriesFrom(rowsFrom(setting, INPUT, false), INPUT, false)).toEqual(setting);
});

test.each([
  { from: 2, to: 1, panel: "a c -b d" },
  { from: 0, to: 1, panel: "-b a c d" },
  { from: 1, to: 2, panel: "a c -b d" },
])("moving line $from to $to, past a dropped one, gives $panel", ({ from, to, panel }) => {
  const setting = entriesFrom(moved(rowsFrom(parse("-b"), INPUT, false), from, to), INPUT, false);
  expect(rowsFrom(setting, INPUT, false).map((row) => row.entry)).toEqual(parse(panel));
});

test("what the file listed stays listed, even a column that has gone", () => {
  const setting = parse("a gone b -lost");
  expect(entriesFrom(rowsFrom(setting, INPUT, false), INPUT, false)).toEqual(setting);
});
