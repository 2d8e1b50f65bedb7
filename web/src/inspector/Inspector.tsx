import "./inspector.css";
import { useSelectedNodes } from "../editor/selection";
import { NodePanel } from "./NodePanel";
import { SelectionPanel } from "./SelectionPanel";
import { WorkflowPanel } from "./WorkflowPanel";

export function Inspector() {
  const nodes = useSelectedNodes();
  const [first] = nodes;
  return (
    // The canvas's keys, such as Delete, do nothing inside `nokey`.
    <aside className="inspector nokey" aria-label="Settings">
      {!first && <WorkflowPanel />}
      {first &&
        (nodes.length === 1 ? <NodePanel key={first.id} node={first} /> : <SelectionPanel nodes={nodes} />)}
    </aside>
  );
}
