import type { Workflow } from "../api/types";
import { currentWorkflow, undoHistory, useWorkflow } from "../graph/store";

/** The dialog, popover or menu that is open; the outermost, if one has opened another. */
export function openDialog(): Element | null {
  return document.querySelector(
    ":is([role=dialog], [role=alertdialog], [role=menu]):not([data-state=closed])",
  );
}

/** The dialog that was open when each version of the workflow was made. */
const madeIn = new WeakMap<Workflow, Element | null>();
/** The dialogs and popovers in which the workflow has been edited. */
const editors = new WeakSet<Element>();

useWorkflow.subscribe(({ workflow }) => {
  if (madeIn.has(workflow)) return;
  const dialog = openDialog();
  madeIn.set(workflow, dialog);
  if (dialog) editors.add(dialog);
});

export const editsWorkflow = (dialog: Element) =>
  dialog.matches("[data-edits-workflow]") || editors.has(dialog);

/** Whether the edit that Undo would take back was made in this dialog. */
export const canUndoIn = (dialog: Element) => madeIn.get(currentWorkflow()) === dialog;

export function canRedoIn(dialog: Element): boolean {
  const next = undoHistory.getState().futureStates.at(-1)?.workflow;
  return next !== undefined && madeIn.get(next) === dialog;
}
