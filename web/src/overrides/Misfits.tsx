import * as Popover from "@radix-ui/react-popover";
import type { Trial, TypeOverride } from "../api/types";
import { useScreenWords } from "../notices/useScreenWords";
import { plural, portTitle } from "../ui/format";
import { nodesOf, useNodeTitles } from "./forced";
import { detailOf, withOption } from "./override";
import { TYPES } from "./types";

interface Props {
  override: TypeOverride;
  trial: Trial;
  onTry: (override: TypeOverride) => void;
  onSet: (override: TypeOverride) => void;
}

/** What would not fit a type, and the ways on. */
export function Misfits({ override, trial, onTry, onSet }: Props) {
  const titlesOf = useNodeTitles();
  const [problem] = useScreenWords(trial.problem ? [trial.problem] : []);
  return (
    <>
      <h3>
        {problem?.message ??
          `${plural(trial.misfits, "value")} would not fit ${TYPES[detailOf(override).type].label}`}
      </h3>
      {trial.ports.length > 0 && (
        <p className="help">
          A type applies to all of this node’s outputs. These are in{" "}
          {trial.ports.map(portTitle).join(" and ")}.
        </p>
      )}
      {trial.at_source && (
        <p className="help">
          It is set at {titlesOf(nodesOf(trial.at_source.sources))}, where the column is read.
        </p>
      )}
      {trial.formats.length === 0 && problem?.hint && <p className="help">{problem.hint}</p>}
      {trial.examples.length > 0 && (
        <ul aria-label="Examples">
          {trial.examples.map((example) => (
            <li key={example} className="truncate">
              <code>{example}</code>
            </li>
          ))}
        </ul>
      )}
      {trial.formats
        .filter(({ format }) => format !== detailOf(override).format)
        .map(({ format, written, read }) => (
          <button
            key={format}
            type="button"
            className="dialog-choice"
            onClick={() => onTry(withOption(override, "format", format))}
          >
            <strong>
              {written} is {read}
            </strong>
            <span>Written as {format}</span>
          </button>
        ))}
      <div className="button-row">
        <Popover.Close className="button">Cancel</Popover.Close>
        <button type="button" className="button" onClick={() => onSet(override)}>
          Set it anyway
        </button>
        {!trial.problem && (
          <button
            type="button"
            className="button"
            onClick={() => onSet(withOption(override, "on_error", "null"))}
          >
            Blank them
          </button>
        )}
      </div>
    </>
  );
}
