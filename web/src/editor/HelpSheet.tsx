import { shortcut } from "../ui/format";
import { WorkDialog } from "../ui/WorkDialog";
import { useHelpSheet } from "./useShortcuts";

const SECTIONS: Record<string, [keys: string, does: string][]> = {
  Canvas: [
    ["Tab", "Add a node, wired to the selection"],
    ["/", "Search the palette"],
    ["Enter", "Select the node in focus, then go to its settings"],
    ["Esc", "Come back from the settings, then deselect"],
    ["Shift+click", "Select several, as does Shift+drag"],
    [shortcut("A"), "Select all"],
    ["← ↑ → ↓", "Move the selection"],
    [`${shortcut("C")} X V`, "Copy, cut and paste, between workflows too"],
    [shortcut("D"), "Duplicate"],
    ["Delete", "Delete, and join up the wire"],
    ["B", "Bypass"],
    [shortcut("G"), "Group"],
    ["N", "Add a note"],
    ["L", "Lay the nodes out"],
    ["F", "Fit to view"],
  ],
  Rows: [
    ["← ↑ → ↓", "Move, or with Shift select a range"],
    [shortcut("↓"), "Go to the last row"],
    [shortcut("A"), "Select all"],
    [shortcut("C"), "Copy for a spreadsheet"],
    ["Enter", "Go to the column’s type"],
    ["T", "Trace where the row came from"],
    ["M", "Open the column’s menu"],
    ["Alt+← →", "Make the column narrower or wider"],
  ],
  Anywhere: [
    [shortcut("S"), "Save"],
    [shortcut("Enter"), "Run"],
    [`${shortcut("Z")} Y`, "Undo and redo"],
    ["F6", "Go to the next pane, or with Shift the one before"],
    ["?", "Show this sheet"],
  ],
};

export function HelpSheet() {
  if (!useHelpSheet((sheet) => sheet.open)) return null;
  return (
    <WorkDialog
      title="Keyboard shortcuts"
      className="help-sheet"
      onClose={() => useHelpSheet.setState({ open: false })}
    >
      {Object.entries(SECTIONS).map(([title, lines]) => (
        <section key={title}>
          <h3 className="section-title">{title}</h3>
          <dl>
            {lines.map(([keys, does]) => (
              <div key={keys}>
                <dt>{does}</dt>
                <dd>
                  <kbd>{keys}</kbd>
                </dd>
              </div>
            ))}
          </dl>
        </section>
      ))}
    </WorkDialog>
  );
}
