import { arrayMove } from "@dnd-kit/sortable";
import type { TypeOverride } from "../api/types";
import { withKey } from "../graph/records";

/** An item of Manage Columns' `columns` setting. */
export interface Entry {
  name: string;
  rename?: string;
  type?: TypeOverride;
  drop?: boolean;
  in_place?: boolean;
}

/** A line of the panel, which has one for every column whether or not the setting lists it. */
export interface ColumnRow {
  entry: Entry;
  /** The setting fixes its place. */
  listed: boolean;
}

/** The list up to its last kept column. That much fixes an order; dropped columns after it do not. */
function ordering<Item>(items: Item[], counts: (item: Item) => boolean): Item[] {
  return items.slice(0, items.findLastIndex(counts) + 1);
}

export function rowsFrom(entries: Entry[], input: string[], dropOthers: boolean): ColumnRow[] {
  const ordered = ordering(
    entries.filter((entry) => !entry.in_place),
    (entry) => !entry.drop,
  );
  const trailing = new Map(
    entries.filter((entry) => !ordered.includes(entry)).map((entry) => [entry.name, entry]),
  );
  const placed = new Set(ordered.map((entry) => entry.name));
  const rest = [...new Set([...input, ...trailing.keys()])].filter((name) => !placed.has(name));
  return [
    ...ordered.map((entry) => ({ entry, listed: true })),
    ...rest.map((name) => {
      const entry = trailing.get(name) ?? (dropOthers ? { name, drop: true } : { name });
      return { entry: withKey(entry, "in_place", undefined), listed: trailing.has(name) && !entry.in_place };
    }),
  ];
}

/** Lists no more columns than it must, since each one listed has to be in next month's file too. */
export function entriesFrom(rows: ColumnRow[], input: string[], dropOthers: boolean): Entry[] {
  const places = new Map(input.map((name, index) => [name, index]));
  const outOfOrder = new Set<ColumnRow>();
  let earliestAfter = Number.POSITIVE_INFINITY;
  for (const row of rows.toReversed().filter(({ entry }) => !entry.drop)) {
    const place = places.get(row.entry.name) ?? Number.POSITIVE_INFINITY;
    if (place > earliestAfter && places.has(row.entry.name)) outOfOrder.add(row);
    earliestAfter = Math.min(earliestAfter, place);
  }
  const isEdited = ({ rename, type }: Entry) => rename !== undefined || type !== undefined;
  const ordered = ordering(
    rows,
    (row) => !row.entry.drop && (dropOthers || row.listed || outOfOrder.has(row)),
  );
  const others = rows.slice(ordered.length).flatMap(({ entry }): Entry[] => {
    if (entry.drop) return !dropOthers || isEdited(entry) ? [entry] : [];
    return isEdited(entry) ? [{ ...entry, in_place: true }] : [];
  });
  return [...ordered.map((row) => row.entry), ...others];
}

/** Only a listed order says where a dropped column stands, so a move past one lists the columns that took part. */
export function moved(rows: ColumnRow[], from: number, to: number): ColumnRow[] {
  const [first, last] = [Math.min(from, to), Math.max(from, to)];
  const passesDropped = rows.slice(first, last + 1).some(({ entry }) => entry.drop);
  return arrayMove(rows, from, to).map((row, index) =>
    passesDropped && index >= first && index <= last ? { ...row, listed: true } : row,
  );
}
