import type { ComponentProps } from "react";
import type { TypeName, TypeOverride } from "../api/types";
import { detailOf, withType } from "./override";
import { TYPES } from "./types";

interface Props extends Omit<ComponentProps<"select">, "onChange"> {
  override: TypeOverride | undefined;
  onChange: (override: TypeOverride | undefined) => void;
}

export function TypeSelect({ override, onChange, ...select }: Props) {
  const forced = override && detailOf(override).type;
  const offered = Object.entries(TYPES).filter(([type]) => type !== "empty" || forced === "empty");
  return (
    <select
      {...select}
      value={forced ?? ""}
      onChange={({ target }) =>
        onChange(target.value ? withType(override, target.value as TypeName) : undefined)
      }
    >
      <option value="">Automatic</option>
      {offered.map(([type, { label }]) => (
        <option key={type} value={type}>
          {label}
        </option>
      ))}
    </select>
  );
}
