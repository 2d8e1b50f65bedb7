import type { TypeName } from "../api/types";
import { TYPES } from "../overrides/types";

type Family = "text" | "number" | "moment" | "boolean";

export interface Test {
  /** The condition, with `@` for the column, `#` for a value and `*` for a list of values. */
  pattern: string;
  /** What the test is called for each family of types that it suits. */
  labels: Partial<Record<Family, string>>;
  /** It says what a value is not, which people expect a blank to pass. In SQL a null passes no test. */
  isDenial?: true;
}

const comparable = (label: string) => ({ text: label, number: label, moment: label });

const EQUALS: Test = { pattern: "@ = #", labels: comparable("is") };

export const TESTS: Test[] = [
  EQUALS,
  { pattern: "@ <> #", labels: comparable("is not"), isDenial: true },
  { pattern: "@ > #", labels: { number: "is more than", moment: "is after" } },
  { pattern: "@ >= #", labels: { number: "is at least", moment: "is on or after" } },
  { pattern: "@ < #", labels: { number: "is less than", moment: "is before" } },
  { pattern: "@ <= #", labels: { number: "is at most", moment: "is on or before" } },
  { pattern: "@ BETWEEN # AND #", labels: { number: "is between", moment: "is between" } },
  { pattern: "contains(@, #)", labels: { text: "contains" } },
  { pattern: "NOT contains(@, #)", labels: { text: "does not contain" }, isDenial: true },
  { pattern: "starts_with(@, #)", labels: { text: "starts with" } },
  { pattern: "ends_with(@, #)", labels: { text: "ends with" } },
  { pattern: "@ IN (*)", labels: comparable("is one of") },
  { pattern: "@ NOT IN (*)", labels: comparable("is none of"), isDenial: true },
  { pattern: "@ = TRUE", labels: { boolean: "is true" } },
  { pattern: "@ = FALSE", labels: { boolean: "is false" } },
  { pattern: "isempty(@)", labels: { text: "is empty" } },
  { pattern: "NOT isempty(@)", labels: { text: "is not empty" } },
  { pattern: "@ IS NULL", labels: { ...comparable("is null"), boolean: "is null" } },
  { pattern: "@ IS NOT NULL", labels: { ...comparable("is not null"), boolean: "is not null" } },
];

function familyOf(type: TypeName = "text"): Family {
  if (TYPES[type].numeric) return "number";
  if (type === "boolean") return "boolean";
  return type === "text" || type === "empty" ? "text" : "moment";
}

export function testsFor(type?: TypeName): Test[] {
  return TESTS.filter(({ labels }) => labels[familyOf(type)]);
}

/** The test itself if it suits the type, or else the first that does. */
export function suitedTest(test: Test | undefined, type?: TypeName): Test {
  const suited = testsFor(type);
  return suited.find((each) => each === test) ?? suited[0] ?? EQUALS;
}

export function labelOf({ labels, pattern }: Test, type?: TypeName): string {
  return labels[familyOf(type)] ?? Object.values(labels)[0] ?? pattern;
}

export function takesList({ pattern }: Test): boolean {
  return pattern.includes("*");
}

export function valueCount({ pattern }: Test): number {
  return pattern.split("#").length - 1;
}
