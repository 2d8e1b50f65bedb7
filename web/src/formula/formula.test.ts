// biome-ignore-all lint/suspicious/noTemplateCurlyInString: this is how a formula spells a parameter
import { expect, test } from "vitest";
import type { FunctionInfo } from "../api/types";
import { callAt, splitSignature } from "./calls";
import { spellName, unquote } from "./quoting";
import { changeBetween, rangeOf } from "./ranges";
import { suggestionsAt } from "./suggestions";
import { tokenize, withoutSpace } from "./tokens";
import { searchFunctions, type Vocabulary } from "./vocabulary";

function fn(signature: string, kind: FunctionInfo["kind"], help = ""): FunctionInfo {
  return {
    name: signature.split("(")[0] ?? "",
    signature,
    kind,
    aliases: [],
    help,
    category: "",
    example: "",
    result: "",
  };
}

const functions = [
  fn("left(text, count)", "scalar", "The start of a text, in sum."),
  fn("sum(value)", "aggregate"),
  fn("rank()", "window"),
];
const formula: Vocabulary = {
  isQuery: false,
  tables: [],
  columns: [{ name: "amount", type: "decimal" }, { name: "unit price" }],
  parameters: [["year", "2026"]],
  functions,
};
const query: Vocabulary = {
  ...formula,
  isQuery: true,
  tables: ["orders", "people"],
  columns: [
    { name: "total", table: "orders" },
    { name: "city", table: "people" },
  ],
};

/** A bar marks the cursor. */
const at = (marked: string) => [marked.replace("|", ""), marked.indexOf("|")] as const;
const labels = (marked: string, vocabulary = formula) =>
  suggestionsAt(...at(marked), vocabulary)?.options.map(({ label }) => label);

function completed(marked: string, label: string, vocabulary = formula) {
  const [text, cursor] = at(marked);
  const found = suggestionsAt(text, cursor, vocabulary);
  const insert = found?.options.find((option) => option.label === label)?.insert;
  return `${text.slice(0, found?.from)}${insert?.join("|")}${text.slice(found?.to)}`;
}

test("quotes hide what is inside them, and nothing is lost from unfinished text", () => {
  const tokens = withoutSpace(tokenize("[a'b] <> 'it''s ${x}' -- note\n|| ${y}"));
  expect(tokens.map(({ kind }) => kind)).toEqual(["quoted", "symbol", "text", "symbol", "parameter"]);
  const messy = "😀 [open\n\"a /* 'b ${";
  expect(tokenize(messy).reduce((all, { text }) => all + text, "")).toBe(messy);
});

test.each([
  ["amount", "amount"],
  ["unit price", "[unit price]"],
  ["order", "[order]"],
  ["2026", "[2026]"],
  ['size ["in"]', '"size [""in""]"'],
])("the column %s is written %s", (name, spelt) => {
  expect(spellName(name)).toBe(spelt);
  expect(unquote(spelt)).toBe(name);
});

test("a completion replaces what was started, closing mark and all", () => {
  expect(completed("1 + un|", "unit price")).toBe("1 + [unit price]|");
  expect(completed("[am|] * 2", "amount")).toBe("[amount]| * 2");
  expect(completed("[am| * [b]", "amount")).toBe("[amount]| * [b]");
  expect(completed("${|}", "year")).toBe("${year}|");
});

test("a summary gets a window in a formula, but not in a query", () => {
  expect(completed("s|", "sum")).toBe("sum(|) OVER ()");
  expect(completed("s|", "sum", query)).toBe("sum(|)");
  expect(completed("r|", "rank", query)).toBe("rank() OVER ()|");
});

test.each(["'am|'", "-- am|", "12|", "amount |", "[amount]|"])("nothing is offered at %s", (marked) => {
  expect(labels(marked)).toBeUndefined();
});

test("a query offers tables after FROM, and a table's own columns after its name or alias", () => {
  expect(labels("SELECT * FROM o|", query)).toEqual(["orders", "people"]);
  expect(labels("SELECT orders.|", query)).toEqual(["total"]);
  expect(labels("SELECT p.c| FROM orders o JOIN people AS p", query)).toEqual(["city"]);
});

test("help follows the innermost call, and its argument", () => {
  const call = (marked: string) => callAt(...at(marked), functions);
  expect(call("LEFT('a,b', (1 + |2))")).toEqual({ info: functions[0], argument: 1 });
  expect(call("left(sum(|")).toEqual({ info: functions[1], argument: 0 });
  expect(call("left(su|m(1))")).toEqual({ info: functions[1] });
  expect(call("left(a, 1)|")).toBeUndefined();
  expect(splitSignature("left(text, count)", 1)).toEqual(["left(text, ", "count", ")"]);
  expect(splitSignature("concat(text, ...)", 4)[1]).toBe("...");
});

test("a search puts names before help", () => {
  expect(searchFunctions(functions, "SUM").map(({ name }) => name)).toEqual(["sum", "left"]);
});

test("a span counts code points, and holds only for the text that was checked", () => {
  const span = { path: "condition", text: "'😀' = x", start: 6, end: 7 };
  expect(rangeOf(span, span.text)).toEqual({ from: 7, to: 8 });
  expect(rangeOf(span, "'😀' = xy")).toBeUndefined();
});

test("an outside change touches only what differs", () => {
  expect(changeBetween("a + bb + c", "a + b + c")).toEqual({ from: 5, to: 6, insert: "" });
  expect(changeBetween("", "x")).toEqual({ from: 0, to: 0, insert: "x" });
});
