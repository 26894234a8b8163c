// The HAProxy sample before three daemons, which it finds by name through a DNS server of our own.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { createSocket } from "node:dgram";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { sample, scratch, startNavd, until } from "./support.mjs";

async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}

/** Answers a question for navdN.test with the IPv4 address of `daemons[N - 1]`. */
async function startDns(daemons) {
  const socket = createSocket("udp4").on("message", (query, { port, address }) => {
    const questionEnd = query.indexOf(0, 12) + 5;
    const number = /navd(\d)/.exec(query.toString("latin1", 12))[1];
    const ip = daemons[number - 1].address.split(":")[0].split(".").map(Number);
    const isForIpv4 = query.readUInt16BE(questionEnd - 4) === 1;
    const head = [query[0], query[1], 0x81, 0x80, 0, 1, 0, Number(isForIpv4), 0, 0, 0, 0];
    const answer = isForIpv4 ? [0xc0, 12, 0, 1, 0, 1, 0, 0, 0, 0, 0, 4, ...ip] : [];
    socket.send(Buffer.from([...head, ...query.subarray(12, questionEnd), ...answer]), port, address);
  });
  await once(socket.bind(0, "127.0.0.1"), "listening");
  return socket;
}

function makeCertificate() {
  const file = join(scratch(), "proxy.pem");
  const key = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes", "-keyout", file];
  const subject = ["-subj", "/CN=proxy", "-addext", "subjectAltName=IP:127.0.0.1"];
  execFileSync("openssl", ["req", "-x509", ...key, ...subject, "-out", file], { stdio: "pipe" });
  return file;
}

/** The cluster lasts until the test ends. Replace a member of `daemons` to restart it. */
export async function startCluster(test, options) {
  const daemons = await Promise.all([1, 2, 3].map(() => startNavd(options)));
  const dns = await startDns(daemons);
  const certificate = makeCertificate();
  const [address, tlsAddress] = [await freePort(), await freePort()].map((p) => `127.0.0.1:${p}`);
  const env = {
    PATH: `${process.env.PATH}:/usr/sbin`,
    LISTEN: address,
    LISTEN_TLS: tlsAddress,
    CERTIFICATE: certificate,
    DNS: `127.0.0.1:${dns.address().port}`,
  };
  daemons.forEach((daemon, i) => {
    env[`DAEMON_${i + 1}`] = `navd${i + 1}.test:${daemon.address.split(":")[1]}`;
  });
  const haproxy = spawn("haproxy", ["-db", "-f", sample("cluster/haproxy.cfg")], { env });
  let log = "";
  haproxy.stderr.on("data", (data) => (log += data));
  test.after(async () => {
    haproxy.kill();
    dns.close();
    await Promise.all(daemons.map((daemon) => daemon.stop()));
  });

  /** Waits until both backends were last heard to have this daemon "UP" or "DOWN". */
  const sees = (index, state) =>
    until(() => {
      assert.equal(haproxy.exitCode, null, log);
      return ["daemons", "grpc"].every((backend) => {
        const news = new RegExp(`${backend}/navd${index + 1} (?:\\(.*\\) )?is (UP|DOWN)`, "g");
        return [...log.matchAll(news)].at(-1)?.[1] === state;
      });
    });
  await Promise.all([0, 1, 2].map((index) => sees(index, "UP")));

  /** Runs `meanwhile` while the daemon is frozen and the proxy knows it. */
  const pause = async (index, meanwhile) => {
    process.kill(daemons[index].pid, "SIGSTOP");
    try {
      await sees(index, "DOWN");
      await meanwhile();
    } finally {
      process.kill(daemons[index].pid, "SIGCONT");
    }
    await sees(index, "UP");
  };
  return { daemons, address, tlsAddress, ca: readFileSync(certificate), certificate, sees, pause };
}
