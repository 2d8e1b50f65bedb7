import type { AriaAttributes } from "react";
import type { Column } from "../api/types";
import { useAnalysis } from "../editor/analysis";
import { TYPES } from "../overrides/types";
import { Picker } from "../ui/Picker";
import { Chips } from "./Chips";
import type { ControlProps } from "./controlProps";
import { asText, asTexts } from "./schema";

export const NO_COLUMNS_YET = "The columns appear once this node’s input is wired and working.";

function useColumns({ node, setting }: ControlProps): Column[] | undefined {
  const { inputColumns, outputColumns } = useAnalysis();
  const port = setting.schema["x-column"] ?? "";
  return inputColumns(node.id, port) ?? outputColumns(node.id, port);
}

function choicesOf(columns: Column[] | undefined) {
  return {
    choices:
      columns?.map(({ name, type }) => ({ value: name, label: name, detail: TYPES[type].label })) ?? [],
    isMissing: (wanted: string) => columns?.every(({ name }) => name !== wanted) ?? false,
  };
}

interface PickerProps extends AriaAttributes {
  id: string;
  label: string;
  columns: Column[] | undefined;
  value: string;
  blankText?: string;
  /** The name of the choice of no column, if that is allowed. */
  noneText?: string;
  onPick: (column: string) => void;
}

export function ColumnPicker({
  id,
  label,
  columns,
  value,
  blankText,
  noneText,
  onPick,
  ...aria
}: PickerProps) {
  const { choices, isMissing } = choicesOf(columns);
  const none = value && noneText ? [{ value: "", label: noneText }] : [];
  return (
    <Picker
      label={label}
      choices={[...none, ...choices]}
      chosen={[value]}
      emptyText={NO_COLUMNS_YET}
      onPick={onPick}
    >
      <button id={id} type="button" className="input dropdown" aria-describedby={`${id}-value`} {...aria}>
        <span
          id={`${id}-value`}
          className="truncate"
          data-blank={!value}
          data-missing={!!value && isMissing(value)}
        >
          {value || blankText || "Choose…"}
        </span>
      </button>
    </Picker>
  );
}

export function ColumnControl(props: ControlProps) {
  const { id, label, setting, value, onChange } = props;
  return (
    <ColumnPicker
      id={id}
      label={label}
      columns={useColumns(props)}
      value={asText(value)}
      noneText={setting.required ? undefined : "No column"}
      onPick={onChange}
    />
  );
}

export function ColumnListControl(props: ControlProps) {
  const { id, label, value, onChange } = props;
  const { choices, isMissing } = choicesOf(useColumns(props));
  const chosen = asTexts(value);
  const toggle = (name: string) =>
    onChange(chosen.includes(name) ? chosen.filter((other) => other !== name) : [...chosen, name]);
  return (
    <div className="input input-group wrapping">
      <Chips items={chosen} isMissing={isMissing} onChange={onChange} />
      <Picker
        label={label}
        choices={choices}
        chosen={chosen}
        emptyText={NO_COLUMNS_YET}
        multiple
        onPick={toggle}
      >
        <button id={id} type="button" className="dropdown">
          <span data-blank>{chosen.length === 0 ? "Choose columns…" : "Add…"}</span>
        </button>
      </Picker>
    </div>
  );
}
