import { type Choice, ChoiceDialog } from "../ui/ChoiceDialog";
import { type Conflict, type ConflictChoice, useDocument } from "./document";

type Remedy = Omit<Choice, "run"> & { choice: ConflictChoice };

const TWO_VERSIONS: Remedy[] = [
  { choice: "copy", title: "Keep both", text: "Yours goes into a copy. The file stays as it is." },
  { choice: "load", title: "Load the file", text: "See the other version. Undo brings yours back." },
  { choice: "overwrite", title: "Overwrite the file", text: "The other version is lost." },
];

const QUESTIONS: Record<Conflict["reason"], { state: string; cause: string; remedies: Remedy[] }> = {
  changed: {
    state: "has changed since you opened it",
    cause: "It was edited in another tab or program.",
    remedies: TWO_VERSIONS,
  },
  taken: {
    state: "already exists",
    cause: "Another workflow has this name. Cancel to choose a different one.",
    remedies: TWO_VERSIONS,
  },
  gone: {
    state: "is no longer there",
    cause: "It was deleted or renamed in another tab or program.",
    remedies: [{ choice: "recreate", title: "Make the file again", text: "It will hold what is on screen." }],
  },
};

export function ConflictDialog() {
  const conflict = useDocument((file) => file.conflict);
  if (!conflict) return null;
  const { state, cause, remedies } = QUESTIONS[conflict.reason];
  return (
    <ChoiceDialog
      title={`${conflict.name}.json ${state}`}
      description={`${cause} Nothing has been written yet.`}
      choices={remedies.map(({ choice, ...words }) => ({ ...words, run: () => conflict.settle(choice) }))}
      onCancel={() => conflict.settle("cancel")}
    />
  );
}
