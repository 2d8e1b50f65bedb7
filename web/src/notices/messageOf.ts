import { noticesOf } from "../api/client";
import { catalogueQuery, queryClient } from "../api/queries";
import { currentWorkflow } from "../graph/store";
import { inScreenWords } from "./wording";

/** Why something failed, in one message and in the screen's words. */
export function messageOf(error: unknown): string {
  const notices = noticesOf(error);
  const notice = notices.find(({ level }) => level === "error") ?? notices[0];
  const catalogue = queryClient.getQueryData(catalogueQuery.queryKey) ?? [];
  return notice ? inScreenWords(notice, catalogue, currentWorkflow().nodes).message : "";
}
