import { execFileSync, spawnSync } from "node:child_process";
import { once } from "node:events";
import * as fs from "node:fs";
import { get } from "node:http";
import { join } from "node:path";
import { KernelConnection, ServerConnection } from "@jupyterlab/services";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { WebSocket } from "ws";
import { findTool, testWith } from "../support/tools.js";
import { cli } from "./built.js";
import {
  code,
  notebookOf,
  PIXEL,
  prose,
  readJson,
  serve,
  sourcesOf,
  startJupyter,
  stopAll,
  writeNotebook,
} from "./served.js";
import { constant, processesNaming, scratchFolder, spin, until } from "./support.js";

console.debug = () => {};
const outside = scratchFolder();
const root = join(outside, "served");
fs.mkdirSync(root);
const server = await serve([root]);
const { api } = server;
test.after(stopAll);

const SPIN = `${spin}\n%run @spin(true, i32[1])`;
const saveOf = (content, fields) => ({ type: "notebook", format: "json", content, ...fields });

/** Unlike `fetch`, this sends any Host, and the path as it is. */
async function statusOf(path, headers) {
  const [response] = await once(get({ host: "127.0.0.1", port: server.port, path, headers }), "response");
  response.resume();
  return response.statusCode;
}

/** A client that speaks JSON frames, as a gateway does. */
async function connect({ origin, token }, kernel, session = "one") {
  const url = `${origin.replace("http", "ws")}/api/kernels/${kernel}/channels?session_id=${session}`;
  const socket = new WebSocket(url, { headers: { Authorization: `token ${token}` } });
  const messages = [];
  socket.on("message", (frame) => messages.push(JSON.parse(frame)));
  await once(socket, "open");
  const send = (code) => {
    const header = { msg_id: crypto.randomUUID(), msg_type: "execute_request", session, username: "", version: "5.3" };
    socket.send(JSON.stringify({ channel: "shell", header, parent_header: {}, metadata: {}, content: { code } }));
    return header.msg_id;
  };
  const next = (type, id) => {
    const isWanted = ({ header, parent_header }) => header.msg_type === type && parent_header.msg_id === id;
    return until(() => messages.find(isWanted), type);
  };
  return { socket, messages, send, next };
}

async function startKernel(host = server) {
  return (await host.api("POST", "kernels", { name: "lanebook" })).body.id;
}

test("every route wants the token, a loopback Host, and no foreign Origin", async () => {
  const { token, origin, port } = server;
  const authorized = { Authorization: `token ${token}` };
  const cases = [
    [200, "/api/kernels", authorized],
    [200, "/api/kernels", { Authorization: `Bearer ${token}`, Origin: origin }],
    [200, `/?token=${token}`, { Host: `localhost:${port}` }],
    [403, "/", {}],
    [403, "/static/explorer.js", {}],
    [403, "/api/contents?token=", {}],
    [403, "/api/kernels", { Authorization: `token ${token}x` }],
    [403, "/api/kernels", { ...authorized, Host: `rebound.example:${port}` }],
    [403, "/api/kernels", { ...authorized, Host: `localhost.example:${port}` }],
    [403, "/api/kernels", { ...authorized, Origin: "http://127.0.0.1:1" }],
    [403, "/api/kernels", { ...authorized, Origin: "null" }],
    [404, "/api/nothing", authorized],
    [400, "/api/contents/%E0%A4", authorized],
  ];
  for (const [status, path, headers] of cases)
    assert.is(await statusOf(path, headers), status, JSON.stringify(headers));

  const channels = `ws://127.0.0.1:${port}/api/kernels/${await startKernel()}/channels`;
  const refusal = async (url, options) => (await once(new WebSocket(url, options), "error"))[0].message;
  assert.match(await refusal(channels), "403");
  assert.match(await refusal(`${channels}?token=${token}`, { origin: "http://other.example" }), "403");
  assert.match(await refusal(`ws://127.0.0.1:${port}/api/kernels/none/channels?token=${token}`), "404");
});

