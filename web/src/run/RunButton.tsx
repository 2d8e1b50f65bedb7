import { useQuery } from "@tanstack/react-query";
import { Play } from "lucide-react";
import { singleClick } from "../ui/clicks";
import { shortcut } from "../ui/format";
import { activityQuery } from "./activity";
import { useRunName } from "./runName";
import { isByHand, startRun, useRun } from "./runs";

/** Beside a scheduled or watched run it stays usable, and asks. */
export function RunButton() {
  const { data: isRunning } = useQuery({
    ...activityQuery(useRunName()),
    select: ({ runs }) => runs.some(isByHand),
  });
  const isSent = useRun(({ request }) => request?.state === "sent");
  return (
    <button
      type="button"
      className="button primary"
      title={shortcut("Enter")}
      disabled={isSent || isRunning}
      // A short run is over before the second half of a double click.
      onClick={singleClick(startRun)}
    >
      <Play size={12} fill="currentColor" /> Run
    </button>
  );
}
