import { type KeyboardEvent, useEffect, useRef, useState } from "react";
import { whileUncommitted } from "../editor/pending";
import { useRenameQuestion } from "./follow";

/**
 * The props of a field that holds a name. What is typed stays in the field until Enter, leaving it, Save or Run,
 * because the names on the way to the new one may well belong to other columns. Escape drops it.
 */
export function useNameDraft(name: string, onCommit: (name: string) => void) {
  const [draft, setDraft] = useState<string>();
  const typed = useRef<string>(undefined);
  const commit = useRef(() => {});

  function type(text?: string) {
    typed.current = text;
    setDraft(text);
  }

  useEffect(() => {
    commit.current = () => {
      const text = typed.current;
      type(undefined);
      if (text !== undefined && text !== name) onCommit(text);
    };
  });

  const isTyped = draft !== undefined;
  useEffect(() => (isTyped ? whileUncommitted(() => commit.current()) : undefined), [isTyped]);
  useEffect(() => () => commit.current(), []);

  return {
    value: draft ?? name,
    autoComplete: "off",
    spellCheck: false,
    onChange: ({ target }: { target: { value: string } }) => type(target.value),
    // A question about an earlier rename may take the focus in mid-word.
    onBlur: () => useRenameQuestion.getState().question || commit.current(),
    onKeyDown(event: KeyboardEvent) {
      if (draft === undefined || event.nativeEvent.isComposing) return;
      const isUndo = (event.ctrlKey || event.metaKey) && event.key.toLowerCase() === "z";
      if (event.key === "Enter") commit.current();
      if (event.key === "Escape" || isUndo) {
        event.preventDefault();
        event.stopPropagation();
        type(undefined);
      }
    },
  };
}
