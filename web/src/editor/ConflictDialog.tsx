import * as Dialog from "@radix-ui/react-dialog";
import { loadFromFile, overwriteFile, saveAsCopy, useDocument } from "./document";

export function ConflictDialog() {
  const name = useDocument((file) => file.name);
  const conflict = useDocument((file) => file.conflict);
  const choices = [
    { title: "Keep both", text: "Yours goes into a copy. The file stays as it is.", action: saveAsCopy },
    { title: "Load the file", text: "See the other version. Undo brings yours back.", action: loadFromFile },
    { title: "Overwrite the file", text: "The other version is lost.", action: overwriteFile },
  ];

  return (
    <Dialog.Root
      open={conflict !== undefined}
      onOpenChange={() => useDocument.setState({ conflict: undefined })}
    >
      <Dialog.Portal>
        <Dialog.Overlay className="dialog-veil" />
        <Dialog.Content className="dialog nokey">
          <Dialog.Title>
            {name}.json {conflict === "taken" ? "already exists" : "has changed since you opened it"}
          </Dialog.Title>
          <Dialog.Description>
            {conflict === "taken"
              ? "Another workflow has this name. Cancel to choose a different one."
              : "It was edited in another tab or program."}{" "}
            Nothing has been written yet.
          </Dialog.Description>
          {choices.map(({ title, text, action }) => (
            <button key={title} type="button" className="dialog-choice" onClick={action}>
              <strong>{title}</strong> <span>{text}</span>
            </button>
          ))}
          <Dialog.Close className="button">Cancel</Dialog.Close>
        </Dialog.Content>
      </Dialog.Portal>
    </Dialog.Root>
  );
}
