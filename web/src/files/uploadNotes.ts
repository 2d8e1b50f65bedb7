import { toast } from "sonner";

// Files that are dropped on the home page open the editor, which is another page. So a note is kept until it has gone.

const KEY = "rowloom.upload-notes";
const READING_MS = 12_000;

interface Note {
  level: "info" | "error";
  title: string;
  description?: string;
}

function kept(): Note[] {
  try {
    return JSON.parse(sessionStorage.getItem(KEY) ?? "[]");
  } catch {
    return [];
  }
}

function keep(title: string, note?: Note) {
  try {
    const others = kept().filter((other) => other.title !== title);
    sessionStorage.setItem(KEY, JSON.stringify(note ? [...others, note] : others));
  } catch {
    // Without storage, the note is still shown on this page.
  }
}

function show({ level, title, description }: Note) {
  const forget = () => keep(title);
  const duration = level === "error" ? Number.POSITIVE_INFINITY : READING_MS;
  toast[level](title, {
    id: title,
    description,
    duration,
    closeButton: true,
    onDismiss: forget,
    onAutoClose: forget,
  });
}

export function tell(note: Note) {
  keep(note.title, note);
  show(note);
}

export function showKeptNotes() {
  kept().forEach(show);
}
