import { Picker } from "../ui/Picker";
import { Chips } from "./Chips";
import type { ControlProps } from "./controlProps";
import { asText, asTexts } from "./schema";

const ALL = "*";
// No sheet's name can hold an asterisk.
const ALL_LABEL = "All sheets (*)";

export function SheetsControl({ id, label, value, detected, offered = [], onChange }: ControlProps) {
  const chosen = Array.isArray(value) ? asTexts(value) : [asText(value)].filter(Boolean);
  const labelOf = (name: string) => (name === ALL ? ALL_LABEL : name);
  const choose = (names: string[]) => onChange(names.length === 1 ? names[0] : names);

  function toggle(name: string) {
    if (chosen.includes(name)) choose(chosen.filter((other) => other !== name));
    else choose(name === ALL ? [ALL] : [...chosen.filter((other) => other !== ALL), name]);
  }

  const automatic = detected ? `The first (${detected})` : "The first";
  return (
    <div className="input input-group wrapping">
      <Chips
        items={chosen.map(labelOf)}
        onChange={(labels) => choose(labels.map((text) => (text === ALL_LABEL ? ALL : text)))}
      />
      <Picker
        label={label}
        choices={[...offered, ALL].map((name) => ({ value: name, label: labelOf(name) }))}
        chosen={chosen}
        multiple
        onPick={toggle}
      >
        <button id={id} type="button" className="dropdown">
          <span data-blank>{chosen.length === 0 ? automatic : "Add…"}</span>
        </button>
      </Picker>
    </div>
  );
}
