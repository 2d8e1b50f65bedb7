const pending = new Set<Promise<boolean>>();
const uncommitted = new Set<() => void>();

/**
 * Marks an edit that the user has asked for, but that needs an answer from the server first.
 * A result of `false` says that it was taken back.
 */
export function whilePending<Result>(work: Promise<Result>): Promise<Result> {
  const settled = work
    .then(
      (result) => result !== false,
      () => true,
    )
    .finally(() => pending.delete(settled));
  pending.add(settled);
  return work;
}

/** Marks something typed that is not in the workflow until `commit`. Gives the way to take the mark off. */
export function whileUncommitted(commit: () => void): () => void {
  uncommitted.add(commit);
  return () => uncommitted.delete(commit);
}

export function hasPendingEdits(): boolean {
  return pending.size + uncommitted.size > 0;
}

/** Saving and running wait for this, so that they take in every edit made before them. Says whether all were made. */
export async function pendingEdits(): Promise<boolean> {
  for (const commit of uncommitted) commit();
  let areMade = true;
  while (pending.size > 0) areMade = (await Promise.all(pending)).every(Boolean) && areMade;
  return areMade;
}
