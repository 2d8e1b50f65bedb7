import type { NodeInfo, Notice, WorkflowNode } from "../api/types";
import { nodeSettings, optionsOf, type Setting, settingsOf } from "../forms/schema";
import { nodeTitle } from "../graph/names";
import { TYPES } from "../overrides/types";
import { portTitle } from "../ui/format";

type Phrase = NonNullable<Notice["message_parts"]>;
type Term = NonNullable<Phrase[number]["term"]>;

function withInnerSettings(setting: Setting): Setting[] {
  return [setting, ...settingsOf(setting.schema.items ?? {})];
}

/** A notice with the screen's labels wherever the server has marked a key or an id. The rest is left as it is. */
export function inScreenWords(notice: Notice, catalogue: NodeInfo[], nodes: WorkflowNode[]): Notice {
  if (!notice.message_parts && !notice.hint_parts) return notice;
  const nodeOf = (id: string | undefined) => nodes.find((node) => node.id === id);
  const infoOf = (type: string | undefined) => catalogue.find((info) => info.type === type);
  const owners = [infoOf(nodeOf(notice.node)?.type) ?? [], infoOf("source") ?? [], catalogue].flat();
  const settings = owners.flatMap(nodeSettings).flatMap(withInnerSettings);
  const schemaOf = (name: string) => settings.find((setting) => setting.name === name)?.schema ?? {};
  const quoted = (label: string | undefined) => label && `"${label}"`;

  function labelOf(term: Term): string | undefined {
    switch (term.kind) {
      case "setting":
        return quoted(schemaOf(term.name).title);
      case "choice":
        return quoted(optionsOf(schemaOf(term.setting))?.find(({ value }) => value === term.value)?.label);
      case "port":
        return quoted(portTitle(term.name));
      case "node": {
        const node = nodeOf(term.id);
        return quoted(node && nodeTitle(node, infoOf(node.type)));
      }
      case "type":
        return TYPES[term.name].label;
      case "label":
        return term.label;
    }
  }

  const spoken = (phrase: Phrase | undefined) =>
    phrase?.map(({ text, term }) => (term && labelOf(term)) ?? text).join("");
  return {
    ...notice,
    message: spoken(notice.message_parts) ?? notice.message,
    hint: spoken(notice.hint_parts) ?? notice.hint,
  };
}
