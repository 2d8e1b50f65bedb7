import "./rename.css";
import { X } from "lucide-react";
import { useState } from "react";
import type { ControlProps } from "../forms/controlProps";
import { asText, asTexts } from "../forms/schema";
import { IconButton } from "../ui/IconButton";
import { renaming } from "./follow";
import { ColumnNameInput } from "./NameInput";

export function NameControl({ id, setting, value, onChange }: ControlProps) {
  return (
    <ColumnNameInput
      id={id}
      className="input"
      placeholder={asText(setting.schema.default)}
      name={asText(value)}
      onRename={onChange}
    />
  );
}

/** Names whose order counts. Each is corrected where it stands. */
export function NameListControl(props: ControlProps) {
  return props.offered ? <NameForEach {...props} columns={props.offered} /> : <GrowingNames {...props} />;
}

/** A line for each of the columns that are to be named. */
function NameForEach({ id, label, value, columns, onChange }: ControlProps & { columns: string[] }) {
  const given = asTexts(value);
  const rename = (index: number, name: string) =>
    onChange(columns.map((column, other) => (other === index ? name : given[other]) || column));
  return (
    <>
      <ol className="name-list" aria-label={label}>
        {columns.map((column, index) => (
          <li key={index}>
            <span className="truncate" title={column}>
              {column}
            </span>
            <ColumnNameInput
              id={index === 0 ? id : undefined}
              className="input"
              aria-label={`Name of column ${index + 1}`}
              placeholder={column}
              name={given[index] ?? ""}
              onRename={(name) => rename(index, name)}
            />
          </li>
        ))}
      </ol>
      {given.length > 0 && (
        <button type="button" className="link" onClick={() => renaming(() => onChange([]), { asks: false })}>
          Keep the names that they arrive with
        </button>
      )}
    </>
  );
}

function GrowingNames({ id, value, onChange }: ControlProps) {
  const [draft, setDraft] = useState("");
  const names = asTexts(value);

  function add() {
    if (draft) onChange([...names, draft]);
    setDraft("");
  }

  return (
    <ol className="name-list">
      {names.map((name, index) => (
        <li key={index}>
          <ColumnNameInput
            className="input"
            aria-label={`Name of column ${index + 1}`}
            name={name}
            onRename={(next) => onChange(names.with(index, next))}
          />
          <IconButton icon={X} label={`Remove ${name}`} onClick={() => onChange(names.toSpliced(index, 1))} />
        </li>
      ))}
      <li>
        <input
          id={id}
          className="input"
          autoComplete="off"
          spellCheck={false}
          placeholder="Type a name, then press Enter"
          value={draft}
          onChange={({ target }) => setDraft(target.value)}
          onBlur={add}
          onKeyDown={({ key }) => key === "Enter" && add()}
        />
      </li>
    </ol>
  );
}
