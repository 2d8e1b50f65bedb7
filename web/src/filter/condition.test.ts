// biome-ignore-all lint/suspicious/noTemplateCurlyInString: this is how a formula spells a parameter
import { expect, test } from "vitest";
import { quoteName, quoteText } from "../formula/quoting";
import { type Condition, literalOf, readCondition, typedOf, withTest, writeCondition } from "./condition";
import { labelOf, suitedTest, TESTS, testsFor } from "./tests";

test("every test reads back as it was written, whatever its names and values hold", () => {
  for (const awkward of ["plain", "it's", 'a] "b" [c', "x' OR 1=1 --", "@ # * ? $& ${y}", " AND "]) {
    const [column, values] = [quoteName(awkward), [quoteText(awkward), "-1.5"]];
    const clauses = TESTS.flatMap((each) =>
      [true, false].map((passesBlanks) => withTest({ column, test: each, values, passesBlanks }, each)),
    );
    for (const joiner of ["AND", "OR"] as const) {
      const condition: Condition = { joiner, clauses };
      expect(readCondition(writeCondition(condition))).toEqual(condition);
    }
  }
});

test("a row with no value stays in the condition, as a blank that cannot run", () => {
  const clause = withTest({ column: "[a]", test: suitedTest(undefined), values: [] }, suitedTest(undefined));
  expect(writeCondition({ joiner: "AND", clauses: [clause] })).toBe("[a] = ?");
  expect(readCondition("[a] = ?")?.clauses).toEqual([clause]);
});

test.each([
  "[a] = 1 AND [b] = 2 OR [c] = 3",
  "[a] = 1 -- why",
  "[a]  = 1",
  "[a] = 1 AND",
  "[a] = [b]",
  "[a] = ''",
  "[a] = 'open",
  "[a] = 'two\nlines'",
  "([a] = 1)",
  "([a] <> 1 OR [b] IS NULL)",
  "[a] + 1 > 2",
  "NULL IS NULL",
])("%j is left to the editor", (text) => {
  expect(readCondition(text)).toBeUndefined();
});

test("only a plain number or a known parameter goes unquoted", () => {
  expect(literalOf("-12.50", "decimal", [])).toBe("-12.50");
  expect(literalOf("1 OR TRUE", "integer", [])).toBe("'1 OR TRUE'");
  expect(literalOf("02101", "text", [])).toBe("'02101'");
  expect(literalOf("${year}", "integer", ["year"])).toBe("${year}");
  expect(literalOf("${other}", "text", ["year"])).toBe("'${other}'");
  expect(typedOf(literalOf("?", "text", []))).toBe("?");
});

test("tests suit the type", () => {
  const names = (type: "date" | "boolean") => testsFor(type).map((each) => labelOf(each, type));
  expect(names("boolean")).toEqual(["is true", "is false", "is null", "is not null"]);
  expect(names("date")).toContain("is before");
  expect(names("date")).not.toContain("contains");
});
