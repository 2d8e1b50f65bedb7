import { Command } from "cmdk";
import { Search } from "lucide-react";
import { useState } from "react";
import { FunctionHelp } from "./FunctionHelp";
import {
  columnSuggestions,
  functionSuggestion,
  parameterSuggestions,
  type Suggestion,
  tableSuggestions,
} from "./suggestions";
import { searchFunctions, type Vocabulary } from "./vocabulary";

const MOST_COLUMNS = 200;

interface Props {
  vocabulary: Vocabulary;
  /** Lists the columns, tables and parameters too. */
  withNames?: boolean;
  onPick: (insert: Suggestion["insert"]) => void;
}

function nameGroups(vocabulary: Vocabulary, search: string): [string, Suggestion[]][] {
  const matches = ({ label }: Suggestion) => label.toLowerCase().includes(search.trim().toLowerCase());
  return [
    ["Tables", tableSuggestions(vocabulary).filter(matches)],
    ["Columns", columnSuggestions(vocabulary.columns).filter(matches).slice(0, MOST_COLUMNS)],
    ["Parameters", parameterSuggestions(vocabulary).filter(matches)],
  ];
}

function functionGroups(vocabulary: Vocabulary, search: string): [string, Suggestion[]][] {
  const found = searchFunctions(vocabulary.functions, search).map((info) =>
    functionSuggestion(info, vocabulary),
  );
  if (search) return [["Functions", found]];
  const categories = new Set(vocabulary.functions.map(({ category }) => category));
  return [...categories].map((name) => [name, found.filter(({ info }) => info?.category === name)]);
}

const keyOf = ({ kind, label, detail }: Suggestion) => JSON.stringify([kind, label, detail]);

/** A searchable list of what a formula can use, with help for the function under the pointer. */
export function Reference({ vocabulary, withNames, onPick }: Props) {
  const [search, setSearch] = useState("");
  const [active, setActive] = useState("");
  const groups = [
    ...(withNames ? nameGroups(vocabulary, search) : []),
    ...functionGroups(vocabulary, search),
  ];
  const info = groups.flatMap(([, items]) => items).find((item) => keyOf(item) === active)?.info;
  const label = withNames ? "Search columns and functions" : "Search functions";

  return (
    <Command
      className="reference"
      label={label}
      shouldFilter={false}
      vimBindings={false}
      value={active}
      onValueChange={setActive}
    >
      <div className="picker-search">
        <Search size={14} />
        <Command.Input placeholder={label} value={search} onValueChange={setSearch} />
      </div>
      <Command.List label="Things to insert">
        <Command.Empty>Nothing matches.</Command.Empty>
        {groups
          .filter(([, items]) => items.length > 0)
          .map(([heading, items]) => (
            <Command.Group key={heading} heading={heading}>
              {items.map((item) => (
                <Command.Item
                  key={keyOf(item)}
                  value={keyOf(item)}
                  aria-label={item.label}
                  data-kind={item.kind}
                  onSelect={() => onPick(item.insert)}
                >
                  <samp className={`truncate code-${item.kind}`}>{item.label}</samp>
                  <span className="truncate">{item.detail}</span>
                </Command.Item>
              ))}
            </Command.Group>
          ))}
      </Command.List>
      {info && <FunctionHelp info={info} />}
    </Command>
  );
}
