import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { toast } from "sonner";
import type { Workflow } from "../api/types";
import { fetches } from "../connections/fetching";
import { useAnalysis } from "../editor/analysis";
import { save, useDocument } from "../editor/document";
import { pendingEdits } from "../editor/pending";
import { sameJson } from "../graph/records";
import { currentWorkflow } from "../graph/store";
import { messageOf } from "../notices/messageOf";
import { type Choice, ChoiceDialog } from "../ui/ChoiceDialog";
import { plural } from "../ui/format";
import { activityQuery } from "./activity";
import { setWatch } from "./orders";
import { useRunName } from "./runName";

const POLLS = new Map([
  [10, "10 seconds"],
  [60, "minute"],
  [900, "15 minutes"],
  [3600, "hour"],
  [86_400, "day"],
]);

/** The server runs the saved workflow whenever an input changes, whether or not this page is open. */
export function WatchSwitch() {
  const { name, etag, saved } = useDocument();
  const { infoOf } = useAnalysis();
  const { data: watch } = useQuery({ ...activityQuery(useRunName()), select: (activity) => activity.watch });
  const [wanted, setWanted] = useState<boolean>();
  const [isAsking, setAsking] = useState(false);
  const isOn = wanted ?? watch !== undefined;

  function usualPoll({ nodes }: Workflow) {
    const kinds = nodes.map(({ type }) => fetches(infoOf(type)));
    return kinds.includes("metered") ? 3600 : kinds.includes("freely") ? 60 : undefined;
  }

  async function change(on: boolean, failure: string, action: () => Promise<unknown>) {
    setAsking(false);
    setWanted(on);
    await action().catch((error) => toast.error(failure, { description: messageOf(error) }));
    setWanted(undefined);
  }

  /** `fileToWatch` gives its name, or nothing if a save came to nothing. */
  const start = (fileToWatch: () => Promise<string | undefined>) =>
    change(true, "Not watching", async () => {
      const file = await fileToWatch();
      if (file === undefined) toast.info("Watch is still off.");
      else await setWatch(file, { every: usualPoll(useDocument.getState().saved) });
    });

  async function switchOn() {
    setWanted(true);
    await pendingEdits();
    // Even with no edits, saving finds out whether the file is still the one on screen.
    if (sameJson(currentWorkflow(), useDocument.getState().saved)) return start(save);
    setAsking(true);
  }

  const choices: Choice[] = [
    { title: "Save and watch", text: "Your edits are saved, and run now.", run: () => start(save) },
  ];
  if (etag !== undefined) {
    const text = "Your edits stay on screen, and are not run until you save them.";
    choices.push({ title: "Watch the saved file", text, run: () => start(async () => name) });
  }

  return (
    <div className="watch">
      {watch?.waiting_for && (
        <span className="help truncate">Waiting for {watch.waiting_for} to be closed</span>
      )}
      {watch && usualPoll(saved) && (
        <select
          className="input"
          aria-label="How often connections are asked"
          value={watch.every ?? ""}
          onChange={({ target }) =>
            change(true, "Not changed", () => setWatch(name, { every: Number(target.value) }))
          }
        >
          {!POLLS.has(watch.every ?? 0) && (
            <option value={watch.every ?? ""}>
              {watch.every ? `Every ${plural(watch.every, "second")}` : "Choose how often"}
            </option>
          )}
          {[...POLLS].map(([seconds, words]) => (
            <option key={seconds} value={seconds}>
              Every {words}
            </option>
          ))}
        </select>
      )}
      <label
        title={watch?.fault ?? "Runs the saved workflow now, and whenever an input changes"}
        data-failing={Boolean(watch?.fault)}
      >
        <input
          type="checkbox"
          role="switch"
          className="switch"
          aria-checked={isOn}
          checked={isOn}
          onChange={({ target }) =>
            target.checked ? switchOn() : change(false, "Still watching", () => setWatch(name))
          }
        />
        Watch
      </label>
      {isAsking && (
        <ChoiceDialog
          title="You have unsaved edits"
          description="Watch runs the workflow’s file at once, and again whenever it or an input changes."
          choices={choices}
          onCancel={() => {
            setAsking(false);
            setWanted(undefined);
          }}
        />
      )}
    </div>
  );
}
