import type { Workflow } from "../api/types";
import { withKey } from "../graph/records";

export function toggleTotal(workflow: Workflow, name: string): Workflow {
  const { totals = [] } = workflow;
  const next = totals.includes(name) ? totals.filter((other) => other !== name) : [...totals, name];
  return withKey(workflow, "totals", next.length > 0 ? next : undefined);
}

/** Grouped as text, because a total may have more digits than a number holds. */
export function formatTotal(total: string): string {
  return total.replace(/\d+/, (digits) => digits.replace(/\B(?=(\d{3})+$)/g, ",")).replace("-", "−");
}

/** About as many characters as fit between two cards. */
const ROOM_ON_A_WIRE = 14;

/** Only places are cut, and never the first two, or the first two digits that count: a total is there to show a small change. */
export function formatShortTotal(total: string): string {
  const full = formatTotal(total);
  const end = Math.max(ROOM_ON_A_WIRE, full.indexOf(".") + 3, full.search(/[1-9]/) + 2);
  return /\.\d+$/.test(full) && full.length > end ? `${full.slice(0, end)}…` : full;
}

export const isZero = (total: string) => !/[1-9]/.test(total);
