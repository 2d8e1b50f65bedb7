import { create } from "zustand";
import type { Recipe } from "../api/queries";
import type { Workflow } from "../api/types";
import { withoutAppearance } from "../graph/edits";
import { currentWorkflow, isMidBurst, useWorkflow } from "../graph/store";

const TYPING_PAUSE_MS = 250;

export function recipeOf(source: Workflow): Recipe {
  const workflow = withoutAppearance(source);
  return { workflow, key: JSON.stringify(workflow) };
}

const first = recipeOf(currentWorkflow());

/** `latest` follows every edit. `settled` waits for a pause in typing, and is what data is read for. */
export const useRecipe = create(() => ({ latest: first, settled: first }));

let settling: ReturnType<typeof setTimeout> | undefined;

useWorkflow.subscribe(({ workflow }) => {
  const latest = recipeOf(workflow);
  if (latest.key === useRecipe.getState().latest.key) return;
  clearTimeout(settling);
  if (isMidBurst()) {
    useRecipe.setState({ latest });
    settling = setTimeout(() => useRecipe.setState({ settled: latest }), TYPING_PAUSE_MS);
  } else {
    useRecipe.setState({ latest, settled: latest });
  }
});
