import { ConnectionControl, OfferedControl } from "../connections/controls";
import { TableModeControl } from "../connections/TableModeControl";
import { ConditionControl } from "../filter/ConditionControl";
import { FormulaControl } from "../formula/FormulaControl";
import { NameControl, NameListControl } from "../rename/nameControls";
import { ByFileControl } from "./ByFileControl";
import {
  BooleanControl,
  DirectionControl,
  EnumControl,
  JsonControl,
  NumberControl,
  OverrideControl,
} from "./basicControls";
import { ChoicesControl } from "./ChoicesControl";
import { ColumnControl, ColumnListControl } from "./columnControls";
import type { ControlProps } from "./controlProps";
import { InputCountControl } from "./InputCountControl";
import { ObjectListControl } from "./ObjectListControl";
import { OutputPathControl } from "./OutputPathControl";
import { SheetsControl } from "./SheetsControl";
import { optionsOf, type Setting } from "./schema";
import { TableNamesControl } from "./TableNamesControl";
import { InputPathControl, TextControl, TextListControl } from "./textControls";

function controlFor({ name, schema }: Setting) {
  const widget = schema["x-widget"];
  if (widget === "input-count") return InputCountControl;
  if (widget === "input-path") return InputPathControl;
  if (widget === "output-path") return OutputPathControl;
  if (widget === "type-override") return OverrideControl;
  if (widget === "formula" || widget === "sql" || widget === "database-sql") return FormulaControl;
  if (widget === "condition") return ConditionControl;
  if (widget === "connection") return ConnectionControl;
  if (widget === "offered") return OfferedControl;
  if (widget === "table-mode") return TableModeControl;
  if (widget === "by-file") return ByFileControl;
  if (widget === "sheets") return SheetsControl;
  if (widget === "table-names") return TableNamesControl;
  if (schema["x-name"]) return schema.type === "array" ? NameListControl : NameControl;
  if (schema["x-column"]) return schema.type === "array" ? ColumnListControl : ColumnControl;
  if (optionsOf(schema)) return EnumControl;
  if (schema.items && optionsOf(schema.items)) return ChoicesControl;
  if (schema.type === "boolean") return name === "descending" ? DirectionControl : BooleanControl;
  if (schema.type === "integer" || schema.type === "number") return NumberControl;
  if (schema.type === "string") return TextControl;
  if (schema.items?.type === "string") return TextListControl;
  return schema.items?.properties ? ObjectListControl : JsonControl;
}

export function Control(props: ControlProps) {
  const Chosen = controlFor(props.setting);
  return <Chosen {...props} />;
}
