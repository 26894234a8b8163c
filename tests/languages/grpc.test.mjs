// Stock gRPC from grpcurl, Python and Go, and a browser's own WebSocket.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, it } from "node:test";
import { sharedDaemon, temporaryDirectory } from "../api/support/daemon.mjs";
import { decode, encode, messageType, root } from "../api/support/schema.mjs";
import { TOKEN, startNavd, until } from "../deploy/support.mjs";
import { launchChromium } from "../web/browser.mjs";
import { needs, output } from "./support.mjs";

const PYTHON = "/usr/bin/python3"; // the one that Debian's packages are for
const maps = join(root, "maps");
const tokenFile = join(temporaryDirectory(), "token");
writeFileSync(tokenFile, TOKEN);
const request = { grid: "demo", from: { col: 2, row: 2 }, to: { col: 6, row: 2 } };

async function generate(...outputs) {
  const folder = temporaryDirectory();
  const line = `mkdir src; protoc -I "$0" ${outputs.join(" ")} navd/v1/nav.proto`;
  await output("sh", ["-ec", line, join(root, "proto")], { cwd: folder });
  return folder;
}

/** Runs an example through a kill, after which it must print `recovery` and patrol on. */
async function patrol([program, ...args], variables, flags, recovery) {
  let daemon = await startNavd({ maps, args: ["--token-file", tokenFile, ...flags] });
  const env = { ...variables, NAVD_ADDRESS: daemon.address, NAVD_TOKEN: TOKEN };
  const child = spawn(program, args, { env });
  let said = "";
  child.stdout.on("data", (data) => (said += data));
  child.stderr.on("data", (data) => (said += data));
  const says = (pattern) =>
    until(() => {
      assert.equal(child.exitCode, null, said);
      return pattern.test(said);
    });
  try {
    await says(/stale/);
    assert.doesNotMatch(said, /rebuilt|lost/);
    daemon = await daemon.restart();
    await says(new RegExp(`${recovery}[^]*stale[^]*arrived`));
    assert.equal(said.match(/rebuilt|lost/g).length, 1, said);
  } finally {
    child.kill();
    await daemon.stop();
  }
}

const survivesRestarts = (command, variables) =>
  Promise.all([
    patrol(command, variables, [], "rebuilt"),
    patrol(command, variables, ["--data-dir", temporaryDirectory()], "watches lost"),
  ]);

describe("stock clients", { concurrency: true }, () => {
  const daemon = sharedDaemon(["--maps", maps]);
  const address = () => `127.0.0.1:${daemon.address.port}`;

  it("grpcurl gets a path with no files", needs("grpcurl", "grpcurl", "-version"), async () => {
    const grpcurl = (flags, ...words) =>
      output("grpcurl", ["-plaintext", ...flags, address(), ...words], { env: { PATH: process.env.PATH } });
    assert.match(await grpcurl([], "list"), /^navd.v1.Nav$/m);
    assert.match(await grpcurl([], "describe", "navd.v1.Nav.FindPath"), /cheapest path/);
    assert.match(await grpcurl([], "grpc.health.v1.Health/Check"), /"SERVING"/);
    const path = await grpcurl(["-d", JSON.stringify(request)], "navd.v1.Nav/FindPath");
    assert.equal(JSON.parse(path).cost, 4);
    await assert.rejects(grpcurl(["-d", '{"grid":"a"}'], "navd.v1.Nav/GetGrid"), /NotFound/);
  });

  it("the Python room survives restarts", needs("grpcio", PYTHON, "-c", "import grpc"), async () => {
    const plugin = '--plugin=protoc-gen-grpc="$(command -v grpc_python_plugin)"';
    const folder = await generate(plugin, "--python_out=.", "--grpc_out=.");
    await survivesRestarts([PYTHON, join(root, "examples/room.py")], { PYTHONPATH: folder });
  });

  it("the Go room survives restarts", needs("Go", "go", "version"), async () => {
    const folder = await generate("--go_out=src", "--go-grpc_out=src");
    const env = { ...process.env, GO111MODULE: "off", GOPATH: `${folder}:/usr/share/gocode` };
    const [source, program] = [join(root, "examples/go/room.go"), join(folder, "room")];
    await output("go", ["build", "-o", program, source], { env });
    await survivesRestarts([program], {});
  });

  it("a browser gets a path over WebSocket", needs("Chromium", "chromium", "--version"), async () => {
    const body = Buffer.from(encode(messageType("FindPathRequest"), request)).toString("base64");
    const frame = encode(messageType("ClientFrame"), { id: 1, method: "FindPath", request: body });
    const browser = await launchChromium();
    const exchange = ([url, bytes]) =>
      new Promise((resolve) => {
        const socket = new WebSocket(url);
        socket.binaryType = "arraybuffer";
        socket.onopen = () => socket.send(Uint8Array.from(bytes));
        socket.onmessage = ({ data }) => resolve([...new Uint8Array(data)]);
        socket.onclose = () => resolve("closed");
      });
    try {
      const page = await browser.newPage();
      const askFrom = async (origin) => {
        await page.goto(`http://${origin}/healthz`);
        return page.evaluate(exchange, [`ws://${address()}/v1/stream`, [...frame]]);
      };
      const { reply } = decode(messageType("ServerFrame"), Uint8Array.from(await askFrom(address())));
      assert.equal(decode(messageType("Path"), Buffer.from(reply, "base64")).cost, 4);
      assert.equal(await askFrom(`localhost:${daemon.address.port}`), "closed");
    } finally {
      await browser.close();
    }
  });
});
