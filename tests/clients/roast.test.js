// A whole roast through the official client and the real driver, on the simulated port.

import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { announcing, call, connect, newHome } from "./support.js";

test("a roast from preheat to the journal", { timeout: 300_000 }, async (t) => {
  const env = newHome(t);
  const { address } = await announcing(t, env, ["simulate", "hottop", "--speed", "50", "--charge-at", "170"]);
  writeFileSync(
    join(env.DEMITASSE_HOME, "coffee-roaster-mcp.yaml"),
    `roaster:\n  driver: hottop_kn8828b_2k_plus\n  port: ${address}\nsession:\n  auto_t0_detection_enabled: true\n`,
  );
  const client = await connect(t, env);
  const { session } = await call(client, "start_roast_session");
  let { cursor } = await call(client, "get_roast_state");

  /**
   * @param {(news: any) => boolean} isIt
   * @param {object} more further arguments of the wait
   */
  async function waitFor(isIt, more = {}) {
    for (;;) {
      const news = await call(client, "wait_for_roast_event", { cursor, ...more });
      cursor = news.cursor;
      assert.ok(news.active, JSON.stringify(news));
      if (isIt(news)) return news;
    }
  }

  await call(client, "set_heat", { heat_level_percent: 100 });
  await call(client, "set_fan", { fan_level_percent: 10 });
  const charged = await waitFor((news) => news.phase === "roasting");
  assert.equal(charged.events[0].payload.source, "auto_t0");
  assert.ok(Math.abs(charged.events[0].payload.charge_temperature_c - 170) <= 3);

  await waitFor((news) => news.alerts.some((alert) => alert.code === "simulated_first_crack"));
  await call(client, "mark_first_crack");
  await call(client, "set_heat", { heat_level_percent: 50 });
  await waitFor((news) => news.reason === "temperature", { bean_temp_c: 190 });
  assert.equal((await call(client, "drop_beans")).phase, "cooling");
  await waitFor((news) => news.reason === "temperature", { bean_temp_c: 180 });
  assert.equal((await call(client, "stop_cooling")).phase, "complete");

  const summary = JSON.parse(readFileSync((await call(client, "export_roast_log")).summary_path, "utf8"));
  assert.equal(summary.session_id, session.session_id);
  assert.equal(summary.roaster_driver, "hottop_kn8828b_2k_plus");
  assert.ok(summary.total_roast_seconds > 420 && summary.development_time_percent > 5, JSON.stringify(summary));

  const chart = await client.callTool({ name: "get_roast_chart", arguments: {} });
  assert.equal(chart.content[1].mimeType, "image/png");
  const coffee = await call(client, "save_roast_as_coffee", { name: "Rehearsal" });
  assert.match(readFileSync(coffee.path, "utf8"), new RegExp(`Simulated roast[^]*${session.session_id}`));
});
