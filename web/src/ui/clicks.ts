import type { MouseEvent } from "react";

/** Ignores the second click of a double click, which lands on whatever the first one put under the pointer. */
export function singleClick(action: () => unknown) {
  return (event: MouseEvent) => {
    if (event.detail < 2) action();
  };
}
