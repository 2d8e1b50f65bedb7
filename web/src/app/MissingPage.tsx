import "./missing.css";
import { useQuery } from "@tanstack/react-query";
import { FileQuestion } from "lucide-react";
import { workflowsQuery, workspaceQuery } from "../api/queries";
import { DraftList } from "../drafts/DraftList";
import { useDrafts } from "../drafts/useDrafts";
import { EmptyState } from "../ui/EmptyState";
import { FailurePage } from "./FailurePage";
import { newWorkflowUrl, workflowUrl } from "./routes";

const folded = (name: string) => name.toLowerCase().replace(/[\s_-]/g, "");

/** Stands in for a workflow or a page that is not there. `name` is the last part of the address. */
export function MissingPage({ title, name }: { title: string; name: string }) {
  const workflows = useQuery(workflowsQuery);
  const workspace = useQuery(workspaceQuery);
  const error = workflows.error ?? workspace.error;
  if (!workflows.data || !workspace.data) return error && <FailurePage title={title} error={error} />;

  const wanted = name.replace(/\.json$/i, "");
  const alike = workflows.data.find((workflow) => folded(workflow.name) === folded(wanted))?.name;
  const isInBin = workspace.data.bin.some((binned) => binned.name === wanted);
  return (
    <main className="failure-page missing-page">
      <EmptyState icon={FileQuestion} title={title}>
        <p>
          {isInBin
            ? "A workflow of that name is in the bin, and can be restored from the home page."
            : "The address may be mistyped, or the workflow renamed."}
        </p>
        <div className="button-row">
          {alike !== undefined && (
            <a className="button primary" href={workflowUrl(alike)}>
              <span className="truncate">Open {alike}</span>
            </a>
          )}
          {alike !== wanted && (
            <a className={alike === undefined ? "button primary" : "button"} href={newWorkflowUrl(wanted)}>
              <span className="truncate">Create {wanted}</span>
            </a>
          )}
          <a className="button" href="/">
            All workflows
          </a>
        </div>
      </EmptyState>
      <DraftsAt folder={workspace.data.folder} address={name} />
    </main>
  );
}

function DraftsAt({ folder, address }: { folder: string; address: string }) {
  return (
    <DraftList folder={folder} drafts={useDrafts(folder).filter((draft) => draft.address === address)} />
  );
}
