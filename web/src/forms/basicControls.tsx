import { ArrowDownWideNarrow, ArrowUpNarrowWide } from "lucide-react";
import { useState } from "react";
import type { TypeOverride } from "../api/types";
import { TypeSelect } from "../overrides/TypeSelect";
import type { ControlProps, ValueProps } from "./controlProps";
import { asText, optionsOf } from "./schema";

export function BooleanControl({ id, setting, value, onChange }: ControlProps) {
  return (
    <input
      id={id}
      type="checkbox"
      className="switch"
      checked={(value ?? setting.schema.default) === true}
      onChange={(event) => onChange(event.target.checked)}
    />
  );
}

export function DirectionControl({ value, onChange }: ControlProps) {
  const descending = value === true;
  const Icon = descending ? ArrowDownWideNarrow : ArrowUpNarrowWide;
  return (
    <button
      type="button"
      className="input direction"
      title="Click to reverse the order"
      onClick={() => onChange(descending ? undefined : true)}
    >
      <Icon size={14} /> {descending ? "Descending" : "Ascending"}
    </button>
  );
}

export function EnumControl({ id, setting, value, detected, onChange }: ValueProps) {
  const options = optionsOf(setting.schema) ?? [];
  const current = asText(value ?? setting.schema.default);
  const labelOf = (wanted: string) => options.find((option) => option.value === wanted)?.label;
  const automatic = detected ? `Automatic (${labelOf(detected) ?? detected})` : "Automatic";
  return (
    <select id={id} className="input" value={current} onChange={(event) => onChange(event.target.value)}>
      {setting.schema.default === undefined && (
        <option value="">{setting.required ? "Choose…" : automatic}</option>
      )}
      {current && !labelOf(current) && <option>{current}</option>}
      {options.map((option) => (
        <option key={option.value} value={option.value}>
          {option.label}
        </option>
      ))}
    </select>
  );
}

/** Shows the text as typed, not as it reads back, until something else changes the value. */
function useDraft(value: unknown, parse: (text: string) => unknown, onChange: ControlProps["onChange"]) {
  const [draft, setDraft] = useState<string>();
  // A value equal to the default is stored as nothing, and may be the start of a longer one.
  const stands = draft !== undefined && (value === undefined || asText(parse(draft)) === asText(value));
  return {
    value: stands ? draft : asText(value),
    onBlur: () => setDraft(undefined),
    onChange: ({ target }: { target: HTMLInputElement }) => {
      setDraft(target.value);
      onChange(parse(target.value), true);
    },
  };
}

export function NumberControl({ id, setting, value, detected, onChange }: ValueProps) {
  const { minimum, maximum, default: usual } = setting.schema;
  return (
    <input
      id={id}
      type="number"
      className="input"
      step={setting.schema.type === "number" ? "any" : undefined}
      min={minimum}
      max={maximum}
      placeholder={detected ? `Detected: ${detected}` : asText(usual)}
      // Firefox takes any text, and goes on showing it while it calls the field empty. A paste is left to the browser.
      onBeforeInput={(event) =>
        setting.schema.type !== "number" && /^[^\d.-]$/.test(event.data) && event.preventDefault()
      }
      onBlurCapture={({ target }) => {
        if (target.validity.badInput) target.value = "";
      }}
      {...useDraft(value, (text) => (text === "" ? undefined : Number(text)), onChange)}
    />
  );
}

function jsonOrText(text: string): unknown {
  try {
    return /^\s*[[{]/.test(text) ? JSON.parse(text) : text;
  } catch {
    return text;
  }
}

/** For a setting that takes several shapes, such as a name or a list of names. */
export function JsonControl({ id, value, onChange }: ControlProps) {
  return <input id={id} className="input" spellCheck={false} {...useDraft(value, jsonOrText, onChange)} />;
}

export function OverrideControl({ id, value, onChange }: ControlProps) {
  return (
    <TypeSelect id={id} className="input" override={value as TypeOverride | undefined} onChange={onChange} />
  );
}
