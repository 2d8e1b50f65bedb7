import { temporal } from "zundo";
import { create } from "zustand";
import type { Workflow } from "../api/types";
import { EMPTY_WORKFLOW } from "./edits";
import { sameJson } from "./records";

/** A pause this long ends a burst of typing, and with it an undo step. */
const BURST_GAP_MS = 1000;

interface State {
  workflow: Workflow;
  /** Names the edit that gave this workflow, so that it can be found in the history. */
  step: number;
}

export const useWorkflow = create<State>()(
  temporal(() => ({ workflow: EMPTY_WORKFLOW, step: 0 }), { limit: 500 }),
);

export const undoHistory = useWorkflow.temporal;

let burst: { key: string; at: number } | undefined;
let lastStep = 0;

export function currentWorkflow(): Workflow {
  return useWorkflow.getState().workflow;
}

/** Whether the latest edit was a keystroke, so that more are likely to follow. */
export function isMidBurst(): boolean {
  return burst !== undefined;
}

/** Adds to the latest edit, so that both are undone as one. */
export function amend(change: (workflow: Workflow) => Workflow) {
  undoHistory.getState().pause();
  useWorkflow.setState({ workflow: change(currentWorkflow()) });
  undoHistory.getState().resume();
}

/** Every state that Undo and Redo can reach, oldest first. */
function timeline(): State[] {
  const { pastStates, futureStates } = undoHistory.getState();
  return [...pastStates, useWorkflow.getState(), ...futureStates.toReversed()] as State[];
}

/** The workflow before and after an edit, unless Undo and Redo can no longer reach it. */
export function aroundStep(step: number): { before: Workflow; after: Workflow } | undefined {
  const states = timeline();
  const at = states.findIndex((state) => state.step === step);
  const [before, after] = [states[at - 1], states[at]];
  return before && after && { before: before.workflow, after: after.workflow };
}

/** Adds to an earlier edit, in every state since, so that Undo and Redo never show it half made. */
export function amendStep(step: number, change: (workflow: Workflow) => Workflow) {
  const states = timeline();
  const at = states.findIndex((state) => state.step === step);
  if (at < 0) return;
  const amended = states.map((state, index) =>
    index < at ? state : { ...state, workflow: change(state.workflow) },
  );
  let now = undoHistory.getState().pastStates.length;
  // An edit that has been taken back leaves nothing to undo.
  if (sameJson(amended[at]?.workflow, amended[at - 1]?.workflow)) {
    amended.splice(at, 1);
    if (now >= at) now--;
  }
  undoHistory.getState().pause();
  useWorkflow.setState(amended[now] ?? {});
  undoHistory.getState().resume();
  undoHistory.setState({ pastStates: amended.slice(0, now), futureStates: amended.slice(now + 1).reverse() });
}

/** Applies an edit. Edits in quick succession with the same `burstKey` are undone as one. */
export function edit(change: (workflow: Workflow) => Workflow, burstKey?: string) {
  const workflow = change(currentWorkflow());
  if (sameJson(workflow, currentWorkflow())) return;

  const now = Date.now();
  const continues = burst !== undefined && burst.key === burstKey && now - burst.at < BURST_GAP_MS;
  burst = burstKey === undefined ? undefined : { key: burstKey, at: now };
  if (continues) undoHistory.getState().pause();
  useWorkflow.setState({ workflow, step: ++lastStep });
  if (continues) undoHistory.getState().resume();
}

export function undo() {
  burst = undefined;
  undoHistory.getState().undo();
}

export function redo() {
  burst = undefined;
  undoHistory.getState().redo();
}

/** Starts on a workflow, with nothing to undo. */
export function startWith(workflow: Workflow) {
  burst = undefined;
  useWorkflow.setState({ workflow });
  undoHistory.getState().clear();
}