test("nothing outside the folder is read, listed or written", async () => {
  fs.writeFileSync(join(outside, "secret.txt"), "secret");
  fs.writeFileSync(join(root, ".hidden"), "secret");
  fs.writeFileSync(join(root, "plain.txt"), "plain");
  const links = { file: "../secret.txt", folder: "..", dangling: "../new.txt", veiled: ".hidden", inner: "plain.txt" };
  for (const [name, target] of Object.entries(links)) fs.symlinkSync(target, join(root, name));

  const text = { type: "file", format: "text", content: "changed" };
  const paths = [
    "..%2Fsecret.txt",
    "file",
    "folder/secret.txt",
    "folder/new.txt",
    "dangling",
    ".hidden",
    "veiled",
    "a%00",
  ];
  for (const path of paths) {
    const answers = [
      await api("GET", `contents/${path}`),
      await api("PUT", `contents/${path}`, text),
      await api("DELETE", `contents/${path}`),
      await api("PATCH", `contents/${path}`, { path: "taken.txt" }),
      await api("POST", "contents", { copy_from: decodeURIComponent(path) }),
    ];
    assert.equal([path, ...answers.map(({ status }) => status)], [path, 404, 404, 404, 404, 404]);
  }
  assert.is(await statusOf(`/api/contents/../../../secret.txt?token=${server.token}`), 404);
  assert.is((await api("PATCH", "contents/plain.txt", { path: "folder/moved.txt" })).status, 404);
  assert.is((await api("POST", "contents/folder", { type: "notebook" })).status, 404);
  assert.equal(fs.readdirSync(outside).sort(), ["secret.txt", "served"]);
  assert.is(fs.readFileSync(join(outside, "secret.txt"), "utf8"), "secret");
  assert.equal((await api("GET", "contents")).body.content.map(({ name }) => name).sort(), ["inner", "plain.txt"]);

  assert.is((await api("PUT", "contents/inner", text)).status, 200);
  assert.equal(
    [fs.readlinkSync(join(root, "inner")), fs.readFileSync(join(root, "plain.txt"), "utf8")],
    ["plain.txt", "changed"],
  );
});

test("files and folders are created, copied, renamed and deleted, and never over another", async () => {
  assert.is((await api("PUT", "contents/d%20%C3%A9", { type: "directory" })).status, 201);
  const make = async (request) => (await api("POST", "contents/d é", request)).body.path;
  assert.equal(
    [
      await make({ type: "notebook" }),
      await make({ type: "notebook" }),
      await make({ copy_from: "d é/Untitled.ipynb" }),
    ],
    ["d é/Untitled.ipynb", "d é/Untitled1.ipynb", "d é/Untitled-Copy.ipynb"],
  );
  assert.is((await api("PATCH", "contents/d é/Untitled.ipynb", { path: "d é/Untitled1.ipynb" })).status, 409);
  assert.is((await api("PATCH", "contents/d é/Untitled.ipynb", { path: "d é/b.ipynb" })).body.name, "b.ipynb");
  assert.is((await api("DELETE", "contents/d é")).status, 400);
  assert.is((await api("DELETE", "contents/d é/b.ipynb")).status, 204);
  assert.equal(fs.readdirSync(join(root, "d é")).sort(), ["Untitled-Copy.ipynb", "Untitled1.ipynb"]);
});

test("a save keeps the mode, and a stale or invalid one is refused", async () => {
  const file = writeNotebook(root, "saved.ipynb", code("first"));
  fs.chmodSync(file, 0o660);
  const save = (source, base_hash) =>
    api("PUT", "contents/saved.ipynb", saveOf(notebookOf(code(source)), { base_hash }));
  const { hash } = (await api("GET", "contents/saved.ipynb")).body;
  const racing = await Promise.all([save("one tab", hash), save("another tab", hash)]);
  assert.equal(racing.map(({ status }) => status).sort(), [200, 409]);
  assert.is(fs.statSync(file).mode & 0o777, 0o660);

  writeNotebook(root, "saved.ipynb", code("an editor"));
  assert.is((await save("late", racing.find(({ status }) => status === 200).body.hash)).status, 409);
  assert.is((await save("new", null)).status, 409);
  assert.is((await api("PUT", "contents/saved.ipynb", saveOf({ nbformat: 4, cells: 7 }))).status, 400);
  assert.equal(sourcesOf(file), ["an editor"]);
});

