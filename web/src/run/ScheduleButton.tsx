import * as Popover from "@radix-ui/react-popover";
import { useMutation, useQuery } from "@tanstack/react-query";
import { CalendarClock } from "lucide-react";
import { useId, useState } from "react";
import { toast } from "sonner";
import { noticesOf } from "../api/client";
import { workflowsQuery } from "../api/queries";
import type { ScheduleState, Timing } from "../api/types";
import { save, useDocument, useHasUnsavedEdits } from "../editor/document";
import { NoticeList } from "../notices/NoticeList";
import { setSchedule } from "./orders";

const USUAL = { Hourly: "0 * * * *", Daily: "0 7 * * *", Weekdays: "0 7 * * MON-FRI", Monthly: "0 7 1 * *" };

export function ScheduleButton() {
  // Until it is saved, its name may be another workflow's.
  const name = useDocument((file) => (file.etag === undefined ? undefined : file.name));
  const { data: workflows, refetch } = useQuery(workflowsQuery);
  const schedule = workflows?.find((entry) => entry.name === name)?.schedule;
  const [isOpen, setOpen] = useState(false);
  const [timing, setTiming] = useState<Timing>();
  // Kept here, because the form goes away while a conflict is being settled.
  const { mutate, error, reset } = useMutation({
    networkMode: "always",
    mutationFn: async (wanted: Timing | undefined) => {
      const file = schedule ? name : await save();
      if (file === undefined) return void toast.info("The schedule is still off.");
      setOpen(true);
      await setSchedule(file, wanted);
    },
  });

  function onOpenChange(open: boolean) {
    setOpen(open);
    if (!open) return;
    setTiming(undefined);
    reset();
    void refetch();
  }

  return (
    <Popover.Root open={isOpen} onOpenChange={onOpenChange}>
      <Popover.Trigger className="quiet-button" data-on={schedule !== undefined}>
        <CalendarClock size={14} /> {schedule ? "Scheduled" : "Schedule"}
      </Popover.Trigger>
      <Popover.Portal>
        <Popover.Content className="picker schedule nokey" aria-label="Schedule" align="end" sideOffset={8}>
          <ScheduleForm
            schedule={schedule}
            timing={
              timing ??
              schedule ?? { cron: USUAL.Daily, zone: Intl.DateTimeFormat().resolvedOptions().timeZone }
            }
            error={error}
            setTiming={setTiming}
            onSubmit={mutate}
          />
        </Popover.Content>
      </Popover.Portal>
    </Popover.Root>
  );
}

interface FormProps {
  schedule: ScheduleState | undefined;
  timing: Timing;
  error: Error | null;
  setTiming: (timing: Timing) => void;
  /** With no timing, switches it off. */
  onSubmit: (timing: Timing | undefined) => void;
}

function ScheduleForm({ schedule, timing, error, setTiming, onSubmit }: FormProps) {
  const zones = useId();
  const hasEdits = useHasUnsavedEdits();
  const field = (key: keyof Timing) => ({
    className: "input",
    spellCheck: false,
    value: timing[key],
    onChange: ({ target }: { target: HTMLInputElement }) => setTiming({ ...timing, [key]: target.value }),
  });

  return (
    <form
      className="fields"
      onSubmit={(event) => {
        event.preventDefault();
        onSubmit(timing);
      }}
    >
      <div className="button-row">
        {Object.entries(USUAL).map(([title, cron]) => (
          <button
            key={cron}
            type="button"
            className="button"
            aria-pressed={cron === timing.cron}
            onClick={() => setTiming({ ...timing, cron })}
          >
            {title}
          </button>
        ))}
      </div>
      <label className="field">
        <strong>When</strong>
        <input {...field("cron")} />
        <span className="help">Minute, hour, day, month and weekday, as in cron.</span>
      </label>
      <label className="field">
        <strong>Time zone</strong>
        <input list={zones} {...field("zone")} />
      </label>
      <datalist id={zones}>
        {Intl.supportedValuesOf("timeZone").map((zone) => (
          <option key={zone} value={zone} />
        ))}
      </datalist>
      {error && <NoticeList notices={noticesOf(error)} />}
      <p className="help" role="status">
        {schedule
          ? `${schedule.words} Next: ${new Date(schedule.next).toLocaleString()}, your time.`
          : "The saved workflow runs at these times while Rowloom is serving."}
      </p>
      {hasEdits && (
        <p className="help">
          {schedule
            ? "Your unsaved edits are not run until you save them."
            : "Switching on saves your unsaved edits, so they are run too."}
        </p>
      )}
      <div className="button-row">
        <button type="submit" className="button primary">
          {schedule ? "Change" : hasEdits ? "Save and switch on" : "Switch on"}
        </button>
        {schedule && (
          <button type="button" className="button" onClick={() => onSubmit(undefined)}>
            Switch off
          </button>
        )}
      </div>
    </form>
  );
}
