import { toast } from "sonner";
import { ApiError, api, bodyOf, messageOf } from "../api/client";
import { filesQuery, queryClient, refreshData } from "../api/queries";
import { freeName } from "../graph/names";
import { formatBytes } from "../ui/format";
import type { Cure } from "./ClashDialog";
import { askAboutFiles, askAboutFolder } from "./clashes";
import { Folder } from "./folders";
import { tell } from "./uploadNotes";

/** Below this an upload is over before a message about it could be read. */
const SLOW_UPLOAD_BYTES = 5_000_000;
const UPLOAD_FOLDER = "data";

/** A file or folder, now in the workspace. */
export interface Stored {
  path: string;
  wasReplaced: boolean;
}

/** With no cure, it fails if a different file has the name. */
async function send(file: File, cure?: Cure, folder?: string): Promise<string> {
  // To fetch, a file that cannot be read looks like a server that is down.
  await file.slice(0, 1).arrayBuffer();
  const result = await api.POST("/api/files", {
    params: { query: { name: file.name, folder, replace: cure === "replace", keep_name: !cure } },
    headers: { "Content-Type": "application/octet-stream" },
    // OpenAPI has no type for a File; the serializer below sends its bytes as they are.
    body: file as never,
    bodySerializer: () => file,
  });
  return bodyOf(result).path;
}

function stored({ name }: File, path: string, cure: Cure | undefined): Stored {
  const wasReplaced = cure === "replace";
  if (wasReplaced) tell({ level: "info", title: `Replaced ${path}.` });
  else if (!path.endsWith(`/${name}`))
    tell({ level: "info", title: `${name} is in the workspace as ${path}.` });
  return { path, wasReplaced };
}

function reasonOf(error: unknown): string {
  return error instanceof DOMException ? "The browser cannot read it." : messageOf(error);
}

function failed({ name }: File, description: string): undefined {
  tell({ level: "error", title: `Could not add ${name}`, description });
}

async function storeFile(file: File, cure?: Cure): Promise<Stored | "clash" | undefined> {
  const pending =
    file.size > SLOW_UPLOAD_BYTES && toast.loading(`Copying ${file.name} (${formatBytes(file.size)})…`);
  try {
    return stored(file, await send(file, cure), cure);
  } catch (error) {
    return error instanceof ApiError && error.status === 409 ? "clash" : failed(file, reasonOf(error));
  } finally {
    if (pending) toast.dismiss(pending);
  }
}

/** The data files in each folder that was uploaded before, by its name. Some disks ignore letter case, so this does. */
async function foldersThere(): Promise<Map<string, string[]>> {
  const folders = new Map<string, string[]>();
  for (const { path } of await queryClient.fetchQuery(filesQuery)) {
    const [top, name = "", ...below] = path.split("/");
    if (top !== UPLOAD_FOLDER || below.length === 0) continue;
    const files = folders.get(name.toLowerCase()) ?? [];
    files.push(below.join("/"));
    folders.set(name.toLowerCase(), files);
  }
  return folders;
}

/** A folder that came only in part gets no Source, which would lack rows. */
async function storeFolder(folder: Folder): Promise<Stored | undefined> {
  let pending: string | number | undefined;
  let doing = "";
  try {
    const members = await folder.members();
    if (members.length === 0) return failed(folder, "It has no files.");
    const [there, folded] = [await foldersThere(), folder.name.toLowerCase()];
    const free = folder.name + freeName(folded, there.keys()).slice(folded.length);
    const coming = new Set(members.map(({ file, within }) => [...within, file.name].join("/")));
    const others = there.get(folded)?.filter((path) => !coming.has(path));
    const cure = others && (await askAboutFolder(folder.name, free, others));
    if (others && !cure) return undefined;

    const [name, replace] = cure === "replace" ? [folder.name, cure] : [free, undefined];
    let path = "";
    for (const [index, { file, within }] of members.entries()) {
      doing = `It stopped at ${file.name}, after ${index} of its ${members.length} files. `;
      pending = toast.loading(`Copying ${folder.name}: file ${index + 1} of ${members.length}…`, {
        id: pending,
      });
      path = await send(file, replace, [name, ...within].join("/"));
    }
    return stored(folder, path.split("/", 2).join("/"), cure);
  } catch (error) {
    return failed(folder, doing + reasonOf(error));
  } finally {
    if (pending !== undefined) toast.dismiss(pending);
  }
}

/** Copies files and folders into the workspace, asking about names that are taken. One that fails is reported and left out. */
export async function storeFiles(files: File[]): Promise<Stored[]> {
  const outcomes = new Map<File, Stored | "clash" | undefined>();
  for (const file of files)
    outcomes.set(file, await (file instanceof Folder ? storeFolder(file) : storeFile(file)));
  const clashing = files.filter((file) => outcomes.get(file) === "clash");
  const cure = clashing.length > 0 && (await askAboutFiles(clashing.map(({ name }) => name)));
  if (cure) for (const file of clashing) outcomes.set(file, await storeFile(file, cure));

  void queryClient.invalidateQueries({ queryKey: ["files"] });
  // A Source may read what was replaced, or a folder that has gained a file.
  refreshData();
  return [...outcomes.values()].filter((outcome) => typeof outcome === "object");
}

export async function uploadFiles(files: File[]): Promise<string[]> {
  return (await storeFiles(files)).map(({ path }) => path);
}

export function downloadUrl(path: string): string {
  return `/api/files/content?${new URLSearchParams({ path })}`;
}
