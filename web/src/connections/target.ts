import { create } from "zustand";
import { useAnalysis } from "../editor/analysis";
import type { ControlProps } from "../forms/controlProps";
import { asText, settingWithWidget, storedValue } from "../forms/schema";
import { setSetting } from "../graph/edits";
import { edit } from "../graph/store";

export const NOT_CHOSEN = "ask";
const MODES_THAT_DELETE = ["replace", "sync"];

/** The nodes whose table may be looked at. Opening a workflow sends nothing to a connection, so at first there are none. */
export const useLookedAt = create(() => new Set<string>());

export function lookAtTable(node: string) {
  useLookedAt.setState((all) => new Set(all).add(node), true);
}

/** Changes a node's connection or table. Leave to delete rows was given for the old one, so it is asked for again. */
export function useRetarget({ node, setting, value, onChange }: ControlProps): ControlProps["onChange"] {
  const info = useAnalysis().infoOf(node.type);
  const mode = info && settingWithWidget(info, "table-mode");
  if (!mode) return onChange;
  return (next, typing) => {
    lookAtTable(node.id);
    if (next === value) return;
    const deletes = MODES_THAT_DELETE.includes(asText(node.config?.[mode.name] ?? mode.schema.default));
    edit(
      (workflow) => {
        const moved = setSetting(workflow, node.id, setting.name, storedValue(setting.schema, next));
        return deletes ? setSetting(moved, node.id, mode.name, NOT_CHOSEN) : moved;
      },
      typing ? `${node.id}.${setting.name}` : undefined,
    );
  };
}
