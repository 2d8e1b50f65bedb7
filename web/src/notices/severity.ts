import { CircleAlert, CircleDashed, Info, type LucideIcon, TriangleAlert } from "lucide-react";
import type { Notice } from "../api/types";

/** A notice's level, except that work not yet finished is no cause for alarm. */
export type Severity = Notice["level"] | "unfinished";

export const NOT_FETCHED = "remote.not_fetched";
const UNFINISHED_CODES = ["node.unconnected", "config.missing", NOT_FETCHED];
const WORST_FIRST: Severity[] = ["error", "unfinished", "warning", "info"];

export const SEVERITY: Record<Severity, { icon: LucideIcon; title: string }> = {
  error: { icon: CircleAlert, title: "Error" },
  unfinished: { icon: CircleDashed, title: "Not finished" },
  warning: { icon: TriangleAlert, title: "Warning" },
  info: { icon: Info, title: "Note" },
};

export function severityOf(notice: Notice): Severity {
  return UNFINISHED_CODES.includes(notice.code) ? "unfinished" : notice.level;
}

/** The same in the server's words and in the screen's. */
export function noticeKey({ code, node, message, message_parts }: Notice): string {
  return `${code} ${node} ${message_parts?.map(({ text }) => text).join("") ?? message}`;
}

/** Each notice once, the gravest first. */
export function worstFirst(notices: Notice[]): Notice[] {
  const rank = (notice: Notice) => WORST_FIRST.indexOf(severityOf(notice));
  const distinct = new Map(notices.map((notice) => [noticeKey(notice), notice]));
  return [...distinct.values()].sort((a, b) => rank(a) - rank(b));
}
