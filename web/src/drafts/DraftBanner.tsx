import "./drafts.css";
import { FilePen } from "lucide-react";
import { draftUrl } from "../app/routes";
import { useDocument } from "../editor/document";
import { singleClick } from "../ui/clicks";
import { formatAge } from "../ui/format";
import { isAt } from "./moves";
import { discardDraft, useDrafts } from "./useDrafts";

/** Offers the edits that other tabs left to this workflow, or says that one is making some now. */
export function DraftBanner({ folder }: { folder: string }) {
  const name = useDocument((file) => (file.etag === undefined ? undefined : file.name));
  const drafts = useDrafts(folder).filter((draft) => name !== undefined && isAt(draft, { name }));
  const [latest, ...older] = drafts.filter(({ status }) => status === "left");
  if (!latest && !drafts.some(({ status }) => status === "in use")) return null;

  return (
    <section className="banner draft-banner" aria-label="Edits from other tabs" aria-live="polite">
      <FilePen size={15} />
      {latest ? (
        <>
          <p>
            <strong>Another tab left edits to this workflow</strong>
            {latest.edited && `, made ${formatAge(latest.edited)}`}. They are not in the file.
            {older.length > 0 && ` The home page lists ${older.length} more.`}
          </p>
          <a className="link" href={draftUrl(latest)}>
            Open them
          </a>
          <button type="button" className="link" onClick={singleClick(() => discardDraft(folder, latest))}>
            Discard
          </button>
        </>
      ) : (
        <p>
          <strong>Another tab is editing this workflow.</strong> Each tab keeps its own edits.
        </p>
      )}
    </section>
  );
}
