import { useSortable } from "@dnd-kit/sortable";
import { CSS } from "@dnd-kit/utilities";
import { GripVertical } from "lucide-react";
import type { KeyboardEvent } from "react";
import type { TypeName } from "../api/types";
import { withKey } from "../graph/records";
import { OverrideOptions } from "../overrides/OverrideOptions";
import { TypeControl } from "../overrides/TypeControl";
import { ColumnNameInput } from "../rename/NameInput";
import { IconButton } from "../ui/IconButton";
import type { Entry } from "./columnRows";

interface Props {
  entry: Entry;
  found: TypeName | undefined;
  /** The settings list this column, but the input does not have it. */
  missing: boolean;
  onChange: (entry: Entry, typing?: boolean) => void;
  onMove: (step: number) => void;
  onRemove: () => void;
}

export function ColumnLine({ entry, found, missing, onChange, onMove, onRemove }: Props) {
  const { name, rename, type, drop } = entry;
  const { setNodeRef, listeners, transform, transition, isDragging } = useSortable({ id: name });

  function moveByKey(event: KeyboardEvent) {
    if (event.key !== "ArrowUp" && event.key !== "ArrowDown") return;
    event.preventDefault();
    onMove(event.key === "ArrowUp" ? -1 : 1);
  }

  return (
    <li
      ref={setNodeRef}
      style={{ transform: CSS.Translate.toString(transform), transition }}
      data-dragging={isDragging}
      data-dropped={drop === true}
    >
      <div className="column-line">
        <IconButton
          icon={GripVertical}
          label={`Move ${name}`}
          shortcut="drag, or press ↑ ↓"
          className="column-grip"
          {...listeners}
          onKeyDown={moveByKey}
        />
        <input
          type="checkbox"
          aria-label={`Keep ${name}`}
          checked={!drop}
          onChange={({ target }) => onChange(withKey(entry, "drop", target.checked ? undefined : true))}
        />
        <div className="column-name">
          <ColumnNameInput
            aria-label={`Rename ${name}`}
            placeholder={name}
            disabled={drop}
            name={rename ?? ""}
            onRename={(next) => onChange(withKey(entry, "rename", next || undefined))}
          />
          <span className="truncate">was {name}</span>
        </div>
        {missing ? (
          <button type="button" className="link column-missing" onClick={onRemove}>
            Not found: remove
          </button>
        ) : (
          <TypeControl
            aria-label={`Convert ${name} to`}
            found={found}
            override={type}
            disabled={drop}
            onChange={(next) => onChange(withKey(entry, "type", next))}
          />
        )}
      </div>
      {type && !drop && (
        <OverrideOptions
          override={type}
          onChange={(next, typing) => onChange({ ...entry, type: next }, typing)}
        />
      )}
    </li>
  );
}
