import { Upload } from "lucide-react";
import { useEffect, useEffectEvent, useState } from "react";
import { ClashDialog } from "./ClashDialog";
import { droppedFiles } from "./folders";
import { showKeptNotes } from "./uploadNotes";

interface Props {
  hint: string;
  onDrop: (files: File[], event: DragEvent) => void;
}

/**
 * Takes files and folders dropped anywhere in the window, since a miss would make the browser open them instead.
 * It also shows what the page's uploads have to ask and tell.
 */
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
      if (event.dataTransfer) deliver(droppedFiles(event.dataTransfer), event);
    });
    return () => listeners.abort();
  }, []);

  useEffect(showKeptNotes, []);

  return (
    <>
      <ClashDialog />
      {hovering && (
        <div className="drop-veil">
          <span>
            <Upload size={16} /> {hint}
          </span>
        </div>
      )}
    </>
  );
}
