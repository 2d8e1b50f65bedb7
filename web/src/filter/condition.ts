import type { TypeName } from "../api/types";
import { mayBeReserved } from "../formula/keywords";
import { quoteText, spellParameter, unquote } from "../formula/quoting";
import { type Token, tokenize, withoutSpace } from "../formula/tokens";
import { TYPES } from "../overrides/types";
import { TESTS, type Test, takesList, valueCount } from "./tests";

/** One row of the builder. Its column and values are kept as they are spelt in the condition. */
export interface Clause {
  column: string;
  test: Test;
  values: string[];
  /** Only a denial may. */
  passesBlanks?: boolean;
}

export interface Condition {
  joiner: "AND" | "OR";
  clauses: Clause[];
}

/** Stands for a value not given yet. It cannot run, whereas leaving its row out would change the filter. */
export const BLANK = "?";

/** What was typed, as a value in a condition: a checked number, a known parameter, or else quoted text. */
export function literalOf(typed: string, type: TypeName | undefined, parameters: string[]): string {
  if (typed === "") return BLANK;
  if (parameters.some((name) => /^[\w-]+$/.test(name) && spellParameter(name) === typed)) return typed;
  return type && TYPES[type].numeric && /^-?(0|[1-9]\d*)(\.\d+)?$/.test(typed) ? typed : quoteText(typed);
}

export function typedOf(literal: string): string {
  return literal === BLANK ? "" : unquote(literal);
}

/** The clause under another test, with as many of its values as that takes. */
export function withTest(clause: Clause, test: Test): Clause {
  const given = clause.values.filter((value) => value !== BLANK);
  const count = takesList(test) ? Math.max(given.length, 1) : valueCount(test);
  const values = Array.from({ length: count }, (_, index) => given[index] ?? BLANK);
  const passesBlanks = test.isDenial && (clause.test.isDenial ? clause.passesBlanks : true);
  return { column: clause.column, test, values, ...(passesBlanks && { passesBlanks }) };
}

function patternOf({ test, passesBlanks }: Clause): string {
  return passesBlanks ? `(${test.pattern} OR @ IS NULL)` : test.pattern;
}

function writeClause(clause: Clause): string {
  const { column, values } = clause;
  const queue = [...values];
  return patternOf(clause).replace(/[@#*]/g, (slot) => {
    if (slot === "@") return column;
    return slot === "*" ? values.join(", ") || BLANK : (queue.shift() ?? BLANK);
  });
}

export function writeCondition({ joiner, clauses }: Condition): string {
  return clauses.map(writeClause).join(` ${joiner} `);
}

function isColumn({ kind, text }: Token): boolean {
  return kind === "quoted" ? /^(\[.*\]|".*"|`.*`)$/s.test(text) : kind === "word" && !mayBeReserved(text);
}

/** Takes a value off the front. Empty text is not one, since the builder would show it as not filled in. */
function takeValue(tokens: Token[]): string | undefined {
  const sign = tokens[0]?.text === "-" && tokens[1]?.kind === "number" ? tokens.shift()?.text : "";
  const { kind, text = "" } = tokens.shift() ?? {};
  const isValue = kind === "number" || text === BLANK || /^('([^']|'')+'|\$\{.+\})$/.test(text);
  return isValue && !/[\r\n]/.test(text) ? sign + text : undefined;
}

/** Every shape that a clause can have. */
const SHAPES = TESTS.flatMap((test) =>
  test.isDenial ? [{ test }, { test, passesBlanks: true }] : [{ test }],
);

function readClause(
  shape: (typeof SHAPES)[number],
  source: Token[],
): { clause: Clause; rest: Token[] } | undefined {
  const rest = [...source];
  const clause: Clause = { column: "", values: [], ...shape };
  for (const { text: slot } of withoutSpace(tokenize(patternOf(clause)))) {
    if (slot === "#" || slot === "*") {
      do {
        const value = takeValue(rest);
        if (value === undefined) return undefined;
        clause.values.push(value);
      } while (slot === "*" && rest[0]?.text === "," && rest.shift());
      continue;
    }
    const token = rest.shift();
    if (!token || !(slot === "@" ? isColumn(token) : token.text === slot)) return undefined;
    if (slot === "@") clause.column = token.text;
  }
  return { clause, rest };
}

/** Undefined unless the builder would write these very characters back, so it never rewrites anything. */
export function readCondition(source: string): Condition | undefined {
  const condition: Condition = { joiner: "AND", clauses: [] };
  for (let tokens = withoutSpace(tokenize(source)); tokens.length > 0; ) {
    const [found] = SHAPES.flatMap((shape) => readClause(shape, tokens) ?? []);
    if (!found) return undefined;
    condition.clauses.push(found.clause);
    if (found.rest[0]?.text === "OR") condition.joiner = "OR";
    tokens = found.rest.slice(1);
  }
  return writeCondition(condition) === source ? condition : undefined;
}
