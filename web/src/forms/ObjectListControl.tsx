import "./object-list.css";
import { ArrowUp, Plus, X } from "lucide-react";
import { useState } from "react";
import { useAnalysis } from "../editor/analysis";
import { IconButton } from "../ui/IconButton";
import { Control } from "./Control";
import type { ControlProps } from "./controlProps";
import { asObjects, asText, isShown, type Setting, settingsOf, type Values, withPart } from "./schema";

const isWide = ({ schema }: Setting) => schema.type === "array" || schema["x-widget"] !== undefined;

/** A list of objects: one to a line if they are small, as a Join's pairs of keys are, or else one to a card. */
export function ObjectListControl({ id, label, node, setting, path, value, onChange }: ControlProps) {
  const { inputColumns } = useAnalysis();
  const [adding, setAdding] = useState(false);
  const parts = settingsOf(setting.schema.items ?? {});
  const items = asObjects(value);
  const blank = setting.schema["x-new-entry"] ?? {};
  // The blank row joins the workflow only when something is put in it.
  const rows = adding || items.length === 0 ? [...items, blank] : items;
  const usualParts = parts.filter(({ schema }) => !schema["x-advanced"]);
  const asCards = usualParts.length > 2 || usualParts.some(isWide);
  // Pairs of columns are a set. In any other list, the order counts.
  const ordered = usualParts.some(({ schema }) => !schema["x-column"]);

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
    const item = withPart(items[index] ?? blank, parts, part, next);
    onChange(
      items.toSpliced(index, 1, part.schema["x-column"] ? withNamesakes(item, part, next) : item),
      typing,
    );
    if (index === items.length) setAdding(false);
  }

  /** An advanced part shows only once it is set. */
  const partsOf = (item: Values) =>
    parts.filter((part) => (usualParts.includes(part) ? isShown(part, parts, item) : part.name in item));

  function field(item: Values, index: number, part: Setting) {
    const partId = `${id}-${index}-${part.name}`;
    const title = part.schema.title ?? part.name;
    const numbered = index > 0 ? `${title} ${index + 1}` : title;
    return (
      <div
        key={part.name}
        data-wide={isWide(part)}
        data-advanced={!usualParts.includes(part)}
        data-kind={part.schema.type}
      >
        {part.name !== "descending" && (
          <label
            htmlFor={partId}
            title={part.schema.description}
            className={index > 0 && !asCards && usualParts.includes(part) ? "visually-hidden" : undefined}
          >
            {asCards || !usualParts.includes(part) ? title : numbered}
          </label>
        )}
        <Control
          id={partId}
          label={title}
          node={node}
          setting={part}
          path={`${path}.${index}.${part.name}`}
          value={item[part.name]}
          earlierNames={items.slice(0, index).flatMap(({ name }) => asText(name) || [])}
          onChange={(next, typing) => change(index, part, next, typing)}
        />
      </div>
    );
  }

  return (
    <fieldset className="object-list" aria-label={label}>
      {rows.map((item, index) => (
        <fieldset
          key={index}
          className={asCards ? "object-card" : "object-row"}
          aria-label={`Entry ${index + 1}`}
        >
          {partsOf(item).map((part) => field(item, index, part))}
          <span className="object-actions">
            {ordered && items.length > 1 && (
              <IconButton
                icon={ArrowUp}
                label={`Move entry ${index + 1} up`}
                disabled={index === 0 || index === items.length}
                onClick={() => onChange(items.toSpliced(index, 1).toSpliced(index - 1, 0, item))}
              />
            )}
            <IconButton
              icon={X}
              label={`Remove entry ${index + 1}`}
              disabled={items.length === 0}
              onClick={() => (index < items.length ? onChange(items.toSpliced(index, 1)) : setAdding(false))}
            />
          </span>
        </fieldset>
      ))}
      {rows === items && (
        <button type="button" className="link" onClick={() => setAdding(true)}>
          <Plus size={13} /> Add another
        </button>
      )}
    </fieldset>
  );
}
