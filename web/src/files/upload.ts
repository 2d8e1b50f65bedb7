import { toast } from "sonner";
import { api, bodyOf, messageOf } from "../api/client";
import { queryClient } from "../api/queries";
import { formatBytes } from "../ui/format";

/** Below this an upload is over before a message about it could be read. */
const SLOW_UPLOAD_BYTES = 5_000_000;

async function upload(file: File): Promise<string> {
  const result = await api.POST("/api/files", {
    params: { query: { name: file.name } },
    headers: { "Content-Type": "application/octet-stream" },
    // OpenAPI has no type for a File; the serializer below sends its bytes as they are.
    body: file as never,
    bodySerializer: () => file,
  });
  return bodyOf(result).path;
}

/** Copies files into the workspace and gives their paths. One that fails is reported and left out. */
export async function uploadFiles(files: File[]): Promise<string[]> {
  const paths: string[] = [];
  for (const file of files) {
    const pending =
      file.size > SLOW_UPLOAD_BYTES
        ? toast.loading(`Copying ${file.name} (${formatBytes(file.size)})…`)
        : null;
    try {
      const path = await upload(file);
      if (!path.endsWith(`/${file.name}`)) toast.info(`${file.name} is in the workspace as ${path}.`);
      paths.push(path);
    } catch (error) {
      toast.error(`Could not add ${file.name}`, { description: messageOf(error) });
    }
    if (pending !== null) toast.dismiss(pending);
  }
  void queryClient.invalidateQueries({ queryKey: ["files"] });
  return paths;
}

export function downloadUrl(path: string): string {
  return `/api/files/content?${new URLSearchParams({ path })}`;
}
