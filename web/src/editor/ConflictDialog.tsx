import * as Dialog from "@radix-ui/react-dialog";
import { type ConflictChoice, useDocument } from "./document";

const CHOICES: { choice: ConflictChoice; title: string; text: string }[] = [
  { choice: "copy", title: "Keep both", text: "Yours goes into a copy. The file stays as it is." },
  { choice: "load", title: "Load the file", text: "See the other version. Undo brings yours back." },
  { choice: "overwrite", title: "Overwrite the file", text: "The other version is lost." },
];

export function ConflictDialog() {
  const name = useDocument((file) => file.name);
  const conflict = useDocument((file) => file.conflict);

  return (
    <Dialog.Root open={conflict !== undefined} onOpenChange={() => conflict?.settle("cancel")}>
      <Dialog.Portal>
        <Dialog.Overlay className="dialog-veil" />
        <Dialog.Content className="dialog nokey">
          <Dialog.Title>
            {name}.json {conflict?.reason === "taken" ? "already exists" : "has changed since you opened it"}
          </Dialog.Title>
          <Dialog.Description>
            {conflict?.reason === "taken"
              ? "Another workflow has this name. Cancel to choose a different one."
              : "It was edited in another tab or program."}{" "}
            Nothing has been written yet.
          </Dialog.Description>
          {CHOICES.map(({ choice, title, text }) => (
            <button
              key={title}
              type="button"
              className="dialog-choice"
              onClick={() => conflict?.settle(choice)}
            >
              <strong>{title}</strong> <span>{text}</span>
            </button>
          ))}
          <Dialog.Close className="button">Cancel</Dialog.Close>
        </Dialog.Content>
      </Dialog.Portal>
    </Dialog.Root>
  );
}
