import type { TypeOverride } from "../api/types";
import { detailOf, type OverrideDetail, withOption } from "./override";
import { TYPES } from "./types";

interface Props {
  override: TypeOverride;
  onChange: (override: TypeOverride, typing?: boolean) => void;
}

/** How a forced type reads its values, and what becomes of those that do not fit. */
export function OverrideOptions({ override, onChange }: Props) {
  const { type, format, on_error, decimal_mark } = detailOf(override);
  const { numeric, formatExample } = TYPES[type];
  if (type === "text") return null;
  return (
    <div className="override-options">
      {formatExample && (
        <label>
          Written as
          <input
            className="input"
            spellCheck={false}
            placeholder={formatExample}
            title="%d day, %m month, %b month name, %Y year, %H hour, %M minute, %S second"
            value={format ?? ""}
            onChange={({ target }) =>
              onChange(withOption(override, "format", target.value || undefined), true)
            }
          />
        </label>
      )}
      {numeric && (
        <label>
          Decimal mark
          <select
            className="input"
            value={decimal_mark ?? ""}
            onChange={({ target }) =>
              onChange(
                withOption(
                  override,
                  "decimal_mark",
                  (target.value || undefined) as OverrideDetail["decimal_mark"],
                ),
              )
            }
          >
            <option value="">Automatic</option>
            <option value=".">Point (1.5)</option>
            <option value=",">Comma (1,5)</option>
          </select>
        </label>
      )}
      <label>
        Blank values that do not fit
        <input
          type="checkbox"
          className="switch"
          checked={on_error === "null"}
          onChange={({ target }) =>
            onChange(withOption(override, "on_error", target.checked ? "null" : undefined))
          }
        />
      </label>
    </div>
  );
}
