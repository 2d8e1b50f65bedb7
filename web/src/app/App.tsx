import { QueryClientProvider } from "@tanstack/react-query";
import { Toaster } from "sonner";
import { queryClient } from "../api/queries";
import { EditorPage } from "../editor/EditorPage";
import { HomePage } from "../home/HomePage";
import { workflowInUrl } from "./routes";

const route = workflowInUrl();

export function App() {
  return (
    <QueryClientProvider client={queryClient}>
      {route ? <EditorPage name={route.name} sources={route.sources} /> : <HomePage />}
      <Toaster position="bottom-center" theme="system" toastOptions={{ className: "toast" }} />
    </QueryClientProvider>
  );
}
