/** The files of a drop. Those inside folders are named by their paths, as `nhood/io` expects. */
export async function droppedFiles({ items, files }: DataTransfer): Promise<File[]> {
  // The browser empties `items` as soon as the event's handler yields.
  const entries = Array.from(items, (item) => item.webkitGetAsEntry()).filter((entry) => !!entry);
  if (!entries.some((entry) => entry.isDirectory)) return [...files];
  const found = (await Promise.all(entries.map(filesUnder))).flat();
  if (found.length === 0) throw new Error("The folder is empty.");
  return found;
}

async function filesUnder(entry: FileSystemEntry): Promise<File[]> {
  if (entry.isFile) {
    const file = await new Promise<File>((...settle) =>
      (entry as FileSystemFileEntry).file(...settle),
    );
    return [new File([file], entry.fullPath.slice(1))];
  }
  const reader = (entry as FileSystemDirectoryEntry).createReader();
  const children: FileSystemEntry[] = [];
  for (;;) {
    const page = await new Promise<FileSystemEntry[]>((...settle) => reader.readEntries(...settle));
    if (page.length === 0) return (await Promise.all(children.map(filesUnder))).flat();
    children.push(...page);
  }
}
