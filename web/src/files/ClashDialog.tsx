import * as Dialog from "@radix-ui/react-dialog";
import { create } from "zustand";

/** What to do about an upload whose name is taken. */
export type Cure = "replace" | "keep both";

interface Clash {
  title: string;
  description: string;
  choices: { cure: Cure; title: string; text: string }[];
}

const useClashes = create(() => ({ waiting: [] as (Clash & { answer: (cure?: Cure) => void })[] }));

/** Gives nothing if the user cancels. */
export function askAbout(clash: Clash): Promise<Cure | undefined> {
  return new Promise((resolve) => {
    const answer = (cure?: Cure) => {
      useClashes.setState(({ waiting }) => ({ waiting: waiting.filter((other) => other.answer !== answer) }));
      resolve(cure);
    };
    useClashes.setState(({ waiting }) => ({ waiting: [...waiting, { ...clash, answer }] }));
  });
}

export function ClashDialog() {
  const clash = useClashes(({ waiting }) => waiting[0]);
  if (!clash) return null;
  return (
    <Dialog.Root open onOpenChange={() => clash.answer()}>
      <Dialog.Portal>
        <Dialog.Overlay className="dialog-veil" />
        <Dialog.Content className="dialog nokey">
          <Dialog.Title>{clash.title}</Dialog.Title>
          <Dialog.Description>{clash.description}</Dialog.Description>
          {clash.choices.map(({ cure, title, text }) => (
            <button key={cure} type="button" className="dialog-choice" onClick={() => clash.answer(cure)}>
              <strong>{title}</strong> <span>{text}</span>
            </button>
          ))}
          <Dialog.Close className="button">Cancel</Dialog.Close>
        </Dialog.Content>
      </Dialog.Portal>
    </Dialog.Root>
  );
}
