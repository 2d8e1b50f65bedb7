import { useQuery } from "@tanstack/react-query";
import { previewQuery } from "../api/queries";
import { useAnalysis } from "../editor/analysis";
import { useRecipe } from "../editor/recipe";
import { wireInto } from "../graph/wires";
import { useHeld } from "../ui/useHeld";

/** The different values of a column in the first rows that reach a node, to offer while typing. */
export function useSampleValues(node: string): (column: string) => string[] {
  const { portsOf } = useAnalysis();
  const settled = useRecipe((recipes) => recipes.settled);
  const feed = wireInto(settled.workflow, { node, port: "in" }, portsOf)?.from;
  const preview = useHeld(useQuery({ ...previewQuery(settled, feed ?? { node }, 0), enabled: !!feed }).data);
  return (column) => {
    const index = preview?.columns.findIndex(({ name }) => name === column) ?? -1;
    return [...new Set(preview?.rows.flatMap((row) => row[index] ?? []))].sort();
  };
}
