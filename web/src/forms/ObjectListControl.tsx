import { Plus, X } from "lucide-react";
import { useState } from "react";
import { useAnalysis } from "../editor/analysis";
import { withKey } from "../graph/records";
import { IconButton } from "../ui/IconButton";
import { Control } from "./Control";
import type { ControlProps } from "./controlProps";
import { asObjects, type Setting, settingsOf, storedValue, type Values } from "./schema";

/** A list of objects, one to a row, such as a Join's pairs of keys. */
export function ObjectListControl({ id, label, node, setting, value, onChange }: ControlProps) {
  const { inputColumns } = useAnalysis();
  const [adding, setAdding] = useState(false);
  const parts = settingsOf(setting.schema.items ?? {});
  const items = asObjects(value);
  // The blank row joins the workflow only when something is put in it.
  const rows = adding || items.length === 0 ? [...items, {}] : items;

  /** Picking a column also fills the row's blank pickers on other inputs that have one of that name. */
  function withNamesakes(item: Values, picked: Setting, column: unknown): Values {
    const namesakes = parts.filter(({ name, schema }) => {
      const port = schema["x-column"];
      if (!port || port === picked.schema["x-column"] || item[name] !== undefined) return false;
      return inputColumns(node.id, port)?.some((candidate) => candidate.name === column);
    });
    return { ...item, ...Object.fromEntries(namesakes.map(({ name }) => [name, column])) };
  }

  function change(index: number, part: Setting, next: unknown, typing?: boolean) {
    const item = withKey(items[index] ?? {}, part.name, storedValue(part.schema, next));
    onChange(
      items.toSpliced(index, 1, part.schema["x-column"] ? withNamesakes(item, part, next) : item),
      typing,
    );
    if (index === items.length) setAdding(false);
  }

  return (
    <fieldset className="object-list" aria-label={label}>
      {rows.map((item, index) => (
        <div key={index} className="object-row">
          {parts.map((part) => {
            const partId = `${id}-${index}-${part.name}`;
            const title = part.schema.title ?? part.name;
            return (
              <div key={part.name}>
                <label htmlFor={partId} className={index > 0 ? "visually-hidden" : undefined}>
                  {index > 0 ? `${title} ${index + 1}` : title}
                </label>
                <Control
                  id={partId}
                  label={title}
                  node={node}
                  setting={part}
                  value={item[part.name]}
                  onChange={(next, typing) => change(index, part, next, typing)}
                />
              </div>
            );
          })}
          <IconButton
            icon={X}
            label={`Remove entry ${index + 1}`}
            disabled={items.length === 0}
            onClick={() => (index < items.length ? onChange(items.toSpliced(index, 1)) : setAdding(false))}
          />
        </div>
      ))}
      {rows === items && (
        <button type="button" className="link" onClick={() => setAdding(true)}>
          <Plus size={13} /> Add another
        </button>
      )}
    </fieldset>
  );
}
