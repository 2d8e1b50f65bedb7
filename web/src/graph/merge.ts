import { sameJson } from "./records";

type Entries = Record<string, unknown>;

const isRecord = (value: unknown): value is Entries =>
  typeof value === "object" && value !== null && !Array.isArray(value);

/** A node is known by its id, and an edge by the input that it feeds. */
const keyOf = (item: unknown) => (isRecord(item) ? (item.id ?? item.to) : undefined);

function mergedEntries(base: Map<unknown, unknown>, theirs: typeof base, ours: typeof base) {
  return [...new Set([...ours.keys(), ...theirs.keys()])]
    .map((key) => [key, merged(base.get(key), theirs.get(key), ours.get(key))] as const)
    .filter(([, value]) => value !== undefined);
}

function mergedList(base: unknown[], theirs: unknown[], ours: unknown[]): unknown[] {
  const byKey = (list: unknown[]) => new Map(list.map((item) => [keyOf(item), item]));
  if ([base, theirs, ours].every((list) => !byKey(list).has(undefined) && byKey(list).size === list.length))
    return mergedEntries(byKey(base), byKey(theirs), byKey(ours)).map(([, item]) => item);
  if (base.length !== theirs.length) return sameJson(base, ours) ? theirs : ours;
  return ours.map((item, index) => {
    const at = ours.length === base.length ? index : base.findIndex((old) => sameJson(old, item));
    return at < 0 ? item : merged(base[at], theirs[at], item);
  });
}

/** `ours` with the changes that lead from `base` to `theirs`. Where both changed one value, ours stays. */
export function merged<Value>(base: Value, theirs: Value, ours: Value): Value {
  if (sameJson(base, theirs)) return ours;
  let result: unknown = sameJson(base, ours) ? theirs : ours;
  if (Array.isArray(base) && Array.isArray(theirs) && Array.isArray(ours)) {
    result = mergedList(base, theirs, ours);
  } else if (isRecord(base) && isRecord(theirs) && isRecord(ours)) {
    const entries = (record: Entries) => new Map(Object.entries(record));
    result = Object.fromEntries(mergedEntries(entries(base), entries(theirs), entries(ours)));
  }
  return sameJson(result, ours) ? ours : (result as Value);
}
