import { Minus, Plus } from "lucide-react";
import { useAnalysis } from "../editor/analysis";
import { setSetting } from "../graph/edits";
import { edit } from "../graph/store";
import { disconnect, type Wire } from "../graph/wires";
import { IconButton } from "../ui/IconButton";
import type { ControlProps } from "./controlProps";
import { storedValue } from "./schema";

export function InputCountControl({ id, node, setting: { name, schema }, value, onChange }: ControlProps) {
  const { portsOf } = useAnalysis();
  const { minimum = 1, maximum = Number.POSITIVE_INFINITY } = schema;
  const count = typeof value === "number" ? value : Number(schema.default ?? minimum);

  function removeLast() {
    const onLastPort = ({ to }: Wire) => to.node === node.id && to.port === `${count}`;
    edit((workflow) =>
      setSetting(disconnect(workflow, onLastPort, portsOf), node.id, name, storedValue(schema, count - 1)),
    );
  }

  return (
    <div className="input stepper">
      <IconButton icon={Minus} label="Remove input" disabled={count <= minimum} onClick={removeLast} />
      <output id={id}>{count}</output>
      <IconButton
        icon={Plus}
        label="Add input"
        disabled={count >= maximum}
        onClick={() => onChange(count + 1)}
      />
    </div>
  );
}
