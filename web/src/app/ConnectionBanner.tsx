import { Unplug } from "lucide-react";
import { useEffect } from "react";
import { api, useConnection } from "../api/client";
import { queryClient } from "../api/queries";

const RETRY_MS = 1500;

async function reconnect() {
  const result = await api.GET("/api/nodes").catch(() => undefined);
  if (result?.response.ok) await queryClient.invalidateQueries();
}

/** Says so while the server is away, and picks up again by itself when it is back. */
export function ConnectionBanner() {
  const state = useConnection((connection) => connection.state);

  useEffect(() => {
    if (state === "connected") return;
    const timer = setInterval(reconnect, RETRY_MS);
    return () => clearInterval(timer);
  }, [state]);

  if (state === "connected") return null;
  return (
    <div className="banner" role="alert">
      <Unplug size={15} />
      {state === "unreachable" ? (
        <p>
          <strong>The Rowloom server is not answering.</strong> Keep this page open and nothing is lost: start{" "}
          <code>rowloom serve</code> again and it will reconnect.
        </p>
      ) : (
        <p>
          <strong>The server no longer accepts this page’s token.</strong> Open the link that{" "}
          <code>rowloom serve</code> printed in another tab, then carry on here.
        </p>
      )}
    </div>
  );
}
