import type { NodeInfo, TypeName } from "../api/types";
import { sameJson, withKey } from "../graph/records";

/** The part of JSON Schema that the server writes settings in, with its hints for forms. */
export interface Schema {
  type?: string | string[];
  title?: string;
  description?: string;
  default?: unknown;
  minimum?: number;
  maximum?: number;
  maxItems?: number;
  const?: unknown;
  enum?: unknown[];
  oneOf?: Schema[];
  items?: Schema;
  properties?: Record<string, Schema>;
  required?: string[];
  "x-column"?: string;
  "x-name"?: true | string;
  "x-widget"?: string;
  "x-suggestions"?: { value: string; label: string }[];
  "x-types"?: TypeName[];
  "x-kinds"?: string[];
  "x-fetches"?: "freely" | "metered";
  "x-new-entry"?: Values;
  "x-advanced"?: boolean;
  "x-when"?: { setting: string; is: unknown[] };
}

export interface Setting {
  name: string;
  schema: Schema;
  required: boolean;
}

export type Values = Record<string, unknown>;

export function settingsOf({ properties = {}, required = [] }: Schema): Setting[] {
  return Object.entries(properties).map(([name, schema]) => ({
    name,
    schema,
    required: required.includes(name),
  }));
}

export function nodeSettings(info: NodeInfo): Setting[] {
  return settingsOf(info.schema as Schema);
}

export function settingWithWidget(info: NodeInfo, widget: string): Setting | undefined {
  return nodeSettings(info).find(({ schema }) => schema["x-widget"] === widget);
}

export interface Option {
  value: string;
  label: string;
  description?: string;
  /** The types of column that it takes, unless it takes any. */
  types?: TypeName[];
}

/** The choices of an enum, or undefined if the schema is not one. */
export function optionsOf(schema: Schema): Option[] | undefined {
  const variants = schema.oneOf ?? (schema.enum && [schema]);
  const options = variants?.flatMap((variant) =>
    variant.enum
      ? variant.enum.map((value) => ({ value, label: value }))
      : [
          {
            value: variant.const,
            label: variant.title ?? variant.const,
            description: variant.description,
            types: variant["x-types"],
          },
        ],
  );
  return options?.every((option): option is Option => typeof option.value === "string") ? options : undefined;
}

/** A setting that does not apply is hidden, unless it has a value that the user may need to clear. */
export function isShown(
  { name, schema }: Setting,
  settings: Setting[],
  values: Values,
  detected?: (setting: string) => string | undefined,
): boolean {
  const condition = schema["x-when"];
  if (!condition || values[name] !== undefined) return true;
  const other = settings.find((setting) => setting.name === condition.setting);
  const value = values[condition.setting] ?? detected?.(condition.setting) ?? other?.schema.default;
  // A file's format is unknown until it has a name, and the first that it could be is the likeliest.
  return condition.is.includes(value ?? (detected && other && optionsOf(other.schema)?.[0]?.value));
}

/** A list entry with one part changed, less any parts that the change leaves with no meaning. */
export function withPart(item: Values, parts: Setting[], part: Setting, value: unknown): Values {
  let next = withKey(item, part.name, storedValue(part.schema, value));
  for (const other of parts.filter(({ schema }) => schema["x-when"]?.setting === part.name)) {
    const without = withKey(next, other.name, undefined);
    if (!isShown(other, parts, without)) next = without;
  }
  return next;
}

/** What goes in the file for a value: nothing if it is blank or the default. */
export function storedValue(schema: Schema, value: unknown): unknown {
  const isEmptyList = Array.isArray(value) && value.length === 0;
  // An emptied list has to be stored if its default is not empty.
  const blank = value === "" || (isEmptyList && asTexts(schema.default).length === 0);
  return blank || sameJson(value, schema.default) ? undefined : value;
}

// A file edited by hand can hold anything. The server reports that; these keep the form standing meanwhile.

export function asText(value: unknown): string {
  if (value === undefined || value === null) return "";
  return typeof value === "string" ? value : JSON.stringify(value);
}

export function asTexts(value: unknown): string[] {
  return Array.isArray(value) ? value.map(asText) : [];
}

export function asObjects(value: unknown): Values[] {
  return Array.isArray(value) ? value.map((item) => (typeof item === "object" && item ? item : {})) : [];
}
