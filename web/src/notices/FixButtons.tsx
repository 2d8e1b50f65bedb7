import type { Fix } from "../api/types";
import { useAddNodes } from "../canvas/useAddNodes";
import { useAnalysis } from "../editor/analysis";
import { selectNodes, viewPort } from "../editor/selection";
import { setOverride, setSetting } from "../graph/edits";
import { currentWorkflow, edit } from "../graph/store";
import { wireInto } from "../graph/wires";
import { changeLook } from "../grid/look";

export function useFixes() {
  const { portsOf, infoOf } = useAnalysis();
  const { addOnWires } = useAddNodes();

  return (node: string, action: Fix["action"]) => {
    if (action.kind === "turn_on") {
      return edit((workflow) =>
        action.settings.reduce((changed, name) => setSetting(changed, node, name, true), workflow),
      );
    }
    if (action.kind === "set") {
      return edit((workflow) => setSetting(workflow, node, action.setting, action.value));
    }
    const wire = wireInto(currentWorkflow(), { node, port: action.input }, portsOf);
    if (!wire) return;
    const { from } = wire;
    if (action.kind === "insert") {
      const info = infoOf(action.node_type);
      if (info) addOnWires({ info, config: action.config }, [wire]);
    } else if (action.kind === "retype") {
      const override = action.blanks_misfits ? { type: action.to, on_error: "null" as const } : action.to;
      edit((workflow) => setOverride(workflow, from.node, action.column, override));
    } else {
      changeLook(from.node, from.port, { view: { filter: action.condition }, isChart: false });
      viewPort(from.node, from.port);
      selectNodes([from.node]);
    }
  };
}

/** The buttons that the server offers with a notice. */
export function FixButtons({ node, fixes }: { node: string; fixes: Fix[] }) {
  const apply = useFixes();
  return fixes.map(({ label, action }) => (
    <button key={label} type="button" className="button" onClick={() => apply(node, action)}>
      {label}
    </button>
  ));
}
