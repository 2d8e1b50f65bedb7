/** More than a cell can show, and little enough that a huge value cannot stall the page. */
const LONGEST_SHOWN = 1000;

/** A value, with what would otherwise be invisible marked. The marks are CSS, so the text stays exact. */
export function CellText({ value }: { value: string | null }) {
  if (value === null) return <span className="cell-null" role="img" aria-label="No value" />;
  if (value === "") return <span className="cell-empty" role="img" aria-label="Empty text" />;

  const text = value.slice(0, LONGEST_SHOWN);
  const core = text.trim();
  const before = text.slice(0, text.length - text.trimStart().length);
  const after = text.slice(before.length + core.length);
  return (
    <>
      {before && <span className="cell-space">{before}</span>}
      {[...core.matchAll(/(\r\n|[\r\n])|[^\r\n]+/g)].map(({ 0: part, 1: lineBreak, index }) =>
        lineBreak ? (
          <span key={index} className="cell-break">
            {part}
          </span>
        ) : (
          part
        ),
      )}
      {after && <span className="cell-space">{after}</span>}
    </>
  );
}
