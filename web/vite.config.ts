import react from "@vitejs/plugin-react";
import { defineConfig } from "vite";

const server = process.env.ROWLOOM_URL ?? "http://127.0.0.1:7878";

export default defineConfig({
  plugins: [react()],
  build: {
    // The content security policy refuses fonts in data: URLs.
    assetsInlineLimit: 0,
    // The app is served from the same machine, so one bundle is the fastest to load.
    chunkSizeWarningLimit: 1200,
  },
  server: {
    proxy: {
      "/api": {
        target: server,
        changeOrigin: true,
        headers: {
          Origin: new URL(server).origin,
          Authorization: `Bearer ${process.env.ROWLOOM_TOKEN ?? ""}`,
        },
      },
    },
  },
});
