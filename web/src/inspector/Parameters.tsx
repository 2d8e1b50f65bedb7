import { Plus, X } from "lucide-react";
import { useState } from "react";
import { Help } from "../forms/SchemaForm";
import { setParameters } from "../graph/edits";
import { freeName } from "../graph/names";
import { edit } from "../graph/store";
import { IconButton } from "../ui/IconButton";

type Parameter = [name: string, value: string];

export function Parameters({ parameters }: { parameters: Parameter[] }) {
  const names = parameters.map(([name]) => name);
  const commit = (next: Parameter[], burstKey?: string) =>
    edit((workflow) => setParameters(workflow, next), burstKey);

  return (
    <section className="inspector-section">
      <h3 className="section-title">Parameters</h3>
      <Help
        text={`Write \`\${name}\` in a path to use one. On the command line, \`--param name=value\` changes it.`}
      />
      {parameters.map(([name, value], index) => (
        <div key={index} className="parameter">
          <NameInput
            label={`Name of parameter ${index + 1}`}
            name={name}
            taken={names}
            onRename={(next) => commit(parameters.with(index, [next, value]), `parameter name ${index}`)}
          />
          <input
            className="input"
            aria-label={`Value of ${name}`}
            placeholder="Value"
            value={value}
            onChange={({ target }) =>
              commit(parameters.with(index, [name, target.value]), `parameter value ${index}`)
            }
          />
          <IconButton
            icon={X}
            label={`Remove ${name}`}
            onClick={() => commit(parameters.toSpliced(index, 1))}
          />
        </div>
      ))}
      <button
        type="button"
        className="link"
        onClick={() => commit([...parameters, [freeName("name", names), ""]])}
      >
        <Plus size={13} /> Add a parameter
      </button>
    </section>
  );
}

interface NameProps {
  label: string;
  name: string;
  taken: string[];
  onRename: (name: string) => void;
}

/** Holds back a name that is blank or taken, which would swallow another parameter. */
function NameInput({ label, name, taken, onRename }: NameProps) {
  const [refused, setRefused] = useState<string>();
  return (
    <input
      className="input"
      aria-label={label}
      aria-invalid={refused !== undefined}
      spellCheck={false}
      value={refused ?? name}
      onBlur={() => setRefused(undefined)}
      onChange={({ target: { value } }) => {
        // An object puts all-digit keys first, which would move the row from under the cursor.
        const usable = value === name || (!/^\d*$/.test(value) && !taken.includes(value));
        setRefused(usable ? undefined : value);
        if (usable) onRename(value);
      }}
    />
  );
}
