import type { TypeOverride } from "../api/types";

/** An item of Manage Columns' `columns` setting. */
export interface Entry {
  name: string;
  rename?: string;
  type?: TypeOverride;
  drop?: boolean;
}

/** A line of the panel, which has one for every column whether or not the setting lists it. */
export interface ColumnRow {
  entry: Entry;
  listed: boolean;
}

/** The list up to its last kept column. That much fixes an order; dropped columns after it do not. */
function ordering<Item>(items: Item[], counts: (item: Item) => boolean): Item[] {
  return items.slice(0, items.findLastIndex(counts) + 1);
}

export function rowsFrom(entries: Entry[], input: string[], dropOthers: boolean): ColumnRow[] {
  const ordered = ordering(entries, (entry) => !entry.drop);
  const trailing = new Map(entries.slice(ordered.length).map((entry) => [entry.name, entry]));
  const placed = new Set(ordered.map((entry) => entry.name));
  const rest = [...new Set([...input, ...trailing.keys()])].filter((name) => !placed.has(name));
  return [
    ...ordered.map((entry) => ({ entry, listed: true })),
    ...rest.map((name) => ({
      entry: trailing.get(name) ?? (dropOthers ? { name, drop: true } : { name }),
      listed: trailing.has(name),
    })),
  ];
}

/** Lists no more columns than it must, since each one listed has to be in next month's file too. */
export function entriesFrom(rows: ColumnRow[], input: string[], dropOthers: boolean): Entry[] {
  const places = new Map(input.map((name, index) => [name, index]));
  const outOfOrder = new Set<ColumnRow>();
  let earliestAfter = Number.POSITIVE_INFINITY;
  for (const row of rows.toReversed().filter(({ entry }) => !entry.drop)) {
    const place = places.get(row.entry.name) ?? Number.POSITIVE_INFINITY;
    if (place > earliestAfter) outOfOrder.add(row);
    earliestAfter = Math.min(earliestAfter, place);
  }

  const isEdited = ({ rename, type }: Entry) => rename !== undefined || type !== undefined;
  const ordered = ordering(
    rows,
    (row) => !row.entry.drop && (dropOthers || row.listed || isEdited(row.entry) || outOfOrder.has(row)),
  );
  const dropped = rows
    .slice(ordered.length)
    .filter(({ entry }) => entry.drop && (!dropOthers || isEdited(entry)));
  return [...ordered, ...dropped].map((row) => row.entry);
}
