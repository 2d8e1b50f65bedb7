import type { Notice, WorkflowNode } from "../api/types";
import { useAnalysis } from "../editor/analysis";
import { nodeSettings } from "../forms/schema";
import { OverrideFixes } from "../overrides/OverrideFixes";
import { TYPES } from "../overrides/types";
import { remapColumn } from "../rename/follow";
import { Picker } from "../ui/Picker";

/** The ways out of one of a node's own notices. */
export function Fixes({ node, notice }: { node: WorkflowNode; notice: Notice }) {
  const { portsOf, inputColumns, infoOf } = useAnalysis();
  const { code, column, setting } = notice;
  if (code !== "column.unknown" || column === undefined) return <OverrideFixes node={node} notice={notice} />;

  const info = infoOf(node.type);
  const label = info && nodeSettings(info).find(({ name }) => name === setting)?.schema.title;
  const columns = portsOf(node.id).inputs.flatMap((port) => inputColumns(node.id, port) ?? []);
  const choices = new Map(
    columns.map(({ name, type }) => [name, { value: name, label: name, detail: TYPES[type].label }]),
  );
  return (
    <Picker
      label={`Replacement for ${column}`}
      choices={[...choices.values()]}
      chosen={[]}
      onPick={(to) => remapColumn([column, to])}
    >
      <button
        type="button"
        className="button"
        title={`In ${label ? `"${label}"` : "this node"}, and wherever else it is missed`}
      >
        Use another column everywhere…
      </button>
    </Picker>
  );
}
