import type { Notice, TypeOverride, WorkflowNode } from "../api/types";
import { setOverride } from "../graph/edits";
import { own } from "../graph/records";
import { edit } from "../graph/store";
import { detailOf, withOption } from "./override";

/** One-click ways out, for a notice that a forced type does not fit. */
export function OverrideFixes({ node, notice: { setting, column } }: { node: WorkflowNode; notice: Notice }) {
  const override = setting === "types" && column !== undefined ? own(node.types, column) : undefined;
  if (!override || column === undefined) return null;
  const change = (next: TypeOverride | undefined) =>
    edit((workflow) => setOverride(workflow, node.id, column, next));
  return (
    <>
      <button type="button" className="button" onClick={() => change(undefined)}>
        Back to automatic
      </button>
      {detailOf(override).on_error !== "null" && (
        <button
          type="button"
          className="button"
          onClick={() => change(withOption(override, "on_error", "null"))}
        >
          Blank those values
        </button>
      )}
    </>
  );
}
