import * as Dialog from "@radix-ui/react-dialog";
import { type ReactNode, useState } from "react";

interface Props {
  title: string;
  onClose: () => void;
  /** Returns true if something inside used the key, so that the dialog should stay. */
  onEscape?: () => boolean;
  focusAfter?: () => void;
  tall?: boolean;
  /** It holds a node's settings, so the keys that save and run work in it. */
  editsWorkflow?: true;
  className?: string;
  children: ReactNode;
}

/** More room for a setting. Edits apply as they are made, and the rows stay in sight below. */
export function WorkDialog({
  title,
  onClose,
  onEscape,
  focusAfter,
  tall,
  editsWorkflow,
  className = "",
  children,
}: Props) {
  // Radix gives the focus back only to a trigger of its own, which these dialogs do not have.
  const [opener] = useState(document.activeElement);
  const focusOpener = () => opener instanceof HTMLElement && opener.focus({ preventScroll: true });
  return (
    <Dialog.Root open onOpenChange={onClose}>
      <Dialog.Portal>
        <Dialog.Overlay className="dialog-veil work-veil" />
        <Dialog.Content
          className={`work-dialog nokey ${className}`}
          data-tall={tall}
          data-edits-workflow={editsWorkflow}
          aria-describedby={undefined}
          onEscapeKeyDown={(event) => onEscape?.() && event.preventDefault()}
          onCloseAutoFocus={focusAfter ?? focusOpener}
        >
          <header>
            <Dialog.Title className="truncate">{title}</Dialog.Title>
            <Dialog.Close className="button">Done</Dialog.Close>
          </header>
          <div>{children}</div>
        </Dialog.Content>
      </Dialog.Portal>
    </Dialog.Root>
  );
}
