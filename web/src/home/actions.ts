import { toast } from "sonner";
import { api, bodyOf } from "../api/client";
import { queryClient, workflowsQuery, workspaceQuery } from "../api/queries";
import type { Workflow } from "../api/types";
import { readWorkflow, writeWorkflow } from "../api/workflows";
import { workflowUrl } from "../app/routes";
import { followMove } from "../drafts/moves";
import { download } from "../files/download";
import { downloadUrl } from "../files/upload";
import { freeName } from "../graph/names";
import { messageOf } from "../notices/messageOf";
import { singleClick } from "../ui/clicks";

const named = (name: string) => ({ params: { path: { name } } });

async function attempt(failure: string, action: () => Promise<unknown>) {
  try {
    await action();
  } catch (error) {
    toast.error(failure, { description: messageOf(error) });
  }
  await queryClient.invalidateQueries();
}

/** Saves a workflow under a name that no other has. */
async function saveNew(wanted: string, workflow: Workflow) {
  const taken = (await queryClient.fetchQuery(workflowsQuery)).map(({ name }) => name);
  await writeWorkflow(freeName(wanted, taken, "-"), { workflow, etag: undefined });
}

export function renameWorkflow(folder: string, name: string, to: string) {
  return attempt("Not renamed", async () => {
    bodyOf(await api.POST("/api/workflows/{name}/rename", { ...named(name), body: { name: to } }));
    followMove(folder, { name }, { name: to });
  });
}

export function duplicateWorkflow(name: string) {
  return attempt("Not duplicated", async () => {
    const workflow = (await readWorkflow(name))?.workflow;
    if (workflow)
      await saveNew(`${name}-copy`, { ...workflow, name: workflow.name && `${workflow.name} (copy)` });
  });
}

export function importWorkflow(fileName: string, workflow: Workflow) {
  return attempt(`Could not import ${fileName}`, () => saveNew(fileName.replace(/\.json$/i, ""), workflow));
}

export function exportWorkflow(name: string) {
  download(downloadUrl(`${name}.json`));
}

export function restoreWorkflow({ id, name }: { id: string; name: string }) {
  return attempt("Not restored", async () => {
    const { folder } = await queryClient.ensureQueryData(workspaceQuery);
    const restored = bodyOf(await api.POST("/api/bin/{id}/restore", { params: { path: { id } } }));
    followMove(folder, { name, bin: id }, { name: restored.name });
  });
}

export function deleteWorkflow(name: string) {
  return attempt("Not deleted", async () => {
    const { folder } = await queryClient.ensureQueryData(workspaceQuery);
    const { id } = bodyOf(await api.DELETE("/api/workflows/{name}", named(name)));
    followMove(folder, { name }, { name, bin: id });
    const onClick = singleClick(() => restoreWorkflow({ id, name }));
    toast(`${name}.json is in the bin.`, { action: { label: "Undo", onClick } });
  });
}

/** A copy is asked for only once, however often the button is pressed while the editor is on its way. */
let isOpeningExample = false;

export async function openExample(name: string) {
  if (isOpeningExample) return;
  isOpeningExample = true;
  await attempt("Could not copy the example", async () => {
    try {
      location.assign(workflowUrl(bodyOf(await api.POST("/api/examples/{name}", named(name))).name));
    } catch (error) {
      isOpeningExample = false;
      throw error;
    }
  });
}
