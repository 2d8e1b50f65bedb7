import {
  acceptCompletion,
  closeCompletion,
  moveCompletionSelection,
  selectedCompletionIndex,
  startCompletion,
} from "@codemirror/autocomplete";
import { type Extension, Prec, StateEffect, StateField } from "@codemirror/state";
import { type Command, EditorView, keymap } from "@codemirror/view";

const choose = StateEffect.define();

/** Whether the user has gone into the list since they last typed. Until then, its first entry is only a guess. */
const hasChosen = StateField.define({
  create: () => false,
  update: (chosen, { effects, docChanged, state }) =>
    effects.some((effect) => effect.is(choose)) ||
    (chosen && !docChanged && selectedCompletionIndex(state) !== null),
  provide: (field) => EditorView.editorAttributes.from(field, (chosen) => ({ "data-chosen": `${chosen}` })),
});

function move(forward: boolean, by: "option" | "page"): Command {
  return (view) => {
    if (selectedCompletionIndex(view.state) === null) return false;
    const entersList = forward && by === "option" && !view.state.field(hasChosen);
    if (!entersList) moveCompletionSelection(forward, by)(view);
    view.dispatch({ effects: choose.of(null) });
    return true;
  };
}

const acceptIfChosen: Command = (view) => {
  if (view.state.field(hasChosen)) return acceptCompletion(view);
  closeCompletion(view);
  return false;
};

/** Tab takes the best guess. Enter takes only what the arrow keys chose, and otherwise starts a line. */
export const completionKeys: Extension = [
  hasChosen,
  Prec.highest(
    keymap.of([
      { key: "Tab", run: acceptCompletion },
      { key: "Enter", run: acceptIfChosen },
      { key: "Escape", run: closeCompletion },
      { key: "Ctrl-Space", run: startCompletion },
      { mac: "Alt-i", run: startCompletion },
      { key: "ArrowDown", run: move(true, "option") },
      { key: "ArrowUp", run: move(false, "option") },
      { key: "PageDown", run: move(true, "page") },
      { key: "PageUp", run: move(false, "page") },
    ]),
  ),
];
