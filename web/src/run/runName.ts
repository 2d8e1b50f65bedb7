// The server knows a workflow's runs by its file's name. One with no file gets an id when it is first run, which
// the browser keeps under the page's address, and hands its runs over when it is saved.

import { create } from "zustand";
import { api, bodyOf } from "../api/client";
import { routeInUrl } from "../app/routes";
import { useDocument } from "../editor/document";
import { whilePending } from "../editor/pending";
import { recall, remember } from "./memory";

const useUnsaved = create<{ name?: string; key?: string }>(() => ({}));

// Read now, because opening the editor tidies the address.
const route = routeInUrl();
const startsAfresh = route.page === "editor" && route.isNew;

const keyForAddress = () => `unsaved runs ${location.pathname}`;

/** Undefined for a workflow that has never been saved or run. */
export function useRunName(): string | undefined {
  const saved = useDocument(({ name, etag }) => (etag === undefined ? undefined : name));
  return useUnsaved(({ name }) => name) ?? saved;
}

export function nameForRun(): string {
  const [file, unsaved] = [useDocument.getState(), useUnsaved.getState()];
  if (file.etag !== undefined) return file.name;
  if (unsaved.name) return unsaved.name;
  // Not randomUUID, which a page served over plain HTTP from another computer lacks.
  const bytes = [...crypto.getRandomValues(new Uint8Array(16))];
  const name = `unsaved:${bytes.map((byte) => byte.toString(16).padStart(2, "0")).join("")}`;
  remember("localStorage", keyForAddress(), name);
  useUnsaved.setState({ name, key: keyForAddress() });
  return name;
}

function forget() {
  const { key } = useUnsaved.getState();
  if (key) remember("localStorage", key, undefined);
  useUnsaved.setState({}, true);
}

/** Finds an unsaved workflow's runs again, and hands them over at its first save. Gives a way to stop. */
export function followFirstSave(): () => void {
  if (useDocument.getState().etag === undefined && !useUnsaved.getState().name) {
    useUnsaved.setState({ name: recall("localStorage", keyForAddress()), key: keyForAddress() });
    if (startsAfresh) forget();
  }
  return useDocument.subscribe(({ name, saved, etag }, before) => {
    const from = useUnsaved.getState().name;
    if (!from || saved === before.saved) return;
    // A save brings its ETag with it. Without one, the user has given this workflow up for the file of its name.
    if (etag === undefined) return forget();
    const adoption = api.POST("/api/workflows/{name}/adopt", { params: { path: { name } }, body: { from } });
    whilePending(adoption.then(bodyOf).finally(forget));
  });
}
