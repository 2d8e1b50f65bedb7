/** A file of a folder, with its path from there. */
export interface Member {
  file: File;
  path: string;
}

/** A browser lists a dropped folder among the files, but as one that cannot be read. This stands in for it. */
export class Folder extends File {
  readonly #entry: FileSystemDirectoryEntry;

  constructor(entry: FileSystemDirectoryEntry) {
    super([], entry.name);
    this.#entry = entry;
  }

  members(): Promise<Member[]> {
    return membersOf(this.#entry, "");
  }
}

const isFolder = (entry: FileSystemEntry | null): entry is FileSystemDirectoryEntry =>
  entry?.isDirectory === true;

/** It must be called during the drop. */
export function droppedFiles({ items }: DataTransfer): File[] {
  return [...items].flatMap((item) => {
    const entry = item.webkitGetAsEntry();
    return isFolder(entry) ? new Folder(entry) : (item.getAsFile() ?? []);
  });
}

async function entriesOf(folder: FileSystemDirectoryEntry): Promise<FileSystemEntry[]> {
  const [reader, entries] = [folder.createReader(), [] as FileSystemEntry[]];
  // Each call gives only some of them.
  for (;;) {
    const more = await new Promise<FileSystemEntry[]>((resolve, reject) =>
      reader.readEntries(resolve, reject),
    );
    if (more.length === 0) return entries;
    entries.push(...more);
  }
}

/** Hidden files are left behind, as the server takes none. */
async function membersOf(folder: FileSystemDirectoryEntry, within: string): Promise<Member[]> {
  const visible = (await entriesOf(folder)).filter(({ name }) => !name.startsWith("."));
  const found = visible.map(async (entry) => {
    if (isFolder(entry)) return membersOf(entry, `${within}${entry.name}/`);
    const file = await new Promise<File>((resolve, reject) =>
      (entry as FileSystemFileEntry).file(resolve, reject),
    );
    return [{ file, path: within + entry.name }];
  });
  return (await Promise.all(found)).flat();
}
