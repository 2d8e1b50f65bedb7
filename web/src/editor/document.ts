import { toast } from "sonner";
import { create } from "zustand";
import { ApiError } from "../api/client";
import { catalogueQuery, outlineQuery, queryClient, workflowsQuery } from "../api/queries";
import type { Point, Workflow } from "../api/types";
import { readWorkflow, type StoredWorkflow, writeWorkflow } from "../api/workflows";
import { NEW_NAME } from "../app/routes";
import { EMPTY_WORKFLOW } from "../graph/edits";
import { layOut } from "../graph/layout";
import { freeName } from "../graph/names";
import { sameJson } from "../graph/records";
import { currentWorkflow, edit, startWith, useWorkflow } from "../graph/store";
import { messageOf } from "../notices/messageOf";
import { portsFrom } from "./analysis";
import { pendingEdits } from "./pending";
import { recipeOf } from "./recipe";

export type ConflictChoice = "copy" | "load" | "overwrite" | "recreate" | "cancel";

/** A save that was turned down, and that waits for the user's choice. */
export interface Conflict {
  name: string;
  /** The file has changed or is no longer there, or a new workflow's name is taken. */
  reason: "changed" | "gone" | "taken";
  settle: (choice: ConflictChoice) => void;
}

interface DocumentState {
  name: string;
  /** Of the version of the file that what is on screen began from. Undefined until the workflow has a file. */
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

/**
 * The version of the file that each step of the undo history began from. An edit shares the base of the step before
 * it, and a save moves that base on. Another version starts another, so undoing a load goes back to the stale one.
 */
const bases = new Map<number, { etag: string | undefined }>();

const currentBase = () => bases.get(useWorkflow.getState().step);

function showBase() {
  const etag = currentBase()?.etag;
  if (etag !== useDocument.getState().etag) useDocument.setState({ etag });
}

function startBase(etag: string | undefined) {
  const base = currentBase();
  if (!base || base.etag !== etag) bases.set(useWorkflow.getState().step, { etag });
  showBase();
}

useWorkflow.subscribe(({ step }, before) => {
  const inherited = bases.get(before.step);
  if (inherited && !bases.has(step)) bases.set(step, inherited);
  showBase();
});

/** Starts on a file, or on a new workflow, with nothing to undo. */
export function startDocument(name: string, file: StoredWorkflow | undefined) {
  const saved = file?.workflow ?? EMPTY_WORKFLOW;
  useDocument.setState({ name, saved });
  startWith(saved);
  startBase(file?.etag);
}

/** Shows another version. This is an edit like any other, so Undo brings back the one that it replaced. */
export function showVersion({ workflow, etag }: StoredWorkflow) {
  edit(() => workflow);
  startBase(etag);
}

export async function placeNodes(workflow: Workflow) {
  const [catalogue, outline] = await Promise.all([
    queryClient.fetchQuery(catalogueQuery),
    queryClient.fetchQuery(outlineQuery(recipeOf(workflow))),
  ]);
  const placed = layOut(workflow, portsFrom(workflow, catalogue, outline));
  useDocument.setState(({ layout }) => ({ layout: new Map([...layout, ...placed]) }));
}

async function loadFromFile(name: string): Promise<undefined> {
  try {
    const file = await readWorkflow(name);
    if (!file) return void toast.error("Not loaded", { description: `${name}.json is no longer there.` });
    await placeNodes(file.workflow);
    useDocument.setState({ name, saved: file.workflow });
    showVersion(file);
  } catch (error) {
    toast.error("Not loaded", { description: messageOf(error) });
  }
}

export async function discardEdits() {
  const { name, etag } = useDocument.getState();
  if (etag === undefined) edit(() => EMPTY_WORKFLOW);
  else await loadFromFile(name);
}

async function write(name: string, replacing: string | undefined): Promise<string> {
  const [workflow, base] = [currentWorkflow(), currentBase()];
  const etag = await writeWorkflow(name, { workflow, etag: replacing });
  if (base) base.etag = etag;
  useDocument.setState({ name, saved: workflow, etag: currentBase()?.etag });
  return name;
}

async function writeCopy(name: string): Promise<string> {
  const taken = (await queryClient.fetchQuery(workflowsQuery)).map((workflow) => workflow.name);
  const copy = await write(freeName(`${name}-copy`, taken, "-"), undefined);
  toast.success(`Your version is now ${copy}.json`);
  return copy;
}

/** The workflow's own file is replaced even if it is damaged. Another must read as a workflow, since it may be data. */
async function overwrite(name: string, reason: Conflict["reason"]): Promise<string> {
  return write(name, reason === "changed" ? "*" : (await readWorkflow(name))?.etag);
}

type Remedy = (name: string, reason: Conflict["reason"]) => Promise<string | undefined>;

const REMEDIES: Record<ConflictChoice, Remedy> = {
  copy: writeCopy,
  load: loadFromFile,
  overwrite,
  recreate: (name) => write(name, undefined),
  cancel: async () => undefined,
};

async function reasonFor(name: string, error: unknown): Promise<Conflict["reason"] | undefined> {
  const status = error instanceof ApiError ? error.status : undefined;
  if (status === 428) return "taken";
  if (status !== 412) return undefined;
  // A file that cannot be read is still there.
  return (await readWorkflow(name).catch(() => true)) ? "changed" : "gone";
}

async function attempt(name: string, action: () => Promise<string | undefined>): Promise<string | undefined> {
  useDocument.setState({ saving: true, conflict: undefined });
  try {
    await pendingEdits();
    return await action();
  } catch (error) {
    const reason = await reasonFor(name, error);
    if (!reason) {
      toast.error("Not saved", { description: messageOf(error) });
      return undefined;
    }
    const choice = await new Promise<ConflictChoice>((settle) =>
      useDocument.setState({ saving: false, conflict: { name, reason, settle } }),
    );
    return await attempt(name, () => REMEDIES[choice](name, reason));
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
  const target = etag === undefined ? name.trim().replace(/\.json$/, "") || NEW_NAME : name;
  underWay = attempt(target, () => write(target, useDocument.getState().etag)).finally(() => {
    underWay = undefined;
  });
  return underWay;
}
