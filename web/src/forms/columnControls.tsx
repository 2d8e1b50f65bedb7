import { useAnalysis } from "../editor/analysis";
import { TYPES } from "../overrides/types";
import { Picker } from "../ui/Picker";
import { Chips } from "./Chips";
import type { ControlProps } from "./controlProps";
import { asText, asTexts } from "./schema";

export const NO_COLUMNS_YET = "The columns appear once this node’s input is wired and working.";

function useColumnChoices({ node, setting }: ControlProps) {
  const columns = useAnalysis().inputColumns(node.id, setting.schema["x-column"] ?? "");
  return {
    choices:
      columns?.map(({ name, type }) => ({ value: name, label: name, detail: TYPES[type].label })) ?? [],
    isMissing: (wanted: string) => columns?.every(({ name }) => name !== wanted) ?? false,
  };
}

export function ColumnControl(props: ControlProps) {
  const { id, label, setting, value, onChange } = props;
  const { choices, isMissing } = useColumnChoices(props);
  const column = asText(value);
  const none = column && !setting.required ? [{ value: "", label: "No column" }] : [];
  return (
    <Picker
      label={label}
      choices={[...none, ...choices]}
      chosen={[column]}
      emptyText={NO_COLUMNS_YET}
      onPick={onChange}
    >
      <button id={id} type="button" className="input dropdown" aria-describedby={`${id}-value`}>
        <span
          id={`${id}-value`}
          className="truncate"
          data-blank={!column}
          data-missing={!!column && isMissing(column)}
        >
          {column || "Choose…"}
        </span>
      </button>
    </Picker>
  );
}

export function ColumnListControl(props: ControlProps) {
  const { id, label, value, onChange } = props;
  const { choices, isMissing } = useColumnChoices(props);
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
