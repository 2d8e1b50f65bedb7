import "./rename.css";
import * as Dialog from "@radix-ui/react-dialog";
import { useRef } from "react";
import { useColumnSteps } from "../columns/useColumnSteps";
import { useAnalysis } from "../editor/analysis";
import { useWorkflow } from "../graph/store";
import { useScreenWords } from "../notices/useScreenWords";
import { useRenameQuestion } from "./follow";

const MOST_SHOWN = 5;

/** Asks before a rename changes anything but names. */
export function RenameDialog() {
  const question = useRenameQuestion((state) => state.question);
  const nodes = useWorkflow(({ workflow }) => question && workflow.nodes);
  const { titleOf } = useAnalysis();
  const { withInputsRenamed } = useColumnSteps();
  const content = useRef<HTMLDivElement>(null);
  const focusedBefore = useRef<Element>(null);
  const effects = useScreenWords(question?.effects ?? []);
  if (!question) return null;

  const { namesakes, answer } = question;
  const title = (id?: string) => nodes?.flatMap((node) => (node.id === id ? titleOf(node) : []))[0];
  const [first] = namesakes;
  const names = [...new Set(namesakes.map(({ from }) => from))];

  /** The question may come while the user types elsewhere, and a space must not answer it. */
  function focusNoButton(event: Event) {
    event.preventDefault();
    focusedBefore.current = document.activeElement;
    content.current?.focus();
  }

  return (
    <Dialog.Root open onOpenChange={() => answer("cancel")}>
      <Dialog.Portal>
        <Dialog.Overlay className="dialog-veil" />
        <Dialog.Content
          ref={content}
          className="dialog rename-dialog nokey"
          onInteractOutside={(event) => event.preventDefault()}
          onOpenAutoFocus={focusNoButton}
          onCloseAutoFocus={() =>
            focusedBefore.current instanceof HTMLElement && focusedBefore.current.focus()
          }
        >
          <Dialog.Title>{first ? "Rename it in every input?" : "This changes more than a name"}</Dialog.Title>
          <Dialog.Description asChild>
            <div>
              {first && (
                <p>
                  <strong>{title(first.node)}</strong> lines up its inputs by name, and the others still have{" "}
                  <strong>{names.slice(0, MOST_SHOWN).join(", ")}</strong>
                  {names.length > MOST_SHOWN && ` and ${names.length - MOST_SHOWN} more`}.
                  {effects.length > 0 && " Renamed only here:"}
                </p>
              )}
              <ul>
                {effects.slice(0, MOST_SHOWN).map(({ node, message }) => (
                  <li key={`${node} ${message}`}>
                    <strong>{title(node)}:</strong> {message}
                  </li>
                ))}
                {effects.length > MOST_SHOWN && <li>And {effects.length - MOST_SHOWN} more.</li>}
              </ul>
            </div>
          </Dialog.Description>
          {first ? (
            <button type="button" className="dialog-choice" onClick={() => answer(withInputsRenamed)}>
              <strong>Rename in every input</strong> <span>The columns stay lined up.</span>
            </button>
          ) : (
            <button type="button" className="dialog-choice" onClick={() => answer("cancel")}>
              <strong>Keep the old name</strong> <span>Nothing changes.</span>
            </button>
          )}
          <button type="button" className="dialog-choice" onClick={() => answer("go on")}>
            <strong>{first ? "Rename only here" : "Rename anyway"}</strong> <span>Undo takes it back.</span>
          </button>
          {first && <Dialog.Close className="button">Cancel</Dialog.Close>}
        </Dialog.Content>
      </Dialog.Portal>
    </Dialog.Root>
  );
}
