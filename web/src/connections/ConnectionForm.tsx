import { useMutation } from "@tanstack/react-query";
import { CircleCheck, LoaderCircle } from "lucide-react";
import { type ReactNode, type Ref, useId, useImperativeHandle, useState } from "react";
import { noticesOf } from "../api/client";
import type { ConnectionEntry, ConnectionKind } from "../api/types";
import { EnumControl, NumberControl } from "../forms/basicControls";
import type { ValueProps } from "../forms/controlProps";
import { Help } from "../forms/Help";
import { MoreSettings } from "../forms/SchemaForm";
import { asText, optionsOf, type Schema, type Setting, settingsOf, type Values } from "../forms/schema";
import { sameJson, withKey } from "../graph/records";
import { NoticeList } from "../notices/NoticeList";
import { ChoiceDialog } from "../ui/ChoiceDialog";
import { deleteConnection, saveConnection, testConnection } from "./queries";

export interface ConnectionFormHandle {
  /** Calls `proceed` once any changes have been saved or given up, and not at all if the user stays. */
  leave: (proceed: () => void) => void;
}

interface Props {
  ref: Ref<ConnectionFormHandle>;
  /** Undefined for a new connection. */
  entry: ConnectionEntry | undefined;
  suggestedName: string | undefined;
  kinds: ConnectionKind[];
  taken: string[];
  onSaved: (name: string) => void;
  onDeleted: () => void;
}

const folded = (name: string) => name.toLowerCase().replaceAll("-", "_");

