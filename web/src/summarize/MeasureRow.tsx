import { X } from "lucide-react";
import { useId } from "react";
import type { Column, WorkflowNode } from "../api/types";
import { Control } from "../forms/Control";
import { ColumnPicker } from "../forms/columnControls";
import { asText, isShown, optionsOf, type Setting, type Values, withPart } from "../forms/schema";
import { renaming } from "../rename/follow";
import { ColumnNameInput } from "../rename/NameInput";
import { IconButton } from "../ui/IconButton";
import { suitedTo } from "./measures";

interface Props {
  node: WorkflowNode;
  number: number;
  parts: Setting[];
  measure: Values;
  columns: Column[] | undefined;
  defaultName: string | undefined;
  onChange: (measure: Values, typing?: boolean) => void;
  onRemove: () => void;
}

const MAIN_PARTS = ["name", "function", "column"];

export function MeasureRow({
  node,
  number,
  parts,
  measure,
  columns,
  defaultName,
  onChange,
  onRemove,
}: Props) {
  const id = useId();
  const partNamed = (wanted: string) => parts.find(({ name }) => name === wanted);
  const functions = optionsOf(partNamed("function")?.schema ?? {}) ?? [];
  const suited = suitedTo(functions, columns?.find(({ name }) => name === measure.column)?.type);
  const extras = parts.filter((part) => !MAIN_PARTS.includes(part.name) && isShown(part, parts, measure));
  const rowsText = measure.function === "count" ? "All rows" : undefined;

  function change(name: string, value: unknown, typing?: boolean) {
    const part = partNamed(name);
    if (part) onChange(withPart(measure, parts, part, value), typing);
  }

  /** A made-up name, such as `sum_amount`, changes with the function and the column. */
  const remake = (name: string, value: string) => renaming(() => change(name, value), { asks: false });

  return (
    <fieldset className="measure" aria-label={`Measure ${number}`}>
      <ColumnNameInput
        className="measure-name"
        aria-label="Name"
        title="Click to rename"
        placeholder={defaultName ?? "Name"}
        name={asText(measure.name)}
        onRename={(name) => change("name", name)}
      />
      <IconButton icon={X} label={`Remove measure ${number}`} onClick={onRemove} />
      <div>
        <select
          className="input"
          aria-label="Function"
          value={asText(measure.function)}
          onChange={({ target }) => remake("function", target.value)}
        >
          {!measure.function && <option value="">Choose…</option>}
          {functions
            .filter((option) => suited.includes(option) || option.value === measure.function)
            .map(({ value, label }) => (
              <option key={value} value={value}>
                {label}
              </option>
            ))}
        </select>
        of
        <ColumnPicker
          id={id}
          label="Column"
          aria-label="Column"
          columns={columns}
          value={asText(measure.column)}
          blankText={rowsText}
          noneText={rowsText}
          onPick={(column) => remake("column", column)}
        />
      </div>
      {extras.map((part) => (
        <div key={part.name} title={part.schema.description}>
          <label htmlFor={`${id}-${part.name}`}>{part.schema.title}</label>
          <Control
            id={`${id}-${part.name}`}
            label={part.schema.title ?? part.name}
            node={node}
            setting={part}
            path={`measures.${number - 1}.${part.name}`}
            value={measure[part.name]}
            onChange={(value, typing) => change(part.name, value, typing)}
          />
        </div>
      ))}
    </fieldset>
  );
}
