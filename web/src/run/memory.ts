// A browser may refuse storage, or have no room. What is kept here is then only forgotten at a reload.

type Shelf = "localStorage" | "sessionStorage";

export function recall(shelf: Shelf, key: string): string | undefined {
  try {
    return window[shelf].getItem(key) ?? undefined;
  } catch {
    return undefined;
  }
}

export function remember(shelf: Shelf, key: string, value: string | undefined) {
  try {
    if (value === undefined) window[shelf].removeItem(key);
    else window[shelf].setItem(key, value);
  } catch {}
}
