import {
  autocompletion,
  type Completion,
  type CompletionResult,
  type CompletionSource,
  closeBrackets,
  closeBracketsKeymap,
  pickedCompletion,
} from "@codemirror/autocomplete";
import { standardKeymap } from "@codemirror/commands";
import { bracketMatching } from "@codemirror/language";
import type { Extension } from "@codemirror/state";
import { Decoration, EditorView, keymap } from "@codemirror/view";
import type { FunctionInfo } from "../api/types";
import { completionKeys } from "./completionKeys";
import { isKeyword } from "./keywords";
import { type Suggestion, suggestionsAt } from "./suggestions";
import { type Token, tokenize, withoutSpace } from "./tokens";
import type { Vocabulary } from "./vocabulary";

/** Keywords that stand before a bracket without being called. */
const CALLED_KEYWORDS = /^(left|right|cast|try_cast|extract)$/i;

function colourOf({ kind, text }: Token, next: Token | undefined): string {
  if (kind !== "word") return kind === "quoted" ? "column" : kind;
  if (next?.text === "(" && (!isKeyword(text) || CALLED_KEYWORDS.test(text))) return "function";
  return isKeyword(text) ? "keyword" : "column";
}

const highlighting = EditorView.decorations.compute(["doc"], ({ doc }) => {
  const tokens = tokenize(doc.toString()).filter(({ kind }) => kind !== "space");
  return Decoration.set(
    tokens.map((token, index) =>
      Decoration.mark({ class: `code-${colourOf(token, tokens[index + 1])}` }).range(token.from, token.to),
    ),
  );
});

/** Among equally good matches, the user's own names come first. */
const BOOST: Record<Suggestion["kind"], number> = {
  column: 3,
  table: 2,
  parameter: 1,
  function: 0,
  keyword: -1,
};

function helpPanel({ help, example, result }: FunctionInfo): HTMLElement {
  const panel = document.createElement("div");
  panel.appendChild(document.createElement("p")).textContent = help.replaceAll("`", "");
  panel.appendChild(document.createElement("samp")).textContent = `${example} → ${result}`;
  return panel;
}

function completionSource(vocabulary: () => Vocabulary): CompletionSource {
  return function source({ state, pos, explicit }): CompletionResult | null {
    const found = suggestionsAt(state.doc.toString(), pos, vocabulary(), explicit);
    if (!found) return null;
    const options = found.options.map(
      ({ kind, label, detail, insert: [before, after], info }): Completion => ({
        label,
        detail,
        type: kind,
        boost: BOOST[kind],
        info: info && (() => helpPanel(info)),
        // The range is taken from the one given here, since typing may have gone on while the list was up.
        apply(view, completion, matchFrom, cursor) {
          const from = matchFrom - (found.matchFrom - found.from);
          const to = cursor + found.to - pos;
          const hasBracket = info && withoutSpace(tokenize(view.state.sliceDoc(to)))[0]?.text === "(";
          const [head, tail] = hasBracket ? [label, ""] : [before, after];
          view.dispatch({
            changes: { from, to, insert: head + tail },
            selection: { anchor: from + head.length },
            annotations: pickedCompletion.of(completion),
            userEvent: "input.complete",
            scrollIntoView: true,
          });
        },
      }),
    );
    // Without `update` the list is disabled for a moment after each key, and a quick Tab leaves the editor.
    return { from: found.matchFrom, options, update: (_result, _from, _to, context) => source(context) };
  };
}

/** Typing ")" steps over one that is already there, such as the one that a completion brought. */
const stepOverBracket = EditorView.inputHandler.of((view, from, to, typed) => {
  if (typed !== ")" || from !== to) return false;
  const tokens = tokenize(view.state.doc.toString());
  const count = (bracket: string) => tokens.filter(({ text }) => text === bracket).length;
  const isNext = tokens.some((token) => token.from === from && token.text === ")");
  if (!isNext || count("(") > count(")")) return false;
  view.dispatch({ selection: { anchor: from + 1 } });
  return true;
});

/** There is no history among these: undo belongs to the workflow. */
export function formulaExtensions(vocabulary: () => Vocabulary): Extension {
  return [
    highlighting,
    bracketMatching(),
    stepOverBracket,
    closeBrackets(),
    autocompletion({
      override: [completionSource(vocabulary)],
      activateOnTypingDelay: 0,
      interactionDelay: 0,
      defaultKeymap: false,
      maxRenderedOptions: 200,
    }),
    completionKeys,
    keymap.of([...closeBracketsKeymap, ...standardKeymap]),
    EditorView.lineWrapping,
  ];
}
