import { Upload } from "lucide-react";
import { useEffect, useEffectEvent, useState } from "react";

interface Props {
  hint: string;
  onDrop: (files: File[], event: DragEvent) => void;
}

/** Takes files dropped anywhere in the window, since a miss would make the browser open the file instead. */
export function FileDrop({ hint, onDrop }: Props) {
  const [hovering, setHovering] = useState(false);
  const deliver = useEffectEvent(onDrop);

  useEffect(() => {
    const listeners = new AbortController();
    const listen = (type: "dragover" | "dragleave" | "drop", handle: (event: DragEvent) => void) => {
      const listener = (event: DragEvent) => {
        if (!event.dataTransfer?.types.includes("Files")) return;
        event.preventDefault();
        handle(event);
      };
      window.addEventListener(type, listener, { signal: listeners.signal });
    };
    listen("dragover", () => setHovering(true));
    listen("dragleave", (event) => setHovering(event.relatedTarget !== null));
    listen("drop", (event) => {
      setHovering(false);
      deliver([...(event.dataTransfer?.files ?? [])], event);
    });
    return () => listeners.abort();
  }, []);

  if (!hovering) return null;
  return (
    <div className="drop-veil">
      <span>
        <Upload size={16} /> {hint}
      </span>
    </div>
  );
}
