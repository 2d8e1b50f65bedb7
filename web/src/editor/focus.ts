import { selectedItems } from "./selection";

const CONTROL =
  ":is(input, select, textarea, button, summary, [contenteditable=true]):not(:disabled, [tabindex='-1'])";

const find = (selector: string) => document.querySelector<HTMLElement>(selector);

/** The element of a node or a note. */
export function elementOf(id: string | undefined): HTMLElement | null {
  return id === undefined ? null : find(`.react-flow__node[data-id="${CSS.escape(id)}"]`);
}

/** The id of the node or note that this element is. Something inside one has none. */
export function itemAt(target: EventTarget | null): string | undefined {
  return target instanceof HTMLElement && target.matches(".react-flow__node") ? target.dataset.id : undefined;
}

/** Tries the matches of each selector in turn, since one that is hidden cannot take the focus. */
function focusFirst(...selectors: string[]) {
  for (const element of selectors.flatMap((selector) => [
    ...document.querySelectorAll<HTMLElement>(selector),
  ])) {
    element.focus();
    if (element === document.activeElement) return;
  }
}

/** Goes to a node or a note, by default the one selected last, or else to the bare canvas. */
export function focusCanvas(id = selectedItems().at(-1)) {
  (elementOf(id) ?? find(".canvas"))?.focus({ preventScroll: true });
}

export const focusPalette = () => focusFirst(".palette input");
export const focusSettings = () =>
  focusFirst(`.inspector > :not(header) ${CONTROL}`, `.inspector ${CONTROL}`);
const focusRows = () => focusFirst(".data-pane [role=grid]", `.data-pane ${CONTROL}`);

const PANES = [
  { selector: ".palette", enter: focusPalette },
  { selector: ".canvas", enter: () => focusCanvas() },
  { selector: ".data-pane", enter: focusRows },
  { selector: ".editor-side", enter: focusSettings },
];

/** Goes to the next pane, or the one before, passing over any that has nothing to focus. */
export function focusNextPane(backwards: boolean) {
  const start = document.activeElement;
  const panes = backwards ? PANES.toReversed() : PANES;
  const next = panes.findIndex(({ selector }) => start?.closest(selector)) + 1;
  for (const { enter } of [...panes.slice(next), ...panes.slice(0, next)]) {
    enter();
    if (document.activeElement !== start) return;
  }
}
