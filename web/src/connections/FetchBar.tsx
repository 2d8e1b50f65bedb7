import { useQuery } from "@tanstack/react-query";
import { LoaderCircle, RefreshCw } from "lucide-react";
import { noticesOf } from "../api/client";
import { checkQuery, previewQuery } from "../api/queries";
import type { WorkflowNode } from "../api/types";
import { useAnalysis } from "../editor/analysis";
import { useRecipe } from "../editor/recipe";
import { own } from "../graph/records";
import { NoticeList } from "../notices/NoticeList";
import { NOT_FETCHED } from "../notices/severity";
import { formatAge } from "../ui/format";
import { fetchRows, useFetching } from "./fetching";

export function FetchButton({ id, title }: { id: string; title: string }) {
  const stop = useFetching((all) => all.get(id)?.stop);
  return (
    <button type="button" className="button" onClick={() => (stop ? stop.abort() : fetchRows(id))}>
      {stop ? <LoaderCircle size={13} className="spin" /> : <RefreshCw size={13} />}
      {stop ? "Stop fetching" : title}
    </button>
  );
}

/** The card and the rows get their own answers, one after another. This claims nothing until all agree. */
function useFetchStatus(id: string): string {
  const { notices, portsOf } = useAnalysis();
  const settled = useRecipe((recipe) => recipe.settled);
  const check = useQuery(checkQuery(settled));
  const rows = useQuery(previewQuery(settled, { node: id, port: portsOf(id).outputs[0] }, 0));
  const fetched = own(check.data?.nodes, id)?.detected.fetched;
  const heard = [...notices, ...(rows.error ? noticesOf(rows.error) : [])];
  if (heard.some(({ code, node }) => code === NOT_FETCHED && node === id)) return "Not fetched yet";
  if (check.isPending || rows.isPending) return "";
  return fetched ? `Fetched ${formatAge(fetched)}` : "Not fetched yet";
}

/** How old a node's rows are, and the way to new ones. */
export function FetchBar({ node }: { node: WorkflowNode }) {
  const hasRows = useAnalysis().detected(node.id, "fetched") !== undefined;
  const status = useFetchStatus(node.id);
  const { faults, config } = useFetching((all) => all.get(node.id)) ?? {};
  return (
    <section className="fetch-bar" aria-label="Fetching">
      <div>
        <p className="help">{status}</p>
        <FetchButton id={node.id} title={hasRows ? "Refresh" : "Fetch rows"} />
      </div>
      {config === node.config && <NoticeList notices={faults ?? []} />}
    </section>
  );
}
