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

async function connect(t, url, headers = {}) {
  const client = new Client({ name: "demitasse-tests", version: "1" });
  await client.connect(new StreamableHTTPClientTransport(new URL(url), { requestInit: { headers } }));
  t.after(() => client.close());
  return client;
}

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

test("the official client keeps the heat while it is quiet, and loses it when it closes", async (t) => {
  const { address } = await announcing(t, newHome(t), SERVE);
  const [roaster, onlooker] = [await connect(t, address), await connect(t, address.split("?")[0])];
  await call(roaster, "start_roast_session");
  await call(roaster, "set_heat", { heat_level_percent: 40 });
  const { cursor } = await call(onlooker, "get_roast_state");
  const quiet = await call(onlooker, "wait_for_roast_event", { cursor, timeout_seconds: 12 });
  assert.deepEqual([quiet.reason, quiet.heat_level_percent], ["timeout", 40]);
  await roaster.close();
  const gone = await call(onlooker, "wait_for_roast_event", { cursor });
  assert.deepEqual([gone.alerts[0]?.code, gone.heat_level_percent, gone.active], ["heat_held", 0, true]);
});

test("a client reads without the token, and writes only with it", async (t) => {
  const { address } = await announcing(t, newHome(t), SERVE);
  const [bare, token] = address.split("?token=");
  const stranger = await connect(t, bare);
  assert.ok((await call(stranger, "list_recent_shots")).shots.length > 0);
  await assert.rejects(call(stranger, "start_roast_session"), /needs the token/);

  await call(await connect(t, address), "start_roast_session");
  await call(await connect(t, bare, { authorization: `Bearer ${token}` }), "emergency_stop");
  assert.equal((await call(stranger, "get_roast_state")).phase, "fault");
});
