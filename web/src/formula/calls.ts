import type { FunctionInfo } from "../api/types";
import { tokenize, withoutSpace } from "./tokens";

export interface Call {
  info: FunctionInfo;
  /** Which argument the cursor is in, from 0. Undefined on the function's name. */
  argument?: number;
}

/** The innermost known function whose name or brackets hold the cursor. */
export function callAt(source: string, cursor: number, functions: FunctionInfo[]): Call | undefined {
  const tokens = withoutSpace(tokenize(source));
  const named = (index: number) =>
    functions.find(({ name, aliases }) =>
      [name, ...aliases].includes(tokens[index]?.text.toLowerCase() ?? ""),
    );
  const open: { info?: FunctionInfo; argument: number }[] = [];
  for (const [index, { text, from, to }] of tokens.entries()) {
    const info = from <= cursor && cursor <= to && tokens[index + 1]?.text === "(" && named(index);
    if (info) return { info };
    if (to > cursor) break;
    const innermost = open.at(-1);
    if (text === "(") open.push({ info: named(index - 1), argument: 0 });
    else if (text === ")") open.pop();
    else if (text === "," && innermost) innermost.argument += 1;
  }
  return open.findLast((call): call is Required<Call> => call.info !== undefined);
}

/** A signature cut around one argument. Arguments past a closing "..." fall on it. */
export function splitSignature(signature: string, argument?: number): [string, string, string] {
  const start = signature.indexOf("(") + 1;
  const parts = [...signature.slice(start, signature.indexOf(")")).matchAll(/[^,\s[\]][^,[\]]*/g)];
  const rest = parts.find((part) => /\.\.\.|…/.test(part[0]));
  const part = argument === undefined ? undefined : (parts[argument] ?? rest);
  if (!part) return [signature, "", ""];
  const from = start + part.index;
  return [signature.slice(0, from), part[0], signature.slice(from + part[0].length)];
}
