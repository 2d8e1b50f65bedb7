import "./drafts.css";
import { FilePen } from "lucide-react";
import { draftUrl } from "../app/routes";
import { singleClick } from "../ui/clicks";
import { formatAge, plural } from "../ui/format";
import { discardDraft, type ListedDraft } from "./useDrafts";

export function DraftList({ folder, drafts }: { folder: string; drafts: ListedDraft[] }) {
  if (drafts.length === 0) return null;
  return (
    <section aria-label="Unsaved work" className="drafts">
      <h2 className="section-title">Unsaved work</h2>
      <ul className="home-list">
        {drafts.map((draft) => (
          <DraftLine key={draft.id} folder={folder} draft={draft} />
        ))}
      </ul>
    </section>
  );
}

function DraftLine({ folder, draft }: { folder: string; draft: ListedDraft }) {
  const { workflow, etag, edited, status } = draft;
  const name = draft.name || draft.address;
  return (
    <li>
      <a href={status === "left" ? draftUrl(draft) : undefined}>
        <FilePen size={17} />
        <span className="home-name">
          <strong className="truncate">{workflow.name || name}</strong>
          <span className="truncate">
            {etag === undefined ? "Never saved" : `Unsaved edits to ${name}.json`} ·{" "}
            {plural(workflow.nodes.length, "node")}
          </span>
        </span>
        {edited && <time dateTime={edited}>Edited {formatAge(edited)}</time>}
      </a>
      {status === "in use" && <span className="badge">Being edited in another tab</span>}
      {status === "left" && (
        <button
          type="button"
          className="quiet-button"
          aria-label={`Discard the edits to ${name}`}
          onClick={singleClick(() => discardDraft(folder, draft))}
        >
          Discard
        </button>
      )}
    </li>
  );
}