export function ConnectionForm({ ref, entry, suggestedName, kinds, taken, onSaved, onDeleted }: Props) {
  const [name, setName] = useState(entry?.name ?? suggestedName ?? "");
  const [kind, setKind] = useState(entry?.kind ?? kinds[0]?.kind ?? "");
  const [values, setValues] = useState<Values>(entry?.settings ?? {});
  const [isDeleting, setDeleting] = useState(false);
  const [leaving, setLeaving] = useState<{ proceed: () => void }>();
  const action = useMutation({ mutationFn: (act: () => Promise<string>) => act(), networkMode: "always" });

  const settings = settingsOf((kinds.find((each) => each.kind === kind)?.schema ?? {}) as Schema);
  const given = settings.filter((setting) => setting.name in values);
  const draft = { kind, settings: Object.fromEntries(given.map(({ name }) => [name, values[name]])) };
  const advanced = settings.filter(({ schema }) => schema["x-advanced"]);
  const isTaken = !entry && taken.some((other) => folded(other) === folded(name));
  const canSave = name !== "" && !isTaken;

  // A kind alone is nothing to lose, and nor is a field that was filled in and emptied again.
  const filledIn = Object.entries(values).filter(([, value]) => value !== "");
  const typed = [name, entry && kind, Object.fromEntries(filledIn.sort(([a], [b]) => a.localeCompare(b)))];
  const [kept, setKept] = useState(typed);
  useImperativeHandle(ref, () => ({
    leave: (proceed) => (sameJson(typed, kept) ? proceed() : setLeaving({ proceed })),
  }));

  const save = async () => {
    await saveConnection(name, draft);
    setKept(typed);
    onSaved(name);
    return "Saved.";
  };
  const remove = async () => {
    await deleteConnection(name);
    onDeleted();
    return "Deleted.";
  };
  const saveAndLeave = {
    title: "Save the connection",
    text: "Workflows can then use it.",
    run: () => {
      setLeaving(undefined);
      action.mutate(async () => {
        const outcome = await save();
        leaving?.proceed();
        return outcome;
      });
    },
  };
  const discardAndLeave = {
    title: "Discard the changes",
    text: entry ? "It stays as it was last saved." : "No connection is made.",
    run: () => leaving?.proceed(),
  };
  const confirmDelete = {
    title: "Delete the connection",
    text: "Its settings and secrets cannot be brought back.",
    run: () => {
      setDeleting(false);
      action.mutate(remove);
    },
  };
  const field = (setting: Setting) => (
    <Labelled
      key={setting.name}
      label={setting.schema.title ?? setting.name}
      help={setting.schema.description}
    >
      {(id) => (
        <SettingControl
          id={id}
          setting={setting}
          value={values[setting.name]}
          isKept={entry?.secrets.includes(setting.name) ?? false}
          onChange={(value) => {
            action.reset();
            setValues(withKey(values, setting.name, value));
          }}
        />
      )}
    </Labelled>
  );

  return (
    <form
      onSubmit={(event) => {
        event.preventDefault();
        action.mutate(save);
      }}
    >
      <div className="connection-fields">
        {entry?.variable && (
          <Help text={`The environment variable \`${entry.variable}\` sets this connection.`} />
        )}
        {entry?.problem && (
          <NoticeList notices={[{ level: "error", code: "connection", message: entry.problem }]} />
        )}
        <fieldset disabled={entry?.variable !== undefined}>
          <Labelled
            label="Name"
            help={isTaken ? "There is a connection of that name already." : "Workflows hold only this name."}
          >
            {(id) => (
              <input
                id={id}
                className="input"
                required
                autoComplete="off"
                spellCheck={false}
                aria-invalid={isTaken}
                readOnly={entry !== undefined}
                value={name}
                onChange={({ target }) => setName(target.value.replace(/[^\w-]/g, "_"))}
              />
            )}
          </Labelled>
          <Labelled label="Kind">
            {(id) => (
              <select id={id} className="input" value={kind} onChange={({ target }) => setKind(target.value)}>
                {kinds.map((each) => (
                  <option key={each.kind} value={each.kind}>
                    {each.title}
                  </option>
                ))}
              </select>
            )}
          </Labelled>
          {settings.filter((setting) => !advanced.includes(setting)).map(field)}
          {advanced.length > 0 && (
            <MoreSettings needed={advanced.some(({ name }) => name in values)}>
              {advanced.map(field)}
            </MoreSettings>
          )}
        </fieldset>
      </div>
      <div className="connection-outcome" role="status">
        {action.isPending && <LoaderCircle size={14} className="spin late" role="img" aria-label="Waiting" />}
        {action.data && (
          <p>
            <CircleCheck size={14} /> {action.data}
          </p>
        )}
        {action.error && <NoticeList notices={noticesOf(action.error)} />}
      </div>
      <footer className="button-row">
        {entry && !entry.variable && (
          <button type="button" className="quiet-button" onClick={() => setDeleting(true)}>
            Delete
          </button>
        )}
        <button
          type="button"
          className="button"
          onClick={() => action.mutate(() => testConnection(name, draft))}
        >
          Test
        </button>
        <button type="submit" className="button primary" disabled={isTaken || entry?.variable !== undefined}>
          Save connection
        </button>
      </footer>
      {isDeleting && (
        <ChoiceDialog
          title={`Delete ${name}?`}
          description="Workflows that use this connection will fail until there is another of its name."
          choices={[confirmDelete]}
          onCancel={() => setDeleting(false)}
        />
      )}
      {leaving && (
        <ChoiceDialog
          title={entry ? `Your changes to ${name} are not saved` : "This connection is not saved"}
          description={
            canSave
              ? "What you typed is lost unless you save it."
              : "To save it, cancel and give it a name of its own."
          }
          choices={canSave ? [saveAndLeave, discardAndLeave] : [discardAndLeave]}
          onCancel={() => setLeaving(undefined)}
        />
      )}
    </form>
  );
}

function Labelled({
  label,
  help,
  children,
}: {
  label: string;
  help?: string;
  children: (id: string) => ReactNode;
}) {
  const id = useId();
  return (
    <div className="field">
      <label htmlFor={id}>{label}</label>
      {children(id)}
      {help && <Help text={help} />}
    </div>
  );
}

/** A secret that is left untouched is not sent, and the server keeps the one it has. */
function SettingControl({ isKept, ...props }: ValueProps & { isKept: boolean }) {
  const { id, setting, value, onChange } = props;
  if (optionsOf(setting.schema)) return <EnumControl {...props} />;
  if (setting.schema.type === "integer") return <NumberControl {...props} />;
  const widget = setting.schema["x-widget"];
  const Input = widget === "lines" ? "textarea" : "input";
  return (
    <Input
      id={id}
      className="input"
      type={widget === "secret" ? "password" : undefined}
      autoComplete={widget === "secret" ? "new-password" : "off"}
      spellCheck={false}
      placeholder={isKept && value === undefined ? "Saved, and not shown" : asText(setting.schema.default)}
      value={asText(value)}
      onChange={({ target }) => onChange(target.value)}
    />
  );
}
