import { toast } from "sonner";
import { create } from "zustand";
import { api, bodyOf } from "../api/client";
import type { Followed, Namesake, Workflow, WorkflowNode } from "../api/types";
import { whilePending } from "../editor/pending";
import { merged } from "../graph/merge";
import { sameJson } from "../graph/records";
import { amendStep, aroundStep, currentWorkflow, edit, useWorkflow } from "../graph/store";
import { messageOf } from "../notices/messageOf";
import { plural } from "../ui/format";

/** To go on, to cancel, or first to rename the same column in a node's other inputs. */
export type Answer = "go on" | "cancel" | ((workflow: Workflow, namesakes: Namesake[]) => Workflow);

/** A rename that would change more than names, while the user decides. */
export const useRenameQuestion = create<{ question?: Followed & { answer: (answer: Answer) => void } }>(
  () => ({}),
);

async function ask(followed: Followed): Promise<Answer> {
  const answer = await new Promise<Answer>((resolve) =>
    useRenameQuestion.setState({ question: { ...followed, answer: resolve } }),
  );
  useRenameQuestion.setState({ question: undefined });
  return answer;
}

/** An edit that leaves its node with an error cannot be followed. The edit that mends it is followed from before both. */
let unfinished: { before: Workflow; after: Workflow } | undefined;

/** Says whether the edit stands. */
async function follow(step: number, asks: boolean): Promise<boolean> {
  const around = aroundStep(step);
  if (!around) return true;
  const before = unfinished && sameJson(unfinished.after, around.before) ? unfinished.before : around.before;
  let [after, shown] = [around.after, around.after];
  function show(workflow: Workflow) {
    const base = shown;
    amendStep(step, (state) => merged(base, workflow, state));
    shown = merged(base, workflow, base);
  }
  const takeBack = () => {
    amendStep(step, (state) =>
      sameJson(state, shown) ? around.before : merged(shown, around.before, state),
    );
    return false;
  };

  try {
    for (let answer: Answer | undefined; ; ) {
      const followed = bodyOf(await api.POST("/api/follow-rename", { body: { before, after } }));
      const error = followed.effects.find(({ level }) => level === "error");
      if (error && asks) throw new Error(error.message);
      if (error) {
        unfinished = { before, after };
        return true;
      }
      show(followed.workflow);
      const hasNamesakes = followed.namesakes.length > 0;
      if (!asks || (!hasNamesakes && followed.effects.length === 0)) break;
      // Agreeing to rename it in every input covers each node that lines its inputs up.
      if (!hasNamesakes || typeof answer !== "function") answer = await ask(followed);
      if (answer === "cancel") return takeBack();
      if (answer === "go on") break;
      const wider = answer(after, followed.namesakes);
      if (sameJson(wider, after)) throw new Error("The other inputs could not be renamed.");
      after = wider;
    }
  } catch (error) {
    toast.error(asks ? "Not renamed" : "Not changed", { description: messageOf(error) });
    return takeBack();
  }
  const settingsOf = (node?: WorkflowNode) => [node?.config ?? {}, node?.types ?? {}];
  const updated = after.nodes.filter(
    (node) => !sameJson(settingsOf(node), settingsOf(shown.nodes.find(({ id }) => id === node.id))),
  );
  if (updated.length > 0)
    toast.success(`Updated the name in ${plural(updated.length, "node")}.`, { id: "renamed" });
  return true;
}

let latest: Promise<unknown> = Promise.resolve();

/** The undo steps of the renames that the later nodes have yet to follow, oldest first. */
export const useUnfollowed = create<{ steps: number[] }>(() => ({ steps: [] }));

/** The latest workflow that holds no half of a rename, and so is safe to come back to after a reload. */
export function wholeWorkflow(): Workflow {
  const [first] = useUnfollowed.getState().steps;
  return (first !== undefined && aroundStep(first)?.before) || currentWorkflow();
}

/**
 * Makes an edit that may rename columns or a parameter, and has the later nodes follow in the same undo step.
 * If that would change any value, the user is asked first. `asks: false` is for an edit that is meant to.
 */
export function renaming(makeEdit: () => void, { asks = true } = {}) {
  const earlier = useWorkflow.getState().step;
  makeEdit();
  const { step } = useWorkflow.getState();
  if (step === earlier) return;
  useUnfollowed.setState(({ steps }) => ({ steps: [...steps, step] }));
  const done = () => useUnfollowed.setState(({ steps }) => ({ steps: steps.slice(1) }));
  latest = whilePending(latest.then(() => follow(step, asks)).finally(done));
}

/** Points every mention of a column that has gone at another. */
export function remapColumn([from, to]: [from: string, to: string]) {
  const remap = async () => {
    const workflow = currentWorkflow();
    const remapped = bodyOf(await api.POST("/api/follow-column", { body: { workflow, from, to } }));
    edit((current) => merged(workflow, remapped, current));
  };
  latest = whilePending(
    latest.then(remap).catch((error) => void toast.error("Not replaced", { description: messageOf(error) })),
  );
}
