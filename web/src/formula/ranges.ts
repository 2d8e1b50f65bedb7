import type { Span } from "../api/types";

/** Where a span is in the editor's UTF-16 text, unless the text has changed since it was checked. */
export function rangeOf(span: Span, text: string): { from: number; to: number } | undefined {
  if (span.text !== text) return undefined;
  const points = [...text];
  const offset = (count: number) => points.slice(0, count).join("").length;
  return { from: offset(span.start), to: offset(span.end) };
}

/** The smallest single change that turns one text into another, so that the cursor stays where it was. */
export function changeBetween(old: string, next: string): { from: number; to: number; insert: string } {
  const shorter = Math.min(old.length, next.length);
  let from = 0;
  while (from < shorter && old[from] === next[from]) from++;
  let tail = 0;
  while (tail < shorter - from && old.at(-1 - tail) === next.at(-1 - tail)) tail++;
  return { from, to: old.length - tail, insert: next.slice(from, next.length - tail) };
}
