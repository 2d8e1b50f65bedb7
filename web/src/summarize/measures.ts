import type { TypeName } from "../api/types";
import type { Option } from "../forms/schema";
import { TYPES } from "../overrides/types";

export function suitedTo(functions: Option[], type: TypeName | undefined): Option[] {
  return functions.filter(({ types }) => !types || !type || types.includes(type));
}

/** The two measures most often wanted of a type, under names short enough for a button. */
export function usualFor(functions: Option[], type: TypeName): Option[] {
  let usual = { count: "Count", count_distinct: "Distinct" } as Record<string, string>;
  if (TYPES[type].numeric) usual = { sum: "Sum", avg: "Average" };
  else if (TYPES[type].formatExample) usual = { min: "Earliest", max: "Latest" };
  return Object.entries(usual).flatMap(([value, label]) =>
    suitedTo(functions, type).some((option) => option.value === value) ? [{ value, label }] : [],
  );
}

export function toggled(names: string[], name: string): string[] {
  return names.includes(name) ? names.filter((other) => other !== name) : [...names, name];
}
