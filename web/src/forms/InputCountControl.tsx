import { Minus, Plus } from "lucide-react";
import { useAnalysis } from "../editor/analysis";
import { setSetting } from "../graph/edits";
import { edit } from "../graph/store";
import { disconnect, renameInput, wireInto } from "../graph/wires";
import { IconButton } from "../ui/IconButton";
import type { ControlProps } from "./controlProps";
import { storedValue } from "./schema";

export function InputCountControl({ id, node, setting: { name, schema }, value, onChange }: ControlProps) {
  const { portsOf } = useAnalysis();
  const { minimum = 1, maximum = Number.POSITIVE_INFINITY } = schema;
  const count = typeof value === "number" ? value : Number(schema.default ?? minimum);

  /** The last empty input goes, or else the last of all. The wires after it move up. */
  function remove() {
    edit((workflow) => {
      const inputs = Array.from({ length: count }, (_, index) => ({ node: node.id, port: `${index + 1}` }));
      const empty = inputs.findLast((input) => !wireInto(workflow, input, portsOf));
      const gone = empty?.port ?? `${count}`;
      let changed = disconnect(workflow, ({ to }) => to.node === node.id && to.port === gone, portsOf);
      for (const input of inputs.slice(Number(gone))) {
        changed = renameInput(changed, input, `${Number(input.port) - 1}`);
      }
      return setSetting(changed, node.id, name, storedValue(schema, count - 1));
    });
  }

  return (
    <div className="input stepper">
      <IconButton icon={Minus} label="Remove input" disabled={count <= minimum} onClick={remove} />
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
