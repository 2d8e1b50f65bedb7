import type { PreviewTarget } from "../api/queries";
import { useColumnSteps } from "../columns/useColumnSteps";
import { useLook } from "./look";

/** Makes a Sort node of the order that the rows are being looked at in. Undefined if they are not sorted. */
export function useKeepSort({ node, port, view }: PreviewTarget): (() => void) | undefined {
  const [look, changeLook] = useLook(node, port);
  const steps = useColumnSteps();
  const by = view?.sort?.map(({ column, descending }) => (descending ? { column, descending } : { column }));
  return (
    by &&
    (() => {
      changeLook({ view: { ...look.view, sort: undefined } });
      steps.sort({ node, port: port ?? "" }, by);
    })
  );
}
