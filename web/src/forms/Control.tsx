import { BooleanControl, EnumControl, JsonControl, NumberControl, OverrideControl } from "./basicControls";
import { ColumnControl, ColumnListControl } from "./columnControls";
import type { ControlProps } from "./controlProps";
import { InputCountControl } from "./InputCountControl";
import { ObjectListControl } from "./ObjectListControl";
import { optionsOf, type Schema } from "./schema";
import { InputPathControl, TextControl, TextListControl } from "./textControls";

function controlFor(schema: Schema) {
  const widget = schema["x-widget"];
  if (widget === "input-count") return InputCountControl;
  if (widget === "input-path") return InputPathControl;
  if (widget === "type-override") return OverrideControl;
  if (schema["x-column"]) return schema.type === "array" ? ColumnListControl : ColumnControl;
  if (optionsOf(schema)) return EnumControl;
  if (schema.type === "boolean") return BooleanControl;
  if (schema.type === "integer" || schema.type === "number") return NumberControl;
  if (schema.type === "string") return TextControl;
  if (schema.items?.type === "string") return TextListControl;
  return schema.items?.properties ? ObjectListControl : JsonControl;
}

export function Control(props: ControlProps) {
  const Chosen = controlFor(props.setting.schema);
  return <Chosen {...props} />;
}
