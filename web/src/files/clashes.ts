import { plural } from "../ui/format";
import { askAbout } from "./ClashDialog";

const MOST_NAMED = 5;

function listed(names: string[]): string {
  const more = names.length - MOST_NAMED;
  return names.slice(0, MOST_NAMED).join(", ") + (more > 0 ? ` and ${more} more` : "");
}

// The choice that loses nothing comes first, since it takes the focus.

export function askAboutFiles(names: string[]) {
  const isOne = names.length === 1;
  return askAbout({
    title: `${isOne ? `${names[0]} is` : `${plural(names.length, "file")} are`} already in the workspace`,
    description: isOne
      ? "The one that is there has other contents."
      : `They have other contents: ${listed(names)}.`,
    choices: [
      {
        cure: "keep both",
        title: "Keep both",
        text: "The new file takes a number. A Source that reads the whole folder, or a pattern, will read both.",
      },
      { cure: "replace", title: "Replace", text: "Every workflow reads the new file. The old one is lost." },
    ],
  });
}

/** `others` are the files that are there and that the new folder lacks. */
export function askAboutFolder(name: string, others: string[]) {
  const staying = others.length > 0 ? ` These stay, and are read too: ${listed(others)}.` : "";
  return askAbout({
    title: `The folder ${name} is already in the workspace`,
    description: "A Source reads every data file in its folder.",
    choices: [
      { cure: "keep both", title: "Keep both", text: "The new folder takes a number." },
      {
        cure: "replace",
        title: "Replace its files",
        text: `Old files of the same names are lost.${staying}`,
      },
    ],
  });
}
