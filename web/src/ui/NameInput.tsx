import { useState } from "react";

interface Props {
  label: string;
  name: string;
  taken: string[];
  onRename: (name: string) => void;
}

/** Holds back a name that is blank or taken, which would swallow another. */
export function NameInput({ label, name, taken, onRename }: Props) {
  const [refused, setRefused] = useState<string>();
  return (
    <input
      className="input"
      aria-label={label}
      aria-invalid={refused !== undefined}
      spellCheck={false}
      value={refused ?? name}
      onBlur={() => setRefused(undefined)}
      onChange={({ target: { value } }) => {
        // An object puts all-digit keys first, which would move the row from under the cursor.
        const usable = value === name || (!/^\d*$/.test(value) && !taken.includes(value));
        setRefused(usable ? undefined : value);
        if (usable) onRename(value);
      }}
    />
  );
}
