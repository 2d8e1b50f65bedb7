import type { TypeName, TypeOverride } from "../api/types";
import { withKey } from "../graph/records";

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

/** A new type starts afresh: above all, leave to blank values was given for the old type only. */
export function withType(override: TypeOverride | undefined, type: TypeName): TypeOverride {
  return override && detailOf(override).type === type ? override : type;
}
