interface Props<Value> {
  label: string;
  options: { value: Value; label: string; whyNot?: string }[];
  value: Value;
  onChange: (value: Value) => void;
}

/** A choice between two or three things, all in sight. */
export function Segments<Value extends string>({ label, options, value, onChange }: Props<Value>) {
  return (
    <fieldset className="segments" aria-label={label}>
      {options.map((option) => (
        <button
          key={option.value}
          type="button"
          aria-pressed={option.value === value}
          disabled={option.whyNot !== undefined}
          title={option.whyNot}
          onClick={() => onChange(option.value)}
        >
          {option.label}
        </button>
      ))}
    </fieldset>
  );
}
