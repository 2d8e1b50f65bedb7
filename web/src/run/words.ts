import { CalendarX, CircleAlert, CircleCheck, CircleHelp, CircleStop } from "lucide-react";
import type { LiveRun } from "../api/types";
import { formatDuration } from "../ui/format";

export const ENDINGS = {
  finished: { icon: CircleCheck, title: "Run finished" },
  failed: { icon: CircleAlert, title: "Run failed" },
  stopped: { icon: CircleStop, title: "Run stopped" },
  missed: { icon: CalendarX, title: "Run missed" },
  interrupted: { icon: CircleHelp, title: "Run interrupted" },
};

export const TRIGGERS = {
  canvas: "from the canvas",
  command: "from the command line",
  watch: "by Watch",
  schedule: "by its schedule",
};

export function doing({ stopping, progress }: LiveRun): string {
  return stopping ? "Stopping" : progress ? "Running" : "Waiting";
}

/** As in "by its schedule, for 12 min 3 s". */
export function howAndHowLong({ trigger, seconds }: LiveRun): string {
  const time = seconds < 60 ? `${seconds} s` : formatDuration(seconds * 1000);
  return seconds > 0 ? `${TRIGGERS[trigger]}, for ${time}` : TRIGGERS[trigger];
}
