import "./forms.css";
import { ChevronRight } from "lucide-react";
import { type ReactNode, useId, useState } from "react";
import type { Notice, WorkflowNode } from "../api/types";
import { useAnalysis } from "../editor/analysis";
import { setSetting } from "../graph/edits";
import { edit } from "../graph/store";
import { NoticeList } from "../notices/NoticeList";
import { Control } from "./Control";
import { isShown, optionsOf, type Setting, storedValue } from "./schema";

export interface FormProps {
  node: WorkflowNode;
  settings: Setting[];
  /** The notices that name one of these settings. */
  notices: Notice[];
}

export function SchemaForm({ node, settings, notices }: FormProps) {
  const values = node.config ?? {};
  const noticesAt = (name: string) => notices.filter((notice) => notice.setting === name);
  const shown = settings.filter(
    (setting) => isShown(setting, settings, values) || noticesAt(setting.name).length > 0,
  );
  const advanced = shown.filter(({ schema }) => schema["x-advanced"]);
  const field = (setting: Setting) => (
    <Field key={setting.name} node={node} setting={setting} notices={noticesAt(setting.name)} />
  );

  return (
    <>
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
function MoreSettings({ needed, children }: { needed: boolean; children: ReactNode }) {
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

function Field({ node, setting, notices }: { node: WorkflowNode; setting: Setting; notices: Notice[] }) {
  const id = useId();
  const { detected } = useAnalysis();
  const { name, schema } = setting;
  const label = schema.title ?? name;
  const value = node.config?.[name];
  const chosen = optionsOf(schema)?.find((option) => option.value === (value ?? schema.default));
  const help = chosen?.description ?? schema.description;

  return (
    <div className="field" data-kind={schema.type}>
      <label htmlFor={id}>{label}</label>
      <Control
        id={id}
        label={label}
        node={node}
        setting={setting}
        value={value}
        detected={detected(node.id, name)}
        onChange={(next, typing) =>
          edit(
            (workflow) => setSetting(workflow, node.id, name, storedValue(schema, next)),
            typing ? `${node.id}.${name}` : undefined,
          )
        }
      />
      {help && <Help text={help} />}
      <NoticeList notices={notices} />
    </div>
  );
}

/** Help comes from doc comments, where `backticks` mark literal text. */
export function Help({ text }: { text: string }) {
  const parts = [...text.matchAll(/`([^`]+)`|[^`]+/g)];
  return (
    <p className="help">
      {parts.map((part) => (part[1] ? <code key={part.index}>{part[1]}</code> : part[0]))}
    </p>
  );
}
