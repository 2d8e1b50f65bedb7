import { useReveal } from "../canvas/useReveal";
import { useAnalysis } from "../editor/analysis";
import { selectNodes } from "../editor/selection";
import { useWorkflow } from "../graph/store";

/** Goes to the node that a notice is about. */
export function NodeLink({ id }: { id: string | undefined }) {
  const node = useWorkflow(({ workflow }) => workflow.nodes.find((candidate) => candidate.id === id));
  const { titleOf } = useAnalysis();
  const reveal = useReveal();
  if (!node) return null;
  return (
    <a
      className="link"
      href={`#${node.id}`}
      onClick={(event) => {
        event.preventDefault();
        selectNodes([node.id]);
        reveal([node.id]);
      }}
    >
      Go to {titleOf(node)}
    </a>
  );
}
