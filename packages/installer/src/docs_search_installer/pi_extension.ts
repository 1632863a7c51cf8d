// Gives a pi without built-in MCP the docs-search tools. Installed by docs-search-install.
//
// It starts the docs-search entry of the mcp.json one folder up, which newer versions of pi read
// by themselves. DOCS_SEARCH_MCP_CMD overrides the command.

import { spawn } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { createInterface } from "node:readline";

const NAME = "docs-search";
const START_LIMIT_MS = 60_000;
// The user's and a project's copy of this file would otherwise both register the tools.
const ACTIVE = Symbol.for("docs-search.pi-extension");

function readEntry() {
  const file = new URL("../mcp.json", import.meta.url);
  const text = existsSync(file) ? readFileSync(file, "utf8").trim() : "";
  return (text && JSON.parse(text).mcpServers?.[NAME]) || {};
}

// A program alone keeps the entry's arguments. A whole command line replaces them.
function commandLine(entry) {
  const override = process.env.DOCS_SEARCH_MCP_CMD?.trim();
  const args = entry.args ?? [];
  if (!override) return [entry.command ?? "docs-search-mcp", ...args];
  if (existsSync(override)) return [override, ...args];
  const words = [...override.matchAll(/"([^"]*)"|'([^']*)'|(\S+)/g)];
  const argv = words.map((word) => word[1] ?? word[2] ?? word[3]);
  return argv.some((word) => /^--(url|dir)\b/.test(word)) ? argv : [...argv, ...args];
}

class Connection {
  pending = new Map();
  lastId = 0;
  complaint = "";
  failure = undefined;

  constructor(entry) {
    const [program, ...args] = commandLine(entry);
    this.child = spawn(program, args, { env: { ...process.env, ...entry.env }, windowsHide: true });
    this.child.on("error", (error) => this.fail(error.message));
    this.child.on("close", (code) => this.fail(this.complaint.trim() || `it exited with ${code}`));
    this.child.stdin.on("error", () => {}); // "close" reports the cause
    this.child.stderr.setEncoding("utf8").on("data", (text) => {
      this.complaint = (this.complaint + text).slice(-2000);
    });
    createInterface({ input: this.child.stdout }).on("line", (line) => this.receive(line));
  }

  async start() {
    const signal = AbortSignal.timeout(START_LIMIT_MS);
    const clientInfo = { name: "pi-docs-search", version: "2" };
    const hello = { protocolVersion: "2025-06-18", capabilities: {}, clientInfo };
    this.instructions = (await this.request("initialize", hello, signal)).instructions;
    this.send({ method: "notifications/initialized" });
    this.tools = (await this.request("tools/list", {}, signal)).tools;
  }

  request(method, params, signal) {
    const id = ++this.lastId;
    let cancel;
    return new Promise((resolve, reject) => {
      signal?.throwIfAborted();
      if (this.failure) throw this.failure;
      cancel = () => {
        this.send({ method: "notifications/cancelled", params: { requestId: id } });
        reject(signal.reason);
      };
      signal?.addEventListener("abort", cancel);
      this.pending.set(id, { resolve, reject });
      this.holdPiOpen();
      this.send({ id, method, params });
    }).finally(() => {
      signal?.removeEventListener("abort", cancel);
      this.pending.delete(id);
      this.holdPiOpen();
    });
  }

  // Only while a reply is due: an idle child must not keep `pi -p` from exiting.
  holdPiOpen() {
    const { stdin, stdout, stderr } = this.child;
    for (const handle of [this.child, stdin, stdout, stderr]) {
      handle[this.pending.size ? "ref" : "unref"]?.();
    }
  }

  send(message) {
    this.child.stdin.write(JSON.stringify({ jsonrpc: "2.0", ...message }) + "\n");
  }

  receive(line) {
    try {
      const { id, result, error } = JSON.parse(line);
      if (error) this.pending.get(id)?.reject(new Error(error.message));
      else this.pending.get(id)?.resolve(result);
    } catch {
      this.complaint += `${line}\n`;
    }
  }

  fail(cause) {
    this.failure ??= new Error(`docs-search-mcp stopped: ${cause}`);
    for (const { reject } of this.pending.values()) reject(this.failure);
  }

  close() {
    this.child.stdin.end();
  }
}

export default async function (pi) {
  const entry = readEntry();
  const hasBuiltInMcp = typeof pi.registerMcpServer === "function";
  if ((hasBuiltInMcp && entry.command) || entry.enabled === false || globalThis[ACTIVE]) return;
  globalThis[ACTIVE] = true;

  let connection;
  let ready;
  // A proxy that has stopped is started again by the next call.
  function connect() {
    if (!connection || connection.failure) {
      const fresh = (connection = new Connection(entry));
      ready = fresh.start().then(
        () => fresh,
        (error) => {
          fresh.fail(error.message);
          fresh.child.kill();
          throw error;
        },
      );
    }
    return ready;
  }

  pi.on("session_shutdown", () => {
    globalThis[ACTIVE] = false;
    connection?.close();
  });

  try {
    await connect();
  } catch (error) {
    // pi stays usable without the tools.
    pi.on("session_start", (_event, context) => {
      if (context.hasUI) context.ui.notify(error.message, "error");
      else console.error(error.message);
    });
    return;
  }

  for (const tool of connection.tools) {
    pi.registerTool({
      name: tool.name,
      label: tool.title ?? tool.name,
      description: tool.description,
      parameters: tool.inputSchema,
      async execute(_id, args, signal) {
        const call = { name: tool.name, arguments: args };
        const { content, isError } = await (await connect()).request("tools/call", call, signal);
        if (isError) throw new Error(content.map((block) => block.text).join("\n"));
        return { content, details: {} };
      },
    });
  }

  const { instructions } = connection;
  if (instructions) {
    pi.on("before_agent_start", (event) => ({
      systemPrompt: `${event.systemPrompt}\n\n${instructions}`,
    }));
  }
}
