const pending = new Set<Promise<unknown>>();
const uncommitted = new Set<() => void>();

/** Marks an edit that the user has asked for, but that needs an answer from the server first. */
export function whilePending<Result>(work: Promise<Result>): Promise<Result> {
  const settled = work.catch(() => {}).finally(() => pending.delete(settled));
  pending.add(settled);
  return work;
}

/** Marks something typed that is not in the workflow until `commit`. Gives the way to take the mark off. */
export function whileUncommitted(commit: () => void): () => void {
  uncommitted.add(commit);
  return () => uncommitted.delete(commit);
}

/** Saving and running wait for this, so that they take in every edit made before them. */
export async function pendingEdits() {
  for (const commit of uncommitted) commit();
  while (pending.size > 0) await Promise.all(pending);
}
