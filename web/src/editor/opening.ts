import { toast } from "sonner";
import { ApiError } from "../api/client";
import { catalogueQuery, queryClient, workflowsQuery } from "../api/queries";
import { readWorkflow, type StoredWorkflow } from "../api/workflows";
import type { EditorRoute } from "../app/routes";
import { DraftKeeper, unusedName } from "../drafts/keeper";
import { isInUse, showPresence } from "../drafts/presence";
import { type Draft, disown, isBlank, isOwn, readDraft, readDrafts, removeDraft } from "../drafts/storage";
import { EMPTY_WORKFLOW } from "../graph/edits";
import { layOut } from "../graph/layout";
import { sameJson } from "../graph/records";
import { portsFrom } from "./analysis";
import { discardEdits, placeNodes, showVersion, startDocument, useDocument } from "./document";

async function openNew(folder: string, wanted: string) {
  const files = (await queryClient.fetchQuery(workflowsQuery)).map(({ name }) => name);
  const freeIfCrashed = async (draft: Draft) => (await isInUse(draft)) || removeDraft(folder, draft.id);
  await Promise.all(readDrafts(folder).filter(isBlank).map(freeIfCrashed));

  const name = unusedName(folder, wanted, files);
  startDocument(name, undefined);
  const keeper = new DraftKeeper(folder, name);
  keeper.start();
  keeper.yieldNameOnClash(wanted, files);
}

/**
 * The draft to carry on with: the one that the address asks for, or else this tab's own. Those of other tabs are
 * only offered. One that belongs to no tab goes to the first that comes.
 */
async function draftFor(folder: string, route: EditorRoute, hasFile: boolean): Promise<Draft | undefined> {
  const drafts = readDrafts(folder).filter(({ address, bin }) => address === route.name && !bin);
  const unowned = drafts.filter(({ edited, etag }) => !edited && (hasFile || etag === undefined));
  const asked = drafts.filter(({ id }) => id === route.draft);
  for (const draft of [...asked, ...drafts.filter(isOwn), ...unowned])
    if (!(await isInUse(draft))) return draft;
  return undefined;
}

/** A file that cannot be read gives its fault, which must not keep a draft from being opened. */
async function fileOrFault(name: string): Promise<{ file?: StoredWorkflow; fault?: ApiError }> {
  try {
    return { file: await readWorkflow(name) };
  } catch (fault) {
    if (fault instanceof ApiError && fault.status < 500) return { fault };
    throw fault;
  }
}

/** Fills the editor with what an address stands for. Says whether there is such a thing. */
export async function openDocument(folder: string, route: EditorRoute): Promise<boolean> {
  await showPresence();
  if (route.isNew) {
    await openNew(folder, route.name);
    return true;
  }

  const [{ file, fault }, catalogue] = await Promise.all([
    fileOrFault(route.name),
    queryClient.fetchQuery(catalogueQuery),
  ]);
  if (file) await placeNodes(file.workflow);
  const found = await draftFor(folder, route, file !== undefined);
  // Another tab may have taken it meanwhile. Nothing is awaited from here until it is this page's.
  const draft = found && readDraft(folder, found.id);
  if (route.draft !== undefined && draft?.id !== route.draft)
    toast.info("Those edits have been opened in another tab, or discarded.");
  if (!draft && !file) {
    if (fault) throw fault;
    if (route.wasNew) await openNew(folder, route.name);
    return route.wasNew;
  }

  // Only one draft of a workflow is this tab's own, so that a reload brings back what was on screen.
  for (const { id, address } of readDrafts(folder)) if (address === route.name) disown(id);
  const stored = fault ? { workflow: EMPTY_WORKFLOW, etag: draft?.etag } : file;
  // A new workflow stays new even if a file has taken its name since.
  const base = draft && draft.etag === undefined ? undefined : stored;
  startDocument(draft && !base ? draft.name : route.name, base);
  if (draft && !sameJson(draft.workflow, base?.workflow ?? EMPTY_WORKFLOW)) {
    const placed = layOut(draft.workflow, portsFrom(draft.workflow, catalogue));
    useDocument.setState(({ layout }) => ({ layout: new Map([...placed, ...layout]) }));
    // The edits keep the version that they began from, so that saving them over a newer file is a conflict.
    showVersion({ workflow: draft.workflow, etag: base && draft.etag });
    toast.info("Your unsaved edits are back.", { action: { label: "Discard them", onClick: discardEdits } });
  }
  new DraftKeeper(folder, route.name).start(draft);
  return true;
}
