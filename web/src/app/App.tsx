import { QueryClientProvider } from "@tanstack/react-query";
import { Toaster } from "sonner";
import { queryClient } from "../api/queries";
import { EditorPage } from "../editor/EditorPage";
import { HomePage } from "../home/HomePage";
import { MissingPage } from "./MissingPage";
import { routeInUrl } from "./routes";

const route = routeInUrl();

// A page that the Back button brings out of the browser's cache has given up its draft, and missed what happened since.
window.addEventListener("pageshow", ({ persisted }) => persisted && location.reload());

export function App() {
  return (
    <QueryClientProvider client={queryClient}>
      {route.page === "home" && <HomePage />}
      {route.page === "editor" && <EditorPage route={route} />}
      {route.page === "unknown" && <MissingPage title="There is nothing at this address" name={route.name} />}
      <Toaster position="bottom-center" theme="system" toastOptions={{ className: "toast" }} />
    </QueryClientProvider>
  );
}
