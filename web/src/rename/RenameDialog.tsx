import "./rename.css";
import * as Dialog from "@radix-ui/react-dialog";
import { useColumnSteps } from "../columns/useColumnSteps";
import { useAnalysis } from "../editor/analysis";
import { useWorkflow } from "../graph/store";
import { useRenameQuestion } from "./follow";

const MOST_SHOWN = 6;

/** Asks before a rename changes anything but names. */
export function RenameDialog() {
  const question = useRenameQuestion((state) => state.question);
  const nodes = useWorkflow(({ workflow }) => question && workflow.nodes);
  const { titleOf } = useAnalysis();
  const { withInputsRenamed } = useColumnSteps();
  if (!question) return null;

  const { effects, namesakes, answer } = question;
  const title = (id?: string) => nodes?.flatMap((node) => (node.id === id ? titleOf(node) : []))[0];
  const [first] = namesakes;
  const names = [...new Set(namesakes.map(({ from }) => from))];

  return (
    <Dialog.Root open onOpenChange={() => answer("cancel")}>
      <Dialog.Portal>
        <Dialog.Overlay className="dialog-veil" />
        <Dialog.Content
          className="dialog rename-dialog nokey"
          onInteractOutside={(event) => event.preventDefault()}
        >
          <Dialog.Title>{first ? "Rename it in every input?" : "This changes more than a name"}</Dialog.Title>
          <Dialog.Description asChild>
            {first ? (
              <p>
                <strong>{title(first.node)}</strong> lines up its inputs by name, and the others still have{" "}
                <strong>{names.slice(0, MOST_SHOWN).join(", ")}</strong>
                {names.length > MOST_SHOWN && ` and ${names.length - MOST_SHOWN} more`}.
              </p>
            ) : (
              <ul>
                {effects.slice(0, MOST_SHOWN).map(({ node, message }) => (
                  <li key={`${node} ${message}`}>
                    <strong>{title(node)}</strong> {message}
                  </li>
                ))}
                {effects.length > MOST_SHOWN && <li>And {effects.length - MOST_SHOWN} more.</li>}
              </ul>
            )}
          </Dialog.Description>
          {first ? (
            <button type="button" className="dialog-choice" onClick={() => answer(withInputsRenamed)}>
              <strong>Rename in every input</strong> <span>The values stay as they are.</span>
            </button>
          ) : (
            <button type="button" className="dialog-choice" onClick={() => answer("cancel")}>
              <strong>Keep the old name</strong> <span>Nothing changes.</span>
            </button>
          )}
          <button type="button" className="dialog-choice" onClick={() => answer("go on")}>
            <strong>{first ? "Rename only here" : "Rename anyway"}</strong>{" "}
            <span>
              {first ? "It becomes a separate column, so later results can change." : "Undo takes it back."}
            </span>
          </button>
          {first && <Dialog.Close className="button">Cancel</Dialog.Close>}
        </Dialog.Content>
      </Dialog.Portal>
    </Dialog.Root>
  );
}
