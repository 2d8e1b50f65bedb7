import "./choices.css";
import * as Dialog from "@radix-ui/react-dialog";
import { useRef, useState } from "react";
import { singleClick } from "./clicks";

export interface Choice {
  title: string;
  text: string;
  run: () => void;
}

interface Props {
  title: string;
  description: string;
  choices: Choice[];
  onCancel: () => void;
}

/** A question that must be answered on purpose: a double click or a repeated Enter makes no choice. */
export function ChoiceDialog({ title, description, choices, onCancel }: Props) {
  const cancel = useRef<HTMLButtonElement>(null);
  const [opener] = useState(document.activeElement);
  return (
    <Dialog.Root open onOpenChange={onCancel}>
      <Dialog.Portal>
        <Dialog.Overlay className="dialog-veil choice-veil" onMouseDown={(event) => event.preventDefault()} />
        <Dialog.Content
          className="dialog nokey"
          onPointerDownOutside={(event) => event.preventDefault()}
          onOpenAutoFocus={(event) => {
            event.preventDefault();
            cancel.current?.focus();
          }}
          onCloseAutoFocus={() => opener instanceof HTMLElement && opener.focus()}
        >
          <Dialog.Title>{title}</Dialog.Title>
          <Dialog.Description>{description}</Dialog.Description>
          {choices.map(({ title, text, run }) => (
            <button key={title} type="button" className="dialog-choice" onClick={singleClick(run)}>
              <strong>{title}</strong> <span>{text}</span>
            </button>
          ))}
          <button ref={cancel} type="button" className="button" onClick={singleClick(onCancel)}>
            Cancel
          </button>
        </Dialog.Content>
      </Dialog.Portal>
    </Dialog.Root>
  );
}
