import type { FunctionInfo, TypeName } from "../api/types";

export interface KnownColumn {
  name: string;
  /** Unknown for a column that a formula makes, until the formula works. */
  type?: TypeName;
  table?: string;
}

/** All that one formula or query can name. */
export interface Vocabulary {
  isQuery: boolean;
  tables: string[];
  columns: KnownColumn[];
  parameters: [name: string, value: string][];
  functions: FunctionInfo[];
}

/** A summary works on a single row only over a window. */
export function needsWindow({ kind }: FunctionInfo, { isQuery }: Vocabulary): boolean {
  return kind === "window" || (kind === "aggregate" && !isQuery);
}

/** A call to insert, in two halves: the cursor goes between them. */
export function callOf(info: FunctionInfo, vocabulary: Vocabulary): [before: string, after: string] {
  const close = needsWindow(info, vocabulary) ? ") OVER ()" : ")";
  return info.signature.includes(`${info.name}()`) ? [`${info.name}(${close}`, ""] : [`${info.name}(`, close];
}

/** Functions whose name matches, then those whose help or category does. */
export function searchFunctions(functions: FunctionInfo[], search: string): FunctionInfo[] {
  const wanted = search.trim().toLowerCase();
  return [
    ...new Set([
      ...functions.filter(({ name }) => name.startsWith(wanted)),
      ...functions.filter(({ name, aliases }) => [name, ...aliases].some((each) => each.includes(wanted))),
      ...functions.filter(({ help, category }) => `${help} ${category}`.toLowerCase().includes(wanted)),
    ]),
  ];
}
