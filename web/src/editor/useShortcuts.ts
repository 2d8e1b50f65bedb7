import { useEffect } from "react";
import { redo, undo } from "../graph/store";
import { PALETTE_SEARCH_CLASS } from "../palette/Palette";
import { startRun } from "../run/runs";
import { save, useHasUnsavedEdits } from "./document";

const TEXT_FIELD = "input:not([type=checkbox]), textarea, [contenteditable=true]";

function focusPalette() {
  document.querySelector<HTMLElement>(`.${PALETTE_SEARCH_CLASS}`)?.focus();
}

function actionFor(event: KeyboardEvent): (() => void) | undefined {
  const field = event.target instanceof Element ? event.target.closest(TEXT_FIELD) : null;
  if (!event.ctrlKey && !event.metaKey) return event.key === "/" && !field ? focusPalette : undefined;

  const key = event.key.toLowerCase();
  if (key === "s") return save;
  if (key === "enter") return startRun;
  // The settings panel's fields are the workflow. Any other field keeps the browser's own undo.
  if (field?.matches("input") && !field.closest(".inspector") && (field as HTMLInputElement).value) return;
  if (key === "z") return event.shiftKey ? redo : undo;
  return key === "y" ? redo : undefined;
}

export function useShortcuts() {
  useEffect(() => {
    const onKeyDown = (event: KeyboardEvent) => {
      const action = actionFor(event);
      if (!action) return;
      event.preventDefault();
      action();
    };
    window.addEventListener("keydown", onKeyDown);
    return () => window.removeEventListener("keydown", onKeyDown);
  }, []);
}

export function useLeaveGuard() {
  const unsaved = useHasUnsavedEdits();
  useEffect(() => {
    if (!unsaved) return;
    const ask = (event: BeforeUnloadEvent) => event.preventDefault();
    window.addEventListener("beforeunload", ask);
    return () => window.removeEventListener("beforeunload", ask);
  }, [unsaved]);
}
