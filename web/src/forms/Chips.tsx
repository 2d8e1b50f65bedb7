import { X } from "lucide-react";

interface Props {
  items: string[];
  isMissing?: (item: string) => boolean;
  onChange: (items: string[]) => void;
}

export function Chips({ items, isMissing, onChange }: Props) {
  return [...new Set(items)].map((item) => (
    <span key={item} className="chip">
      <span className="truncate" data-missing={isMissing?.(item)}>
        {item}
      </span>
      <button
        type="button"
        aria-label={`Remove ${item}`}
        onClick={() => onChange(items.filter((other) => other !== item))}
      >
        <X size={12} />
      </button>
    </span>
  ));
}
