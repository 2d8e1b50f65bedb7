import { toast } from "sonner";
import { create } from "zustand";
import { ApiError, messageOf } from "../api/client";
import { catalogueQuery, outlineQuery, queryClient, workflowsQuery, workspaceQuery } from "../api/queries";
import type { Point, Workflow } from "../api/types";
import { readWorkflow, writeWorkflow } from "../api/workflows";
import { showWorkflowInUrl } from "../app/routes";
import { EMPTY_WORKFLOW } from "../graph/edits";
import { layOut } from "../graph/layout";
import { freeName } from "../graph/names";
import { sameJson } from "../graph/records";
import { currentWorkflow, edit, startWith, useWorkflow } from "../graph/store";
import { portsFrom } from "./analysis";
import { type Draft, keepDraft, readDraft } from "./drafts";
import { pendingEdits } from "./pending";
import { recipeOf } from "./recipe";

export type ConflictChoice = "copy" | "load" | "overwrite" | "cancel";

/** A save that was turned down, and that waits for the user's choice. */
interface Conflict {
  /** The file changed, or a new workflow's name is taken. */
  reason: "changed" | "taken";
  settle: (choice: ConflictChoice) => void;
}

interface DocumentState {
  name: string;
  /** Undefined until the workflow has a file. */
  etag: string | undefined;
  saved: Workflow;
  /** Where nodes with no position are drawn. It stays out of the workflow, so opening is not an edit. */
  layout: Map<string, Point>;
  saving: boolean;
  isDraftKept: boolean;
  conflict: Conflict | undefined;
}

/** The file behind the workflow being edited. */
export const useDocument = create<DocumentState>(() => ({
  name: "",
  etag: undefined,
  saved: EMPTY_WORKFLOW,
  layout: new Map(),
  saving: false,
  isDraftKept: true,
  conflict: undefined,
}));

export function useHasUnsavedEdits(): boolean {
  const saved = useDocument((file) => file.saved);
  return useWorkflow(({ workflow }) => !sameJson(workflow, saved));
}

async function load(name: string): Promise<Workflow> {
  const [stored, catalogue] = await Promise.all([readWorkflow(name), queryClient.fetchQuery(catalogueQuery)]);
  const workflow = stored?.workflow ?? EMPTY_WORKFLOW;
  const outline = await queryClient.fetchQuery(outlineQuery(recipeOf(workflow)));
  const placed = layOut(workflow, portsFrom(workflow, catalogue, outline));
  const layout = new Map([...useDocument.getState().layout, ...placed]);
  useDocument.setState({ name, etag: stored?.etag, saved: workflow, layout });
  return workflow;
}

export async function openDocument(name: string) {
  const [saved, { folder }] = await Promise.all([load(name), queryClient.fetchQuery(workspaceQuery)]);
  startWith(saved);
  showWorkflowInUrl(name);
  const draft = readDraft(folder, name);
  if (draft && !sameJson(draft.workflow, saved)) restore(draft);

  // A new workflow is found again by its address, whatever it has been named since.
  let address = name;
  const keep = () => {
    const [file, workflow] = [useDocument.getState(), currentWorkflow()];
    if (file.etag !== undefined && file.name !== address) {
      keepDraft(folder, address, undefined);
      address = file.name;
    }
    const unsaved = sameJson(workflow, file.saved)
      ? undefined
      : { workflow, name: file.name, etag: file.etag };
    const isDraftKept = keepDraft(folder, address, unsaved);
    if (isDraftKept !== file.isDraftKept) useDocument.setState({ isDraftKept });
  };
  useWorkflow.subscribe(keep);
  useDocument.subscribe(keep);
}

/** The edits keep the version that they began from, so that saving them over a newer file is seen as a conflict. */
function restore(draft: Draft) {
  const { etag } = useDocument.getState();
  useDocument.setState(etag === undefined ? { name: draft.name } : { etag: draft.etag ?? '"none"' });
  edit(() => draft.workflow);
  const onClick = () => loadFromFile(useDocument.getState().name);
  toast.info("Your unsaved edits are back.", { action: { label: "Discard them", onClick } });
}

async function write(name: string, etag: string | undefined): Promise<string> {
  await pendingEdits();
  const workflow = currentWorkflow();
  useDocument.setState({ name, etag: await writeWorkflow(name, { workflow, etag }), saved: workflow });
  showWorkflowInUrl(name);
  return name;
}

async function writeCopy(name: string): Promise<string> {
  const taken = (await queryClient.fetchQuery(workflowsQuery)).map((workflow) => workflow.name);
  const copy = await write(freeName(`${name}-copy`, taken, "-"), undefined);
  toast.success(`Your version is now ${copy}.json`);
  return copy;
}

/** Loading is an edit like any other, so Undo brings back the version that it replaced. */
async function loadFromFile(name: string): Promise<undefined> {
  try {
    const workflow = await load(name);
    edit(() => workflow);
  } catch (error) {
    toast.error("Not loaded", { description: messageOf(error) });
  }
}

const CONFLICTS: Record<number, Conflict["reason"]> = { 412: "changed", 428: "taken" };

const REMEDIES: Record<ConflictChoice, (name: string) => Promise<string | undefined>> = {
  copy: writeCopy,
  load: loadFromFile,
  overwrite: async (name) => write(name, (await readWorkflow(name))?.etag),
  cancel: async () => undefined,
};

async function attempt(name: string, action: () => Promise<string | undefined>): Promise<string | undefined> {
  useDocument.setState({ saving: true, conflict: undefined });
  try {
    return await action();
  } catch (error) {
    const reason = error instanceof ApiError ? CONFLICTS[error.status] : undefined;
    if (!reason) {
      toast.error("Not saved", { description: messageOf(error) });
      return undefined;
    }
    const choice = await new Promise<ConflictChoice>((settle) =>
      useDocument.setState({ saving: false, conflict: { reason, settle } }),
    );
    return await attempt(name, () => REMEDIES[choice](name));
  } finally {
    useDocument.setState({ saving: false });
  }
}

let underWay: Promise<string | undefined> | undefined;

/**
 * Gives the name of the file that holds what is on screen, once any conflict has been settled.
 * Gives undefined if no file does: the save failed or was cancelled, or the user loaded the other version.
 */
export async function save(): Promise<string | undefined> {
  // A save that is under way may have missed the latest edit.
  if (underWay) return (await underWay) && save();
  const { name, etag } = useDocument.getState();
  const target = etag === undefined ? name.trim().replace(/\.json$/, "") || "untitled" : name;
  underWay = attempt(target, () => write(target, etag)).finally(() => {
    underWay = undefined;
  });
  return underWay;
}
