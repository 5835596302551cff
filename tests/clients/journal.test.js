// The journal's resources, completion and prompts, through the official MCP client.

import assert from "node:assert/strict";
import { test } from "node:test";
import { call, connect, newHome } from "./support.js";

test("the eight resources are listed, and what a tool writes can be read by its URI", async (t) => {
  const client = await connect(t, newHome(t));
  const { resources } = await client.listResources();
  const { resourceTemplates } = await client.listResourceTemplates();
  assert.deepEqual(
    [...resources, ...resourceTemplates].map((offer) => `${offer.name} ${offer.uri ?? offer.uriTemplate}`),
    [
      "knowledge_index gaggimate://knowledge",
      "coffees_index gaggimate://coffees",
      "user_setup gaggimate://user/setup",
      "user_grind_map gaggimate://user/grind-map",
      "user_brewing_insights gaggimate://user/brewing-insights",
      "knowledge_file gaggimate://knowledge/{filename}",
      "knowledge_subdir_file gaggimate://knowledge/{subdir}/{filename}",
      "coffee_file gaggimate://coffees/{filename}",
    ],
  );
  for (const { uri, mimeType } of resources) {
    assert.equal((await client.readResource({ uri })).contents[0].mimeType, mimeType);
  }

  const created = await call(client, "manage_coffee", { action: "create", roaster: "丘", coffee_name: "São João" });
  const { contents } = await client.readResource({ uri: created.resource_uri });
  assert.match(contents[0].text, /^# 丘 — São João\n/);
  await assert.rejects(client.readResource({ uri: "gaggimate://coffees/other" }), /丘-são-joão/);
});

test("each template's parameters complete", async (t) => {
  const client = await connect(t, newHome(t));
  await call(client, "manage_coffee", { action: "create", roaster: "Hill", coffee_name: "Café" });
  /** @type {(path: string, name: string, value: string, chosen?: Record<string, string>) => Promise<string[]>} */
  const complete = async (path, name, value, chosen = {}) => {
    const ref = { type: "ref/resource", uri: `gaggimate://${path}` };
    const result = await client.complete({ ref, argument: { name, value }, context: { arguments: chosen } });
    return result.completion.values;
  };
  const inFolder = "knowledge/{subdir}/{filename}";
  assert.deepEqual(await complete("coffees/{filename}", "filename", "CAFÉ"), ["hill-café"]);
  assert.deepEqual(await complete("knowledge/{filename}", "filename", "bas"), ["BASKETS", "ESPRESSO_BREWING_BASICS"]);
  assert.deepEqual(await complete(inFolder, "subdir", ""), ["diagnostics", "profiles", "research", "roasting"]);
  assert.deepEqual(await complete(inFolder, "filename", "ref", { subdir: "profiles" }), ["QUICK_REFERENCE"]);
});

test("a skill is a prompt, and the instructions arrive on connecting", async (t) => {
  const client = await connect(t, newHome(t));
  assert.match(client.getInstructions(), /barista/);
  assert.equal((await client.listPrompts()).prompts.length, 6);
  const { messages } = await client.getPrompt({ name: "feedback" });
  assert.match(messages[0].content.text, /manage_shot_notes/);
  await assert.rejects(client.getPrompt({ name: "other" }), /new-coffee/);
});
