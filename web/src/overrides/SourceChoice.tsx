import { type ColumnSources, nodesOf, useNodeTitles } from "./forced";

/** The offer to set a type where its column is read, with what else that would change. */
export function SourceChoice({ origin, onChoose }: { origin: ColumnSources; onChoose: () => void }) {
  const titlesOf = useNodeTitles();
  const { sources, shared_with } = origin;
  return (
    <button type="button" className="dialog-choice" onClick={onChoose}>
      <strong>Set it at {titlesOf(nodesOf(sources))}</strong>
      <span>
        It applies to the cells as they are written.
        {shared_with.length > 0 && ` This also changes the column for ${titlesOf(shared_with)}.`}
      </span>
    </button>
  );
}
