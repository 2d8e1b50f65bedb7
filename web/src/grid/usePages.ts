import { useQueries } from "@tanstack/react-query";
import { useEffect, useState } from "react";
import { PAGE_ROWS, type PreviewTarget, previewQuery, type Recipe } from "../api/queries";
import type { Preview } from "../api/types";
import { useHeld } from "../ui/useHeld";

/** The first page of a port's rows, and what was asked to get it. */
export interface Table {
  recipe: Recipe;
  target: PreviewTarget;
  first: Preview;
}

const LOOK_AHEAD_ROWS = 60;
const FLING_PAUSE_MS = 40;

const pageOf = (row: number) => Math.max(0, Math.floor(row / PAGE_ROWS));

/** Fetches the pages around the rows in view. Pages only flown past are never asked for. */
export function usePages({ recipe, target, first }: Table, start: number, end: number, total: number) {
  const from = pageOf(start - LOOK_AHEAD_ROWS);
  const to = pageOf(Math.min(end + LOOK_AHEAD_ROWS, total - 1));
  const [range, setRange] = useState({ from, to });
  useEffect(() => {
    const timer = setTimeout(() => setRange({ from, to }), FLING_PAUSE_MS);
    return () => clearTimeout(timer);
  }, [from, to]);

  const wanted = Array.from({ length: range.to - range.from + 1 }, (_, index) => range.from + index);
  const later = wanted.filter((page) => page > 0);
  const results = useQueries({ queries: later.map((page) => previewQuery(recipe, target, page)) });
  const pages = new Map([[0, first], ...later.map((page, index) => [page, results[index]?.data] as const)]);

  // After an edit, the old rows stay up until the new ones in view arrive, provided the columns line up.
  const shape = first.columns.map(({ name }) => name).join("\n");
  const complete = results.every((result) => !result.isPending);
  const held = useHeld(complete ? { key: recipe.key, shape, pages } : undefined);
  const outdated = held !== undefined && held.key !== recipe.key && held.shape === shape;
  const shown = outdated ? held.pages : pages;

  return {
    outdated,
    failed: results.find((result) => result.isError),
    rowAt: (row: number) => shown.get(pageOf(row))?.rows[row % PAGE_ROWS],
  };
}
