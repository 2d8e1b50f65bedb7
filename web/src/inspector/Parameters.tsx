import { Plus, X } from "lucide-react";
import { Help } from "../forms/Help";
import { setParameters } from "../graph/edits";
import { freeName } from "../graph/names";
import { edit } from "../graph/store";
import { renaming } from "../rename/follow";
import { UniqueNameInput } from "../rename/NameInput";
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
        text={`Write \`\${name}\` in a path or a formula to use one. On the command line, \`--param name=value\` changes it.`}
      />
      {parameters.map(([name, value], index) => (
        <div key={index} className="parameter">
          <UniqueNameInput
            label={`Name of parameter ${index + 1}`}
            name={name}
            taken={names}
            onRename={(next) => renaming(() => commit(parameters.with(index, [next, value])))}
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
