import type { Notice, WorkflowNode } from "../api/types";
import { FetchButton } from "../connections/FetchBar";
import { Fixes } from "../notices/Fixes";
import { NodeLink } from "../notices/NodeLink";
import { NoticeList } from "../notices/NoticeList";
import { NOT_FETCHED, severityOf } from "../notices/severity";
import { useNodeTitles } from "../overrides/forced";
import { VIEW_NODE } from "./look";

function headingFor(node: WorkflowNode, errors: Notice[]): string {
  if (errors.every((notice) => notice.node === VIEW_NODE)) return "The condition does not work";
  const upstream = errors.every((notice) => notice.node && notice.node !== node.id);
  if (errors.every(({ code }) => code === NOT_FETCHED)) return "The rows appear once they are fetched";
  if (errors.every((notice) => severityOf(notice) === "unfinished")) {
    return upstream ? "An earlier node is not finished yet" : "The rows appear once this node is set up";
  }
  return upstream ? "An earlier node has a problem" : "These rows cannot be shown";
}

/** Stands in for the grid, with the way out beside each cause. */
export function PreviewFailure({ node, notices }: { node: WorkflowNode; notices: Notice[] }) {
  const titlesOf = useNodeTitles();
  const errors = notices.filter((notice) => notice.level === "error");
  return (
    <div className="preview-failure">
      <div>
        <h3>{headingFor(node, errors)}</h3>
        <NoticeList
          notices={errors}
          actions={(notice) =>
            notice.code === NOT_FETCHED && notice.node ? (
              <FetchButton
                id={notice.node}
                title={notice.node === node.id ? "Fetch them now" : `Fetch ${titlesOf([notice.node])}`}
              />
            ) : notice.node === node.id ? (
              <Fixes node={node} notice={notice} />
            ) : (
              notice.node !== VIEW_NODE && <NodeLink id={notice.node} />
            )
          }
        />
      </div>
    </div>
  );
}
