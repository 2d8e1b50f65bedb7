import "./forms.css";
import { ChevronRight } from "lucide-react";
import { type ReactNode, useId, useState } from "react";
import type { Notice, WorkflowNode } from "../api/types";
import { useAnalysis } from "../editor/analysis";
import { setSetting } from "../graph/edits";
import { edit } from "../graph/store";
import { NoticeList } from "../notices/NoticeList";
import { Control } from "./Control";
import { Help } from "./Help";
import { isShown, optionsOf, type Setting, storedValue } from "./schema";

export interface FormProps {
  node: WorkflowNode;
  settings: Setting[];
  /** The notices that name one of these settings. */
  notices: Notice[];
}

export function changeSetting(
  node: WorkflowNode,
  { name, schema }: Setting,
  value: unknown,
  typing?: boolean,
) {
  edit(
    (workflow) => setSetting(workflow, node.id, name, storedValue(schema, value)),
    typing ? `${node.id}.${name}` : undefined,
  );
}

export function SchemaForm({ node, settings, notices }: FormProps) {
  const values = node.config ?? {};
  const { detected } = useAnalysis();
  const noticesAt = (name: string) => notices.filter((notice) => notice.setting === name);
  const shown = settings.filter(
    (setting) =>
      isShown(setting, settings, values, (name) => detected(node.id, name)) ||
      noticesAt(setting.name).length > 0,
  );
  const advanced = shown.filter(({ schema }) => schema["x-advanced"]);
  // Beside its own setting, an error's buttons could be a long way down.
  const raised = advanced
    .flatMap(({ name }) => noticesAt(name))
    .filter(({ level, fixes }) => level === "error" && fixes);
  const field = (setting: Setting) => (
    <Field
      key={setting.name}
      node={node}
      setting={setting}
      notices={noticesAt(setting.name).filter((notice) => !raised.includes(notice))}
    />
  );

  return (
    <>
      <NoticeList notices={raised} />
      {shown.filter((setting) => !advanced.includes(setting)).map(field)}
      {advanced.length > 0 && (
        <MoreSettings needed={advanced.some(({ name }) => name in values || noticesAt(name).length > 0)}>
          {advanced.map(field)}
        </MoreSettings>
      )}
    </>
  );
}

/** Opens when it becomes needed, but never shuts under the user's hands. */
export function MoreSettings({ needed, children }: { needed: boolean; children: ReactNode }) {
  const [open, setOpen] = useState(needed);
  const [wasNeeded, setWasNeeded] = useState(needed);
  if (needed !== wasNeeded) {
    setWasNeeded(needed);
    if (needed) setOpen(true);
  }
  return (
    <details className="more-settings" open={open} onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>
        <ChevronRight size={14} /> More settings
      </summary>
      <div className="fields">{children}</div>
    </details>
  );
}

interface FieldProps {
  node: WorkflowNode;
  setting: Setting;
  notices: Notice[];
}

function Field({ node, setting, notices }: FieldProps) {
  const id = useId();
  const { detected, choices } = useAnalysis();
  const { name, schema } = setting;
  const label = schema.title ?? name;
  const value = node.config?.[name];
  const chosen = optionsOf(schema)?.find((option) => option.value === (value ?? schema.default));
  const help = chosen?.description ?? schema.description;
  /** When a setting stops the rows, and the server offers no fix, each usual value is one click away. */
  const usualValues = ({ level, fixes }: Notice) =>
    level === "error" &&
    !fixes &&
    schema["x-suggestions"]?.map((usual) => (
      <button
        key={usual.value}
        type="button"
        className="link"
        onClick={() => changeSetting(node, setting, usual.value)}
      >
        {usual.label}
      </button>
    ));

  return (
    <div className="field" data-kind={schema.type}>
      <label htmlFor={id}>{label}</label>
      <Control
        id={id}
        label={label}
        node={node}
        setting={setting}
        path={name}
        value={value}
        detected={detected(node.id, name)}
        offered={choices(node.id, name) ?? notices.find((notice) => notice.choices)?.choices}
        onChange={(next, typing) => changeSetting(node, setting, next, typing)}
      />
      {help && <Help text={help} />}
      <NoticeList notices={notices} actions={usualValues} />
    </div>
  );
}
