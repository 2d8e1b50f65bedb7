import { useQuery } from "@tanstack/react-query";
import { useMemo } from "react";
import { catalogueQuery } from "../api/queries";
import type { Notice } from "../api/types";
import { useRecipe } from "../editor/recipe";
import { inScreenWords } from "./wording";

/** The notices, with settings, ports and nodes named as the screen names them. */
export function useScreenWords(notices: Notice[]): Notice[] {
  const { data: catalogue } = useQuery(catalogueQuery);
  const nodes = useRecipe((recipe) => recipe.latest.workflow.nodes);
  return useMemo(
    () => notices.map((notice) => inScreenWords(notice, catalogue ?? [], nodes)),
    [notices, catalogue, nodes],
  );
}
