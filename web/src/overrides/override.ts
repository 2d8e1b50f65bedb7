import type { TypeName, TypeOverride } from "../api/types";
import { withKey } from "../graph/records";
import { TYPES } from "./types";

export type OverrideDetail = Exclude<TypeOverride, string>;

export function detailOf(override: TypeOverride): OverrideDetail {
  return typeof override === "string" ? { type: override } : override;
}

/** Sets or clears an option. An override with no options is written as a plain name. */
export function withOption<Option extends Exclude<keyof OverrideDetail, "type">>(
  override: TypeOverride,
  option: Option,
  value: OverrideDetail[Option] | undefined,
): TypeOverride {
  const detail = withKey(detailOf(override), option, value);
  return Object.keys(detail).length === 1 ? detail.type : detail;
}

/** How the cells are written holds for any type of the same kind. Leave to blank values was given for the old type only. */
export function withType(override: TypeOverride | undefined, type: TypeName): TypeOverride {
  if (!override) return type;
  const old = detailOf(override);
  if (old.type === type) return override;
  const bothAre = (kind: "hasDate" | "numeric") => TYPES[old.type][kind] && TYPES[type][kind];
  if (bothAre("hasDate")) return withOption(type, "format", old.format);
  return bothAre("numeric") ? withOption(type, "decimal_mark", old.decimal_mark) : type;
}
