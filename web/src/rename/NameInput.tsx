import type { ComponentProps } from "react";
import { toast } from "sonner";
import { renaming } from "./follow";
import { useNameDraft } from "./useNameDraft";

interface ColumnProps extends ComponentProps<"input"> {
  name: string;
  onRename: (name: string) => void;
}

/** A field that names a column. The later nodes follow once the name is committed. */
export function ColumnNameInput({ name, onRename, ...input }: ColumnProps) {
  // With no name and no made-up one, there is no column yet, so naming it is no rename.
  const asks = Boolean(name || input.placeholder);
  return <input {...input} {...useNameDraft(name, (next) => renaming(() => onRename(next), { asks }))} />;
}

interface Props {
  label: string;
  name: string;
  taken: string[];
  onRename: (name: string) => void;
}

/** A field for one of several names. It refuses one that is blank or taken, which would swallow another. */
export function UniqueNameInput({ label, name, taken, onRename }: Props) {
  function faultIn(text: string): string | undefined {
    if (text !== name && taken.includes(text)) return `The name ${text} is taken.`;
    // An object puts all-digit keys first, which would move the row.
    return /^\d*$/.test(text) ? "A name needs a letter." : undefined;
  }
  const field = useNameDraft(name, (next) => {
    const fault = faultIn(next);
    if (fault) toast.error("Not renamed", { description: fault });
    else onRename(next);
  });
  const isRefused = field.value !== name && faultIn(field.value) !== undefined;
  return <input className="input" aria-label={label} aria-invalid={isRefused} {...field} />;
}
