import "./overrides.css";
import { ChevronDown, Pin } from "lucide-react";
import type { ComponentProps } from "react";
import type { TypeName } from "../api/types";
import { detailOf } from "./override";
import { TypeSelect } from "./TypeSelect";
import { TYPES } from "./types";

interface Props extends ComponentProps<typeof TypeSelect> {
  /** The type that the column has when none is forced. */
  found: TypeName | undefined;
}

/** Shows a column's type, over a native select that forces another. */
export function TypeControl({ found, ...select }: Props) {
  const forced = select.override && detailOf(select.override).type;
  const type = forced ?? found;
  const Icon = forced ? Pin : type && TYPES[type].icon;
  return (
    <span className="type-control" data-forced={forced !== undefined}>
      {Icon && <Icon size={12} />}
      <span className="truncate" aria-hidden>
        {type ? TYPES[type].label : "Automatic"}
      </span>
      <ChevronDown size={11} />
      <TypeSelect
        title={forced ? "This type is forced" : type && `${TYPES[type].label}, found automatically`}
        {...select}
      />
    </span>
  );
}
