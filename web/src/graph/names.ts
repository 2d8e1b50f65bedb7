import type { NodeInfo, WorkflowNode } from "../api/types";

/** The wanted name, or the first of `name_2`, `name_3`... that is free. */
export function freeName(wanted: string, taken: Iterable<string>, separator = "_"): string {
  const used = new Set(taken);
  let name = wanted;
  for (let count = 2; used.has(name); count++) name = `${wanted}${separator}${count}`;
  return name;
}

function baseName(path: string): string {
  return path.slice(path.lastIndexOf("/") + 1);
}

/** A readable node id for a file: "data/Orders (März).csv" gives "orders_marz". */
export function idForFile(path: string): string {
  const id = baseName(path)
    .replace(/\.[^.]*(\.gz)?$/i, "")
    .normalize("NFKD")
    .replace(/\p{Mark}/gu, "")
    .toLowerCase()
    .replace(/[^a-z0-9-]+/g, "_")
    .replace(/^_|_$/g, "");
  return id || "source";
}

/** An id that was only made from the node's type reads better as its title: "Manage Columns 2". */
export function nodeTitle({ id, type, label }: WorkflowNode, info: NodeInfo | undefined): string {
  const suffix = id.slice(type.length);
  const isMadeUp = id.startsWith(type) && /^(_\d+)?$/.test(suffix);
  return label ?? (isMadeUp ? (info?.title ?? type) + suffix.replace("_", " ") : id);
}