test("a damaged notebook gets an error that says where", async () => {
  const damaged = [
    ['{\n"cells": [\n{"a" 1}', /not JSON at line 3/],
    ["", /is empty/],
    ['{\n<<<<<<< HEAD\n"cells": []', /line 2 .* merge conflict/],
    [Buffer.from('{"é": 1}', "latin1"), /not UTF-8/],
    ['{"nbformat": 3, "worksheets": []}', /only version 4/],
    [JSON.stringify(notebookOf(code("a"), code(7))), /cells\[1\]\.source: expected a text/],
  ];
  for (const [content, expected] of damaged) {
    fs.writeFileSync(join(root, "damaged.ipynb"), content);
    const { status, body } = await api("GET", "contents/damaged.ipynb");
    assert.is(status, 400);
    assert.match(body.message, expected);
  }
});

test("an older notebook with a byte order mark and repeated ids opens, and what is unknown survives a save", async () => {
  const future = { id: "c0", cell_type: "diagram", metadata: {}, shapes: [1] };
  const old = { ...notebookOf(code(["a\n", "b"]), prose("c", { id: undefined }), future), nbformat_minor: 2, extra: 1 };
  fs.writeFileSync(join(root, "old.ipynb"), `\ufeff${JSON.stringify(old, null, 1).replaceAll("\n", "\r\n")}`);
  const { content } = (await api("GET", "contents/old.ipynb")).body;
  assert.is(content.cells[0].source, "a\nb");
  await api("PUT", "contents/old.ipynb", saveOf(content));
  const cells = [old.cells[0], prose(["c"], { id: "cell-2" }), { ...future, id: "cell-3" }];
  assert.equal(readJson(join(root, "old.ipynb")), { ...old, nbformat_minor: 5, cells });
});

test("a session is found again by its path, runs in its folder, and speaks the binary framing", async () => {
  fs.mkdirSync(join(root, "work"));
  fs.writeFileSync(join(root, "work/seven.mlir"), constant("seven", 7));
  const request = { path: "work/a.ipynb", name: "a", type: "notebook", kernel: { name: "lanebook" } };
  const { status, body: session } = await api("POST", "sessions", request);
  assert.equal([status, (await api("POST", "sessions", request)).body.id], [201, session.id]);
  assert.is((await api("POST", "sessions", { path: "b", kernel: { name: "python3" } })).status, 404);
  assert.is((await api("PATCH", `sessions/${session.id}`, { path: "work/b.ipynb" })).body.path, "work/b.ipynb");

  const serverSettings = ServerConnection.makeSettings({ baseUrl: server.origin, token: server.token });
  const kernel = new KernelConnection({ model: session.kernel, serverSettings });
  const run = async (code) => (await kernel.requestExecute({ code }).done).content.status;
  try {
    assert.is(await run("%load seven.mlir # ✓ 😀\n%expect @seven() == 7"), "ok");
    assert.is(kernel._ws.protocol, "v1.kernel.websocket.jupyter.org");
    await kernel.restart();
    assert.is(await run("%run @seven()"), "error");
  } finally {
    kernel.dispose();
  }
  assert.is((await api("DELETE", `sessions/${session.id}`)).status, 204);
  assert.is((await api("GET", `kernels/${session.kernel.id}`)).status, 404);
});

test("what a dropped websocket missed is sent when it returns, to it alone, and a malformed frame harms nothing", async () => {
  const kernel = await startKernel();
  const [first, other] = [await connect(server, kernel), await connect(server, kernel, "other")];
  for (const frame of ["{", "null", '{"header": {}}', Buffer.alloc(3)]) first.socket.send(frame);
  const spinning = first.send(SPIN);
  await first.next("stream", spinning);
  first.socket.terminate();
  while ((await api("GET", `kernels/${kernel}`)).body.connections > 1);
  assert.is((await api("POST", `kernels/${kernel}/interrupt`)).status, 204);
  await other.next("status", other.send("N = 1"));

  const again = await connect(server, kernel);
  assert.is((await again.next("execute_reply", spinning)).content.ename, "Interrupted");
  const types = ({ messages }) => messages.filter((m) => m.parent_header.msg_id === spinning).map((m) => m.msg_type);
  await until(() => types(again).length === 3, "the idle status");
  assert.equal(types(again), ["error", "execute_reply", "status"]);
  assert.not(types(other).includes("execute_reply"));
});

