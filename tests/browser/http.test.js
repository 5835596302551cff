// `serve --http`, against the official client and the official conformance suite.

import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { join } from "node:path";
import { test } from "node:test";
import { promisify } from "node:util";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { announcing, call, newHome, repository } from "../clients/support.js";
import { install } from "./support.js";

/** The rest need a feature that is not declared, or prompts and resources with the suite's own names. */
const SCENARIOS = [
  "server-initialize",
  "ping",
  "completion-complete",
  "tools-list",
  "tools-call-simple-text",
  "tools-call-image",
  "tools-call-error",
  "json-schema-2020-12",
  "resources-list",
  "prompts-list",
  "server-sse-multiple-streams",
  "dns-rebinding-protection",
];
const SERVE = ["serve", "--demo", "--http", "127.0.0.1:0"];

test("it passes the conformance suite for what it declares", async (t) => {
  const env = newHome(t);
  install(env, "conformance_tools");
  const { address } = await announcing(t, env, SERVE);
  for (const scenario of SCENARIOS) {
    const args = ["server", "--url", address, "--scenario", scenario];
    const suite = promisify(execFile)(join(repository, "node_modules/.bin/conformance"), args, {
      cwd: env.DEMITASSE_HOME,
    });
    const { stdout } = await suite.catch((failure) => failure);
    assert.match(stdout, /Passed: ([1-9]\d*)\/\1, 0 failed, 0 warnings/, stdout);
  }
});

test("a client reads without the token, and writes only with it", async (t) => {
  const { address } = await announcing(t, newHome(t), SERVE);
  const [bare, token] = address.split("?token=");
  const connect = async (url, headers = {}) => {
    const client = new Client({ name: "demitasse-tests", version: "1" });
    await client.connect(new StreamableHTTPClientTransport(new URL(url), { requestInit: { headers } }));
    t.after(() => client.close());
    return client;
  };
  const stranger = await connect(bare);
  assert.ok((await call(stranger, "list_recent_shots")).shots.length > 0);
  await assert.rejects(call(stranger, "start_roast_session"), /needs the token/);

  await call(await connect(address), "start_roast_session");
  await call(await connect(bare, { authorization: `Bearer ${token}` }), "emergency_stop");
  assert.equal((await call(stranger, "get_roast_state")).phase, "fault");
});
