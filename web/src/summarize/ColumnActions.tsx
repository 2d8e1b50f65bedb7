import "./summarize.css";
import { Ellipsis, Search } from "lucide-react";
import { useState } from "react";
import type { Column } from "../api/types";
import { NO_COLUMNS_YET } from "../forms/columnControls";
import type { Option } from "../forms/schema";
import { TYPES } from "../overrides/types";
import { IconButton } from "../ui/IconButton";
import { Picker } from "../ui/Picker";
import { suitedTo, usualFor } from "./measures";

/** A part that a column can play other than being measured, such as making the groups. */
export interface Role {
  label: string;
  describe: (column: string) => string;
  columns: string[];
  onToggle: (column: string) => void;
}

interface Props {
  columns: Column[] | undefined;
  roles: Role[];
  functions: Option[];
  measuresOf: (column: string) => string[];
  onMeasure: (column: string, name: string) => void;
}

const SEARCH_FROM = 9;
const MOST_SHOWN = 100;

/** The input's columns, each with one click for what is usually done with its type. */
export function ColumnActions({ columns, roles, functions, measuresOf, onMeasure }: Props) {
  const [search, setSearch] = useState("");
  if (!columns) return <p className="help">{NO_COLUMNS_YET}</p>;
  const matches = columns.filter(({ name }) => name.toLowerCase().includes(search.toLowerCase()));

  function line({ name, type }: Column) {
    const { icon: Icon, label: typeLabel } = TYPES[type];
    const chosen = measuresOf(name);
    return (
      <li key={name}>
        <Icon size={13} role="img" aria-label={typeLabel} />
        <span className="truncate" title={name}>
          {name}
        </span>
        {roles.map((role) => (
          <button
            key={role.label}
            type="button"
            className="quiet-button"
            aria-label={role.describe(name)}
            aria-pressed={role.columns.includes(name)}
            onClick={() => role.onToggle(name)}
          >
            {role.label}
          </button>
        ))}
        {/* Three buttons are all that leave room for the name. */}
        {usualFor(functions, type)
          .slice(0, 3 - roles.length)
          .map(({ value, label }) => (
            <button
              key={value}
              type="button"
              className="quiet-button"
              aria-label={`${label} of ${name}`}
              aria-pressed={chosen.includes(value)}
              onClick={() => onMeasure(name, value)}
            >
              {label}
            </button>
          ))}
        <Picker
          label={`Measures of ${name}`}
          choices={suitedTo(functions, type)}
          chosen={chosen}
          onPick={(value) => onMeasure(name, value)}
        >
          <IconButton icon={Ellipsis} label={`More measures of ${name}`} />
        </Picker>
      </li>
    );
  }

  return (
    <div className="column-actions">
      {(columns.length >= SEARCH_FROM || search) && (
        <div className="picker-search">
          <Search size={14} />
          <input
            aria-label="Search the columns"
            placeholder={`Search ${columns.length} columns`}
            value={search}
            onChange={({ target }) => setSearch(target.value)}
          />
        </div>
      )}
      <ul aria-label="Columns of the input">{matches.slice(0, MOST_SHOWN).map(line)}</ul>
      {matches.length === 0 && <p className="picker-more">Nothing matches.</p>}
      {matches.length > MOST_SHOWN && (
        <p className="picker-more">Search to see the other {matches.length - MOST_SHOWN}.</p>
      )}
    </div>
  );
}
