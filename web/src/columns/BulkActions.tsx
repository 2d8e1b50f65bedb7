import { Ellipsis } from "lucide-react";
import { freeName } from "../graph/names";
import { withKey } from "../graph/records";
import { renaming } from "../rename/follow";
import { IconButton } from "../ui/IconButton";
import { Menu } from "../ui/Menu";
import type { ColumnRow, Entry } from "./columnRows";

interface Props {
  rows: ColumnRow[];
  /** The rows that the search leaves, which are the ones acted on. */
  shown: ColumnRow[];
  onChange: (rows: ColumnRow[]) => void;
}

const nameOf = ({ entry }: ColumnRow) => entry.rename ?? entry.name;
const words = (name: string) =>
  name
    .replace(/(\p{Ll})(\p{Lu})/gu, "$1 $2")
    .toLowerCase()
    .split(/[^\p{L}\p{N}]+/u)
    .filter(Boolean);

export function BulkActions({ rows, shown, onChange }: Props) {
  const chosen = new Set(shown);
  const each = (change: (entry: Entry, isChosen: boolean) => Entry) => () =>
    onChange(rows.map((row) => ({ ...row, entry: change(row.entry, chosen.has(row)) })));
  const kept = (entry: Entry, keep: boolean) => withKey(entry, "drop", keep ? undefined : true);

  const respell = (spell: (row: ColumnRow) => string) => () => {
    const stays = (row: ColumnRow) => !chosen.has(row) || !spell(row) || spell(row) === nameOf(row);
    const taken = rows.filter(stays).map(nameOf);
    const next = rows.map((row) => {
      if (stays(row)) return row;
      const name = freeName(spell(row), taken);
      taken.push(name);
      return { ...row, entry: withKey(row.entry, "rename", name === row.entry.name ? undefined : name) };
    });
    renaming(() => onChange(next));
  };

  function sort() {
    const sorted = shown.toSorted((a, b) => nameOf(a).localeCompare(nameOf(b), "en", { numeric: true }));
    onChange(rows.map((row) => (chosen.has(row) ? (sorted.shift() ?? row) : row)));
  }

  const capitalised = (word: string) => word.charAt(0).toUpperCase() + word.slice(1);
  const sections = [
    [
      { label: "Keep only these", run: each(kept) },
      { label: "Drop these", run: each((entry, isChosen) => (isChosen ? kept(entry, false) : entry)) },
      {
        label: "Swap kept and dropped",
        run: each((entry, isChosen) => (isChosen ? kept(entry, entry.drop === true) : entry)),
      },
    ],
    [
      {
        label: "Move to the start",
        run: () => onChange([...shown, ...rows.filter((row) => !chosen.has(row))]),
      },
      { label: "Sort by name", run: sort },
    ],
    [
      { label: "Rename as snake_case", run: respell((row) => words(nameOf(row)).join("_")) },
      { label: "Rename as Title Case", run: respell((row) => words(nameOf(row)).map(capitalised).join(" ")) },
      { label: "Restore the names", run: respell((row) => row.entry.name) },
    ],
    [
      {
        label: "Convert to text",
        run: each((entry, isChosen) => (isChosen && !entry.drop ? { ...entry, type: "text" } : entry)),
      },
    ],
  ];
  return (
    <Menu sections={sections}>
      <IconButton icon={Ellipsis} label="Change all the columns listed" />
    </Menu>
  );
}
