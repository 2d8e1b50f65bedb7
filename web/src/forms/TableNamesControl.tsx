import { Plus, X } from "lucide-react";
import type { Workflow } from "../api/types";
import { useAnalysis } from "../editor/analysis";
import { setSetting } from "../graph/edits";
import { freeName } from "../graph/names";
import { edit, useWorkflow } from "../graph/store";
import { disconnect, type PortsOf, renameInput, type Wire, wireInto } from "../graph/wires";
import { UniqueNameInput } from "../rename/NameInput";
import { IconButton } from "../ui/IconButton";
import type { ControlProps } from "./controlProps";
import { asTexts, storedValue } from "./schema";

/** The names by which a query knows its inputs. They are also the node's ports, so wires follow them. */
export function TableNamesControl({ label, node, setting, value, onChange }: ControlProps) {
  const analysis = useAnalysis();
  const workflow = useWorkflow((state) => state.workflow);
  const { default: usual, maxItems = Number.POSITIVE_INFINITY } = setting.schema;
  const names = asTexts(value ?? usual);
  // The server's list of ports may be a keystroke behind.
  const portsOf: PortsOf = (id) => ({ ...analysis.portsOf(id), ...(id === node.id && { inputs: names }) });

  function commit(next: string[], rewire: (workflow: Workflow) => Workflow) {
    edit((old) => setSetting(rewire(old), node.id, setting.name, storedValue(setting.schema, next)));
  }

  function feederOf(port: string): string {
    const from = wireInto(workflow, { node: node.id, port }, portsOf)?.from.node;
    const feeder = workflow.nodes.find(({ id }) => id === from);
    return feeder ? `from ${analysis.titleOf(feeder)}` : "not wired";
  }

  return (
    <fieldset className="object-list" aria-label={label}>
      {names.map((port, index) => {
        const endsHere = ({ to }: Wire) => to.node === node.id && to.port === port;
        return (
          <div key={index} className="table-name">
            <UniqueNameInput
              label={`Name of table ${index + 1}`}
              name={port}
              taken={names}
              onRename={(name) =>
                commit(names.with(index, name), (old) => renameInput(old, { node: node.id, port }, name))
              }
            />
            <span className="truncate">{feederOf(port)}</span>
            <IconButton
              icon={X}
              label={`Remove table ${index + 1}`}
              disabled={names.length === 1}
              onClick={() => commit(names.toSpliced(index, 1), (old) => disconnect(old, endsHere, portsOf))}
            />
          </div>
        );
      })}
      {names.length < maxItems && (
        <button
          type="button"
          className="link"
          onClick={() => onChange([...names, freeName(asTexts(usual)[0] ?? "input", names)])}
        >
          <Plus size={13} /> Add a table
        </button>
      )}
    </fieldset>
  );
}
