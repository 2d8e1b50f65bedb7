import { type ChildProcess, execFileSync, spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { expect } from "@playwright/test";

function binary(): string {
  if (!process.env.ROWLOOM_BIN) throw new Error("Set ROWLOOM_BIN to the rowloom binary to test.");
  return resolve(process.env.ROWLOOM_BIN);
}

async function freePort(): Promise<number> {
  const probe = createServer().listen(0, "127.0.0.1");
  await once(probe, "listening");
  const { port } = probe.address() as AddressInfo;
  await once(probe.close(), "close");
  return port;
}

/** A real `rowloom serve`, on a workspace and a cache of its own. */
export class Server {
  private readonly root = mkdtempSync(join(tmpdir(), "rowloom-browser-"));
  readonly folder = join(this.root, "workspace");
  readonly token = randomUUID();
  private readonly env = {
    ...process.env,
    ROWLOOM_TOKEN: this.token,
    ROWLOOM_CACHE_DIR: join(this.root, "cache"),
    ROWLOOM_STATE_DIR: join(this.root, "state"),
  };
  private port = 0;
  private child?: ChildProcess;

  url(path: string): string {
    return `http://127.0.0.1:${this.port}${path}`;
  }

  async start() {
    mkdirSync(this.folder, { recursive: true });
    this.port ||= await freePort();
    const args = ["serve", this.folder, "--port", `${this.port}`, "--no-open"];
    const child = spawn(binary(), args, { env: this.env, stdio: ["ignore", "ignore", "pipe"] });
    this.child = child;
    let log = "";
    child.stderr.on("data", (chunk) => {
      log += chunk;
    });
    await once(child, "spawn");
    while (!(await fetch(this.url("/api/health")).catch(() => undefined))?.ok) {
      if (!this.isRunning()) throw new Error(`The server did not start:\n${log}`);
      await sleep(50);
    }
  }

  private isRunning(): boolean {
    return this.child?.exitCode === null && this.child.signalCode === null;
  }

  async stop(signal?: NodeJS.Signals) {
    if (this.child && this.isRunning() && this.child.kill(signal)) await once(this.child, "exit");
  }

  async dispose() {
    await this.stop();
    // A worker may outlive the server by a moment, and write to the cache while it is being removed.
    await expect(() => rmSync(this.root, { recursive: true, force: true })).toPass({ timeout: 15_000 });
  }

  /** Runs the command line in the workspace, and throws if it fails. */
  command(...args: string[]): string {
    return execFileSync(binary(), args, { cwd: this.folder, env: this.env, encoding: "utf8", stdio: "pipe" });
  }

  /** Saves a connection, given as a URL or as JSON. */
  connect(name: string, input: string) {
    execFileSync(binary(), ["connection", "set", name], { env: this.env, input, stdio: "pipe" });
  }

  write(path: string, text: string | Buffer) {
    mkdirSync(dirname(join(this.folder, path)), { recursive: true });
    writeFileSync(join(this.folder, path), text);
  }

  read(path: string): string {
    return readFileSync(join(this.folder, path), "utf8");
  }

  has(path: string): boolean {
    return existsSync(join(this.folder, path));
  }

  writeWorkflow(name: string, workflow: object) {
    this.write(`${name}.json`, JSON.stringify({ version: 1, edges: [], ...workflow }));
  }

  readWorkflow(name: string) {
    return JSON.parse(this.read(`${name}.json`));
  }
}