for (const signal of ["SIGINT", "SIGKILL"]) {
  test(`${signal} during a cell leaves no process or temporary file`, async () => {
    const doomed = await serve([root]);
    const client = await connect(doomed, await startKernel(doomed));
    await client.next("stream", client.send(SPIN));
    assert.is(processesNaming(doomed.temporary).length, 1);
    doomed.child.kill(signal);
    await doomed.ended;
    await until(() => processesNaming(doomed.temporary).length === 0, "the executor to end");
    assert.equal(fs.readdirSync(doomed.temporary), []);
  });
}

test("a server killed in the middle of a save leaves the old notebook, and its draft is cleared away", async () => {
  const file = writeNotebook(root, "killed/a.ipynb", code("old"));
  const saboteur = join(scratchFolder(), "die-while-writing.cjs");
  fs.writeFileSync(
    saboteur,
    `const fs = require("fs"), write = fs.writeFileSync;
    fs.writeFileSync = (file, data, options) => { write(file, data.slice(0, 20), options); process.kill(process.pid, 9); };`,
  );
  const doomed = await serve([root], { NODE_OPTIONS: `--require ${saboteur}` });
  await doomed.api("PUT", "contents/killed/a.ipynb", saveOf(notebookOf(code("new")))).catch(() => {});
  assert.equal(await doomed.ended, [null, "SIGKILL"]);
  assert.equal([sourcesOf(file), fs.readdirSync(join(root, "killed")).length], [["old"], 2]);
  await api("GET", "contents/killed");
  assert.equal(fs.readdirSync(join(root, "killed")), ["a.ipynb"]);
});

test("serve says what is wrong with its arguments", () => {
  const cases = [
    [[join(root, "missing")], 1, /no folder or notebook/],
    [[root, "--port", "x"], 2, /--port takes/],
    [[root, "--port", server.port], 1, /is in use/],
    [["--remote", "hub"], 2, /http or https/],
    [["--remote", `${server.origin}/?token=wrong`], 1, /wants a valid token/],
  ];
  for (const [args, status, message] of cases) {
    const result = spawnSync(process.execPath, [cli, "serve", ...args], { encoding: "utf8", timeout: 60_000 });
    assert.is(result.status, status);
    assert.match(result.stderr, message);
  }
});

testWith(
  ["jupyter-lab"],
  "JupyterLab runs cells through the gateway, and both save a notebook to the same bytes",
  async () => {
    const gateway = [`--gateway-url=${server.origin}`, `--GatewayClient.auth_token=${server.token}`];
    const lab = await startJupyter("jupyter-lab", root, gateway);
    assert.equal(Object.keys((await lab.api("GET", "kernelspecs")).body.kernelspecs), ["lanebook"]);
    const request = { path: "lab.ipynb", type: "notebook", name: "", kernel: { name: "lanebook" } };
    const { kernel } = (await lab.api("POST", "sessions", request)).body;
    const client = await connect(lab, kernel.id);
    const { content: result } = await client.next("execute_result", client.send(`${constant("f", 42)}\n%run @f()`));
    assert.match(result.data["text/plain"], "42");
    client.socket.close();

    const outputs = [
      { output_type: "execute_result", ...result },
      { output_type: "stream", name: "stdout", text: "é\n😀\n" },
      { output_type: "display_data", metadata: {}, data: { "image/png": PIXEL, "application/json": ["a", "b"] } },
    ];
    const attached = prose("![a](attachment:a.png)\n", { attachments: { "a.png": { "image/png": PIXEL } } });
    const notebook = {
      ...notebookOf(code("a\nb", { outputs, metadata: { mine: [1] } }), attached),
      metadata: { z: 1, a: {} },
    };
    await lab.api("PUT", "contents/lab.ipynb", saveOf(notebook));
    const { content } = (await api("GET", "contents/lab.ipynb")).body;
    assert.equal(content, notebook);
    await api("PUT", "contents/ours.ipynb", saveOf(content));
    assert.is(fs.readFileSync(join(root, "ours.ipynb"), "utf8"), fs.readFileSync(join(root, "lab.ipynb"), "utf8"));

    await api("POST", "contents", { type: "notebook" });
    const python = join(fs.realpathSync(findTool("jupyter-lab")), "../python");
    const validate =
      "import json, nbformat, pathlib, sys\nfor f in sys.argv[1:]: nbformat.validate(json.loads(pathlib.Path(f).read_bytes()))";
    execFileSync(python, ["-W", "error", "-c", validate, "ours.ipynb", "Untitled.ipynb"], { cwd: root });
  },
);

test.run();
