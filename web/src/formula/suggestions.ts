import type { FunctionInfo } from "../api/types";
import { TYPES } from "../overrides/types";
import { FORMULA_KEYWORDS, QUERY_KEYWORDS } from "./keywords";
import { quoteName, spellName, spellParameter, unquote } from "./quoting";
import { type Token, tokenize, withoutSpace } from "./tokens";
import { callOf, type KnownColumn, type Vocabulary } from "./vocabulary";

export interface Suggestion {
  kind: "column" | "table" | "parameter" | "function" | "keyword";
  label: string;
  detail?: string;
  /** What goes before the cursor, and after it. */
  insert: [before: string, after: string];
  info?: FunctionInfo;
}

export interface Suggestions {
  /** The text that a suggestion replaces. */
  from: number;
  to: number;
  /** Where the part that is matched against labels starts: after any opening mark. */
  matchFrom: number;
  options: Suggestion[];
}

export function columnSuggestions(columns: KnownColumn[], spell = spellName): Suggestion[] {
  return columns.map(({ name, type, table }) => ({
    kind: "column",
    label: name,
    detail: [table, type && TYPES[type].label].filter(Boolean).join(" · "),
    insert: [spell(name), ""],
  }));
}

export function tableSuggestions({ tables }: Vocabulary, spell = spellName): Suggestion[] {
  return tables.map((name) => ({ kind: "table", label: name, detail: "Table", insert: [spell(name), ""] }));
}

export function parameterSuggestions({ parameters }: Vocabulary): Suggestion[] {
  return parameters.map(([name, value]) => ({
    kind: "parameter",
    label: name,
    detail: value,
    insert: [spellParameter(name), ""],
  }));
}

export function functionSuggestion(info: FunctionInfo, vocabulary: Vocabulary): Suggestion {
  const detail = info.signature.startsWith(info.name) ? info.signature.slice(info.name.length) : "";
  return { kind: "function", label: info.name, detail, insert: callOf(info, vocabulary), info };
}

function keywordSuggestions({ isQuery }: Vocabulary): Suggestion[] {
  const keywords = isQuery ? [...QUERY_KEYWORDS, ...FORMULA_KEYWORDS] : FORMULA_KEYWORDS;
  return keywords.map((label) => ({ kind: "keyword", label, insert: [label, ""] }));
}

/** The columns of `qualifier.`, which is a table or an alias of one. Those of a subquery could be any. */
function columnsUnder(qualifier: string, tokens: Token[], { tables, columns }: Vocabulary): KnownColumn[] {
  const names = tokens.map(({ text }) => unquote(text).toLowerCase()).filter((name) => name !== "as");
  const wanted = unquote(qualifier).toLowerCase();
  const isAliased = (table: string) =>
    names.some((name, at) => name === table && names[at + 1] === wanted && names[at + 2] !== ".");
  const table =
    tables.find((name) => name.toLowerCase() === wanted) ??
    tables.find((name) => isAliased(name.toLowerCase()));
  return table ? columns.filter((column) => column.table === table) : columns;
}

/** What could be typed at the cursor. Unless `asked`, something must have been started. */
export function suggestionsAt(
  source: string,
  cursor: number,
  vocabulary: Vocabulary,
  asked = false,
): Suggestions | undefined {
  const all = tokenize(source);
  const token = all.find(({ from, to }) => from < cursor && cursor <= to);
  if (token?.kind === "text" || token?.kind === "comment" || token?.kind === "number") return undefined;

  if (token?.kind === "parameter" || token?.kind === "quoted") {
    const closed = token.text.length > 1 && /[\]}"`]$/.test(token.text);
    if (closed && cursor === token.to) return undefined;
  }
  const started = token && ["word", "quoted", "parameter"].includes(token.kind) ? token : undefined;
  const from = started?.from ?? cursor;
  const opening = /^(\$\{?|[["`])?/.exec(started?.text ?? "")?.[0] ?? "";
  // Only a closing mark right at the cursor is surely this name's own.
  const to = opening && /[\]}"`]/.test(source.charAt(cursor)) ? cursor + 1 : cursor;
  const range = { from, to, matchFrom: Math.min(from + opening.length, cursor) };
  if (started?.kind === "parameter") return { ...range, options: parameterSuggestions(vocabulary) };

  const tokens = withoutSpace(all);
  const [qualifier, previous] = [-2, -1].map((at) => tokens.filter((each) => each.to <= from).at(at)?.text);
  const spell = opening ? quoteName : spellName;
  if (vocabulary.isQuery && previous === "." && qualifier) {
    return { ...range, options: columnSuggestions(columnsUnder(qualifier, tokens, vocabulary), spell) };
  }
  if (!started && !asked) return undefined;
  // What follows AS is a new name or a type.
  if (previous?.toUpperCase() === "AS" && !asked) return undefined;

  const tables = tableSuggestions(vocabulary, spell);
  const names = [...columnSuggestions(vocabulary.columns, spell), ...tables];
  if (vocabulary.isQuery && /^(from|join)$/i.test(previous ?? "")) return { ...range, options: tables };
  if (opening) return { ...range, options: names };
  const functions = vocabulary.functions.map((info) => functionSuggestion(info, vocabulary));
  const options = [...names, ...parameterSuggestions(vocabulary), ...functions];
  return { ...range, options: [...options, ...keywordSuggestions(vocabulary)] };
}
