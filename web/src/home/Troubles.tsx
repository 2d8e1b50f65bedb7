import type { ScheduleState } from "../api/types";
import { workflowUrl } from "../app/routes";
import { NoticeList } from "../notices/NoticeList";
import { setSchedule } from "../run/orders";
import { plural } from "../ui/format";

/** A schedule's failed and missed runs, until they are dismissed. */
export function Troubles({ name, schedule }: { name: string; schedule: ScheduleState }) {
  const { failed, missed, latest } = schedule.troubles;
  const counts = [failed > 0 && plural(failed, "failed run"), missed > 0 && plural(missed, "missed run")];
  const message = `${name} has ${counts.filter(Boolean).join(" and ")}.`;
  return (
    <NoticeList
      notices={[
        { level: failed > 0 ? "error" : "warning", code: "schedule", message, hint: latest ?? undefined },
      ]}
      actions={() => (
        <>
          <a className="link" href={workflowUrl(name)}>
            Open it
          </a>
          <button type="button" className="link" onClick={() => setSchedule(name, schedule)}>
            Dismiss
          </button>
        </>
      )}
    />
  );
}
