import { useEffect, useEffectEvent } from "react";
import { toast } from "sonner";
import { create } from "zustand";
import { isNoteId } from "../graph/annotations";
import { redo, undo } from "../graph/store";
import { startRun } from "../run/runs";
import { canRedoIn, canUndoIn, editsWorkflow, openDialog } from "./dialogs";
import { save, useDocument, useHasUnsavedEdits } from "./document";
import { focusCanvas, focusNextPane, focusPalette, focusSettings, itemAt } from "./focus";
import { hasPendingEdits } from "./pending";
import { selectedItems, selectNodes } from "./selection";
import { useCommands } from "./useCommands";

const TEXT_FIELD = "input:not([type=checkbox]), textarea, select, [contenteditable=true]";

export const useHelpSheet = create(() => ({ open: false }));

/** Whether keys and the clipboard are meant for something other than the canvas. */
export function isElsewhere(target: Element | null): boolean {
  return Boolean(openDialog() ?? target?.closest(`${TEXT_FIELD}, .nokey`));
}

/** What each key does, by the name that `chordOf` gives it. */
type Keys = Record<string, (() => void) | undefined>;

function chordOf({ key, ctrlKey, metaKey, shiftKey }: KeyboardEvent): string {
  const name = key.toLowerCase();
  if (ctrlKey || metaKey) return name === "z" && shiftKey ? "mod+y" : `mod+${name}`;
  // A character says by itself whether Shift made it.
  return shiftKey && key.length > 1 ? `shift+${name}` : name;
}

function canvasKeys(target: Element, commands: ReturnType<typeof useCommands>): Keys {
  const { bypass, addNote, tidy, fit, duplicate, group, selectAll, remove } = commands;
  const id = itemAt(target);
  const edit = id && isNoteId(id) ? () => target.querySelector("textarea")?.focus() : focusSettings;
  return {
    b: bypass,
    n: addNote,
    l: tidy,
    f: fit,
    delete: remove,
    backspace: remove,
    "mod+d": duplicate,
    "mod+g": group,
    "mod+a": selectAll,
    enter: (id ? selectedItems().includes(id) : target.matches(".canvas")) ? edit : undefined,
    // React Flow would drop the focus along with the selection.
    escape: id ? () => selectNodes([]) : undefined,
  };
}

/** The settings panel's fields are the workflow. Any other field keeps the browser's own undo. */
function hasOwnUndo(target: Element): boolean {
  const isField = target instanceof HTMLInputElement && target.matches(TEXT_FIELD);
  return isField && target.value !== "" && !target.closest(".inspector, .canvas");
}

function editorKeys(event: KeyboardEvent, target: Element): Keys {
  // A field may have used Escape itself, and a code editor needs it to let Tab out.
  const isEscapeFree = !event.defaultPrevented && target === document.activeElement;
  const canLeave = isEscapeFree && target.matches(":is(.inspector, .note) :not([contenteditable=true])");
  return {
    "mod+s": save,
    "mod+enter": startRun,
    f6: () => focusNextPane(false),
    "shift+f6": () => focusNextPane(true),
    ...(canLeave && { escape: () => focusCanvas(itemAt(target.closest(".react-flow__node"))) }),
    ...(!hasOwnUndo(target) && { "mod+z": undo, "mod+y": redo }),
    ...(!target.closest(TEXT_FIELD) && {
      "/": focusPalette,
      "?": () => useHelpSheet.setState({ open: true }),
    }),
  };
}

/** Nothing acts behind a dialog. One that edits the workflow can save it, run it, and undo its own edits. */
function dialogKeys(dialog: Element, target: Element): Keys {
  const explain = () => toast.info("To save the workflow, close this first.", { id: "save-behind" });
  return {
    ...(editsWorkflow(dialog) ? { "mod+s": save, "mod+enter": startRun } : { "mod+s": explain }),
    ...(!hasOwnUndo(target) && canUndoIn(dialog) && { "mod+z": undo }),
    ...(!hasOwnUndo(target) && canRedoIn(dialog) && { "mod+y": redo }),
  };
}

/**
 * In a dialog, the browser's own Undo is for that dialog's plain fields. Chromium's has one history for the whole page, which
 * reaches the fields behind, and would garble a code editor.
 */
function limitBrowserUndo(event: InputEvent) {
  const isOwnField =
    event.target instanceof Element &&
    event.target.matches(":is([role=dialog], [role=alertdialog]) :is(input, textarea)");
  if (event.inputType.startsWith("history") && !isOwnField && openDialog()) event.preventDefault();
}

export function useShortcuts() {
  const commands = useCommands();
  const onKeyDown = useEffectEvent((event: KeyboardEvent) => {
    const { target } = event;
    // React Flow has its own uses for keys on a node, so there ours go first. Elsewhere the element's own do.
    const isOnItem = itemAt(target) !== undefined;
    if (event.eventPhase !== (isOnItem ? Event.CAPTURING_PHASE : Event.BUBBLING_PHASE)) return;
    if (event.altKey || event.isComposing || !(target instanceof Element)) return;
    const dialog = openDialog();
    const keys = dialog
      ? dialogKeys(dialog, target)
      : { ...(!isElsewhere(target) && canvasKeys(target, commands)), ...editorKeys(event, target) };
    const action = keys[chordOf(event)];
    if (!action) return;
    event.preventDefault();
    if (isOnItem) event.stopPropagation();
    action();
  });
  useEffect(() => {
    const listening = new AbortController();
    const { signal } = listening;
    for (const capture of [true, false]) window.addEventListener("keydown", onKeyDown, { signal, capture });
    window.addEventListener("beforeinput", limitBrowserUndo, { signal });
    return () => listening.abort();
  }, []);
}

/** Asks before leaving, but only if an edit is still being made, or the browser had no room to keep the edits. */
export function useLeaveGuard() {
  const unsaved = useHasUnsavedEdits();
  const isKept = useDocument((file) => file.isDraftKept);
  useEffect(() => {
    const ask = (event: BeforeUnloadEvent) => {
      if ((unsaved && !isKept) || hasPendingEdits()) event.preventDefault();
    };
    window.addEventListener("beforeunload", ask);
    return () => window.removeEventListener("beforeunload", ask);
  }, [unsaved, isKept]);
}
