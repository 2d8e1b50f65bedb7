import { toast } from "sonner";
import { ApiError, api, bodyOf } from "../api/client";
import { filesQuery, queryClient, refreshData } from "../api/queries";
import { messageOf } from "../notices/messageOf";
import { formatBytes } from "../ui/format";
import type { Cure } from "./ClashDialog";
import { askAboutFiles, askAboutFolder } from "./clashes";
import { Folder, type Member } from "./folders";
import { tell } from "./uploadNotes";

/** Below this an upload is over before a message about it could be read. */
const SLOW_UPLOAD_BYTES = 5_000_000;
const UPLOAD_FOLDER = "data";

/** A file or folder, now in the workspace. */
export interface Stored {
  path: string;
  wasReplaced: boolean;
}

/** To fetch, a file that cannot be read looks like a server that is down. */
const requireReadable = (file: File) => file.slice(0, 1).arrayBuffer();

/** With no cure, it fails if a different file has the name. */
async function sendFile(file: File, cure?: Cure): Promise<string> {
  await requireReadable(file);
  const result = await api.POST("/api/files", {
    params: { query: { name: file.name, replace: cure === "replace", keep_name: !cure } },
    headers: { "Content-Type": "application/octet-stream" },
    // OpenAPI has no type for a File; the serializer below sends its bytes as they are.
    body: file as never,
    bodySerializer: () => file,
  });
  return bodyOf(result).path;
}

/** The server stores all of it or none. */
async function sendFolder(name: string, members: Member[], cure: Cure): Promise<string> {
  const form = new FormData();
  for (const { file, path } of members) {
    await requireReadable(file);
    form.append("file", file, path);
  }
  const params = { query: { name, replace: cure === "replace" } };
  return bodyOf(await api.POST("/api/folders", { params, body: form as never })).path;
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

async function whileCopying(name: string, size: number, copying: Promise<string>): Promise<string> {
  const pending = size > SLOW_UPLOAD_BYTES && toast.loading(`Copying ${name} (${formatBytes(size)})…`);
  return copying.finally(() => pending && toast.dismiss(pending));
}

async function storeFile(file: File, cure?: Cure): Promise<Stored | "clash" | undefined> {
  try {
    return stored(file, await whileCopying(file.name, file.size, sendFile(file, cure)), cure);
  } catch (error) {
    return error instanceof ApiError && error.status === 409 ? "clash" : failed(file, reasonOf(error));
  }
}

/** The data files in a folder that was uploaded before, by their paths within it. */
async function filesThere(name: string): Promise<string[]> {
  const start = `${UPLOAD_FOLDER}/${name}/`;
  const files = await queryClient.fetchQuery(filesQuery);
  return files.flatMap(({ path }) => (path.startsWith(start) ? path.slice(start.length) : []));
}

async function storeFolder(folder: Folder): Promise<Stored | undefined> {
  try {
    const members = await folder.members();
    if (members.length === 0) return failed(folder, "It has no files.");
    const [there, coming] = [await filesThere(folder.name), new Set(members.map(({ path }) => path))];
    const others = there.filter((path) => !coming.has(path));
    const cure = there.length > 0 ? await askAboutFolder(folder.name, others) : "keep both";
    if (!cure) return undefined;
    const size = members.reduce((sum, { file }) => sum + file.size, 0);
    return stored(
      folder,
      await whileCopying(folder.name, size, sendFolder(folder.name, members, cure)),
      cure,
    );
  } catch (error) {
    return failed(folder, reasonOf(error));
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
