import { Eye } from "lucide-react";
import type { PreviewTarget } from "../api/queries";
import { useLook } from "./look";
import { useKeepSort } from "./useKeepSort";

const list = new Intl.ListFormat("en");

/** Says that the rows are not shown as later nodes get them. It is below them, so that it moves nothing by appearing. */
export function ViewBar({ target }: { target: PreviewTarget }) {
  const [, changeLook] = useLook(target.node, target.port);
  const keepSort = useKeepSort(target);
  const { sort, search, filter } = target.view ?? {};
  const order = sort?.map(({ column, descending }) => `${column} ${descending ? "↓" : "↑"}`).join(", ");
  const done = [order && `sorted by ${order}`, search && "searched", filter && "filtered"];
  const later = search || filter ? "all the rows, in their own order" : "the rows in their own order";
  const words = `${list.format(done.flatMap((part) => part || []))}. Later nodes get ${later}.`;
  return (
    <div className="view-bar" role="note" aria-label="View">
      <Eye size={13} />
      <p className="truncate" title={words}>
        <strong>View only:</strong> {words}
      </p>
      {keepSort && (
        <button type="button" className="link" title="Add a Sort node with this order" onClick={keepSort}>
          Keep as a step
        </button>
      )}
      <button type="button" className="link" onClick={() => changeLook({ view: {} })}>
        Reset
      </button>
    </div>
  );
}
