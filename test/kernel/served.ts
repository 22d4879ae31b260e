/** `lanebook serve` and Jupyter as real processes on loopback, and notebooks for them. */
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { findTool } from "../support/tools.js";
import { cli } from "./built.js";
import { scratchFolder, until } from "./support.js";

execFileSync(process.execPath, ["--import", "tsx", "renderers/build.ts", join(cli, "../../..")]);

const children = [];
// Each scratch folder has a listener that removes it.
process.setMaxListeners(50);

function start(program, args, env) {
  const child = spawn(program, args, { env: { ...process.env, ...env } });
  const started = { child, log: "", ended: once(child, "close") };
  for (const stream of [child.stdout, child.stderr]) {
    stream.on("data", (chunk) => {
      started.log += chunk;
    });
  }
  children.push(started);
  return started;
}

function waitForLog(started, pattern) {
  return until(() => {
    if (started.child.exitCode !== null) throw new Error(started.log);
    return pattern.exec(started.log);
  }, `${pattern}`);
}

/** The last first, since a Jupyter server waits for its gateway while it stops. */
export async function stopAll() {
  for (const { child, ended } of children.splice(0).reverse()) {
    child.kill();
    const deadline = setTimeout(() => child.kill("SIGKILL"), 15_000);
    await ended;
    clearTimeout(deadline);
  }
}

function apiOf(origin, token) {
  return async (method, path, body) => {
    const headers = { Authorization: `token ${token}` };
    const response = await fetch(`${origin}/api/${path}`, { method, headers, body: body && JSON.stringify(body) });
    const text = await response.text();
    return { status: response.status, body: text && JSON.parse(text) };
  };
}

/** `temporary` is the server's TMPDIR, which its executors name on their command lines. */
export async function serve(args, env = {}) {
  const temporary = scratchFolder();
  const started = start(process.execPath, [cli, "serve", "--port", "0", ...args], { TMPDIR: temporary, ...env });
  const [, url] = await waitForLog(started, /(http:\S+token=\S+)\n/);
  const { origin, port, searchParams } = new URL(url);
  const token = searchParams.get("token");
  return Object.assign(started, { url, origin, port, token, temporary, api: apiOf(origin, token) });
}

/** A Jupyter server with nothing of the user's. `home` is its data folder, where a kernel can be installed. */
export async function startJupyter(program, root, flags = []) {
  const home = scratchFolder();
  const env = { JUPYTER_DATA_DIR: home, JUPYTER_CONFIG_DIR: home, JUPYTER_RUNTIME_DIR: home };
  const common = ["--no-browser", "--allow-root", "--ip=127.0.0.1", "--port=0", "--IdentityProvider.token=jupyter"];
  const started = start(findTool(program), [...common, `--ServerApp.root_dir=${root}`, ...flags], env);
  const [, origin, prefix = ""] = await waitForLog(started, /(http:\/\/127\.0\.0\.1:[1-9]\d*)(\/user\/\w+)?\//);
  const api = apiOf(origin + prefix, "jupyter");
  // It prints its URL before it listens.
  while (started.child.exitCode === null && !(await api("GET", "status").catch(() => undefined))) await sleep(100);
  return { origin: origin + prefix, token: "jupyter", home, api, child: started.child };
}

/** A JupyterHub with one user, whose server it has spawned on `root`, with Lanebook's kernel installed. */
export async function startHub(root) {
  const home = scratchFolder();
  const temporary = scratchFolder();
  const token = crypto.randomUUID();
  const [port, hubPort, proxyPort] = await freePorts(3);
  const jupyterFolders = { JUPYTER_DATA_DIR: home, JUPYTER_CONFIG_DIR: home, JUPYTER_RUNTIME_DIR: home };
  execFileSync(process.execPath, [cli, "install"], { env: { ...process.env, ...jupyterFolders } });
  const config = {
    JupyterHub: {
      bind_url: `http://127.0.0.1:${port}`,
      hub_bind_url: `http://127.0.0.1:${hubPort}`,
      authenticator_class: "null",
      spawner_class: "simple",
      db_url: "sqlite:///:memory:",
      cookie_secret_file: join(home, "secret"),
      api_tokens: { [token]: "ada" },
    },
    Authenticator: { allowed_users: ["ada"] },
    ConfigurableHTTPProxy: { api_url: `http://127.0.0.1:${proxyPort}`, pid_file: join(home, "proxy.pid") },
    SimpleLocalProcessSpawner: { home_dir_template: home },
    Spawner: {
      args: ["--allow-root"],
      notebook_dir: root,
      environment: { ...jupyterFolders, TMPDIR: temporary },
      http_timeout: 120,
    },
  };
  const configFile = join(home, "hub.json");
  writeFileSync(configFile, JSON.stringify(config));
  await waitForLog(start(findTool("jupyterhub"), ["-f", configFile], jupyterFolders), /JupyterHub is now running/);
  const hub = apiOf(`http://127.0.0.1:${port}/hub`, token);
  await hub("POST", "users/ada/server");
  for (let user = {}; !user.server; await sleep(100)) {
    user = (await hub("GET", "users/ada")).body;
    if (!user.server && !user.pending) throw new Error(children.at(-1).log);
  }
  const origin = `http://127.0.0.1:${port}/user/ada`;
  return { origin, token, temporary, api: apiOf(origin, token) };
}

async function freePorts(count) {
  const servers = Array.from({ length: count }, () => createServer().listen(0, "127.0.0.1"));
  await Promise.all(servers.map((server) => once(server, "listening")));
  const ports = servers.map((server) => server.address().port);
  await Promise.all(servers.map((server) => once(server.close(), "close")));
  return ports;
}

export function code(source, fields = {}) {
  return { cell_type: "code", metadata: {}, execution_count: null, outputs: [], source, ...fields };
}

export function prose(source, fields = {}) {
  return { cell_type: "markdown", metadata: {}, source, ...fields };
}

export function notebookOf(...cells) {
  return { nbformat: 4, nbformat_minor: 5, metadata: {}, cells: cells.map((cell, at) => ({ id: `c${at}`, ...cell })) };
}

export function writeNotebook(folder, name, ...cells) {
  const file = join(folder, name);
  mkdirSync(join(file, ".."), { recursive: true });
  writeFileSync(file, JSON.stringify(notebookOf(...cells)));
  return file;
}

export function readJson(file) {
  return JSON.parse(readFileSync(file, "utf8"));
}

export function sourcesOf(file) {
  return readJson(file).cells.map(({ source }) => [source].flat().join(""));
}

export const PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";

/** Each of these would set `window.hacked`, fetch from the server at `origin`, or cover the page. */
export function hostileHtml(origin) {
  return [
    "<script>window.hacked = 1</script>",
    '<img src="x" onerror="window.hacked = 1">',
    '<a href="javascript:window.hacked = 1">trap</a>',
    `<img src="${origin}/leak.png" alt="tracker">`,
    `<p style="position:fixed;inset:0;background:url(${origin}/leak.png)">cover</p>`,
    "<style>body { display: none }</style>",
    '<svg onload="window.hacked = 1"></svg><iframe srcdoc="<script>parent.hacked = 1</script>"></iframe>',
    "<b>harmless</b>",
  ].join("\n");
}
