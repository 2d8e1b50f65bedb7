import { withKey } from "../graph/records";
import { Chips } from "./Chips";
import type { ControlProps } from "./controlProps";
import { asText, type Values } from "./schema";
import { TextControl } from "./textControls";

const OTHERS = "*";

/** A setting with one value for all of a Source's files, and perhaps others for single files. */
export function ByFileControl(props: ControlProps) {
  const { value, onChange } = props;
  const byFile: Values = typeof value === "object" && value ? { ...value } : { [OTHERS]: value };
  const own = Object.entries(byFile).filter(([file]) => file !== OTHERS);
  const labelOf = ([file, label]: [string, unknown]) => `${file}: ${asText(label)}`;

  // The files' own values come first, since the first pattern that matches wins.
  function change(kept: typeof own, others: unknown, typing?: boolean) {
    const all = withKey(Object.fromEntries(kept), OTHERS, others || undefined);
    onChange(kept.length > 0 ? all : others, typing);
  }

  return (
    <>
      <TextControl
        {...props}
        value={byFile[OTHERS]}
        onChange={(others, typing) => change(own, others, typing)}
      />
      {own.length > 0 && (
        <div className="input input-group wrapping">
          <Chips
            items={own.map(labelOf)}
            onChange={(labels) =>
              change(
                own.filter((entry) => labels.includes(labelOf(entry))),
                byFile[OTHERS],
              )
            }
          />
        </div>
      )}
    </>
  );
}
