// Tells a page that is still open from one that crashed. A lock does so exactly, but a page served over plain
// HTTP from another computer has no locks, and answers a roll call instead. One that sleeps through the call
// loses nothing: it writes its draft again when it finds it taken.

import type { Draft } from "./storage";

const ANSWER_MS = 2000;
const locks: LockManager | undefined = navigator.locks;

// Not randomUUID, which is missing wherever locks are.
export const PAGE_ID = crypto.getRandomValues(new Uint32Array(4)).join("-");

const nameFor = (id: string) => `page ${id}`;

/** Lets other pages see this one for as long as it lives. */
export function showPresence(): Promise<void> {
  return new Promise((shown) => {
    if (locks) {
      void locks.request(nameFor(PAGE_ID), { mode: "shared" }, () => new Promise(() => shown()));
      return;
    }
    const channel = new BroadcastChannel(nameFor(PAGE_ID));
    channel.onmessage = () => channel.postMessage("here");
    shown();
  });
}

async function answersCall(id: string): Promise<boolean> {
  const channel = new BroadcastChannel(nameFor(id));
  const answered = await new Promise<boolean>((settle) => {
    channel.onmessage = ({ data }) => data === "here" && settle(true);
    channel.postMessage("call");
    setTimeout(settle, ANSWER_MS, false);
  });
  channel.close();
  return answered;
}

/** Whether the page that wrote a draft is still open. */
export async function isInUse({ id, isHeld }: Draft): Promise<boolean> {
  if (!isHeld) return false;
  if (!locks) return answersCall(id);
  const { held = [] } = await locks.query();
  return held.some(({ name }) => name === nameFor(id));
}
