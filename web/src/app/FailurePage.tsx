import { CircleAlert, KeyRound } from "lucide-react";
import { ApiError, noticesOf } from "../api/client";
import { NoticeList } from "../notices/NoticeList";
import { EmptyState } from "../ui/EmptyState";

/** Stands in for a page that could not be loaded. */
export function FailurePage({ title, error }: { title: string; error: unknown }) {
  return (
    <main className="failure-page">
      {error instanceof ApiError && error.status === 401 ? (
        <EmptyState icon={KeyRound} title="Open Rowloom from its link">
          <p>
            Open the link that <code>rowloom serve</code> printed in your terminal. It holds the token that
            lets this browser, and no one else, reach your files.
          </p>
        </EmptyState>
      ) : (
        <EmptyState icon={CircleAlert} title={title}>
          <NoticeList notices={noticesOf(error)} />
          <div className="button-row">
            <button type="button" className="button" onClick={() => location.reload()}>
              Try again
            </button>
            <a className="button" href="/">
              All workflows
            </a>
          </div>
        </EmptyState>
      )}
    </main>
  );
}
