// The local page's library, rating, advice and drafts, on the simulated machine.

import assert from "node:assert/strict";
import { after, test } from "node:test";
import { announcing, call, connect, newHome } from "../clients/support.js";
import { launch, visit } from "./support.js";

const browser = await launch();
after(() => browser.close());

/** A simulated machine, the page and an assistant, each in a process of its own. */
async function counter(t, variables = {}) {
  const machine = await announcing(t, newHome(t), ["simulate", "gaggimate", "--status-ms", "100"]);
  const env = newHome(t, { GAGGIMATE_HOST: machine.address, ...variables });
  const { address } = await announcing(t, env, ["web", "--port", "0"]);
  const sent = async (request) => {
    const { requests } = await (await fetch(`http://${machine.address}/simulator/wire`)).json();
    return requests.filter((seen) => JSON.stringify(seen).includes(request)).length;
  };
  return { address, assistant: await connect(t, env), sent };
}

test("a draft named with HTML stays text, and approving it twice reaches the machine once", async (t) => {
  const { address, assistant, sent } = await counter(t, { DEMITASSE_APPROVAL: "always" });
  const name = "<img src=x onerror=alert(1)>";
  const page = await visit(t, browser, `${address}#drafts`);
  const create = (profile_name) =>
    call(assistant, "manage_profile", { action: "create", template: "turbo", profile_name });
  const reply = await create(name);
  await page.getByRole("heading", { name }).waitFor();
  assert.equal(await page.locator("img").count(), 0);
  assert.ok((await page.locator(".draft li").count()) > 0);

  const { origin, searchParams } = new URL(address);
  const token = searchParams.get("token");
  assert.ok(!JSON.stringify(reply).includes(token));
  const approve = (headers) => fetch(`${origin}/api/drafts/${reply.draft.id}/approve`, { method: "POST", headers });
  assert.equal((await approve({})).status, 403);
  assert.equal(await sent("profiles:save"), 0);

  await Promise.all([
    page.getByRole("button", { name: "Approve" }).press("Enter"),
    page.getByText(/^Approved/).waitFor(),
  ]);
  assert.match((await (await approve({ authorization: `Bearer ${token}` })).json()).message, /approved before/);
  await page.getByText("No draft is waiting").waitFor();

  await create("Unwanted");
  await page.getByRole("button", { name: "Discard" }).click();
  await page.getByText("No draft is waiting").waitFor();
  assert.equal(await sent("profiles:save"), 1);
});

test("the library opens in the analyzer, with the facts that the assistant gets", async (t) => {
  const { address, assistant } = await counter(t);
  const page = await visit(t, browser, address);
  const { shots } = await call(assistant, "search_shots", { all_runs: true });
  await page.getByText(`${shots.length} shots open.`).waitFor();
  const { facts } = await call(assistant, "analyze_shot", { shot_id: shots[1].library_id });
  const row = page.locator(".shots tbody tr").nth(1);
  assert.equal(await row.getAttribute("aria-current"), "true", "it opens on the last coffee, not on the backflush");
  for (const [name, value] of Object.entries(facts).filter(([, value]) => value !== null)) {
    assert.equal(Number(await row.locator(`[data-name=${name}] data`).getAttribute("value")), value, name);
  }
});

test("an earlier shot can be rated and its change drafted, on a phone too", async (t) => {
  const { address, sent } = await counter(t);
  const page = await visit(t, browser, `${address}#dial-in`, { viewport: { width: 390, height: 700 } });
  const rate = page.getByRole("button", { name: "Rate: Shot 2" });
  for (const part of [rate, page.locator(".timeline").getByText("#5")]) {
    const { x, width } = await part.boundingBox();
    assert.ok(x >= 0 && x + width <= 390, "it is in sight without scrolling sideways");
  }
  await rate.click();
  await page.getByText("Next change, after Shot 2").waitFor();
  await page.getByText("Sour", { exact: true }).click();
  await page.getByRole("button", { name: "Save" }).click();
  await page.getByRole("button", { name: "Draft this as a profile" }).click();
  await page.getByRole("link", { name: "Review the draft" }).click();
  await page.getByRole("button", { name: "Approve" }).waitFor();
  assert.equal(await sent("profiles:save"), 0);
});

test("the demo's last shot ran out of time because it was ground too fine", async (t) => {
  const { address } = await announcing(t, newHome(t), ["web", "--demo", "--port", "0"]);
  const page = await visit(t, browser, `${address}#dial-in`);
  await page.locator(".verdict").getByText("steps coarser").waitFor();
});

test("a shot is rated on the radar, and the next change is the assistant's", async (t) => {
  const { address, assistant } = await counter(t);
  const page = await visit(t, browser, `${address}#dial-in`);
  await page.getByLabel("Sweetness").press("End");
  await page.locator(".radar circle").nth(1).click();
  await page.getByRole("group", { name: "Stars" }).getByText("4").click();
  await page.getByText("Sour", { exact: true }).click();
  await page.getByLabel("Grind").fill("<b>2,5</b>");
  await page.getByLabel("Dose, g").fill("18");
  await page.getByRole("button", { name: "Save" }).click();
  await page.getByRole("cell", { name: "<b>2,5</b>" }).waitFor();

  const [shot] = (await call(assistant, "search_shots")).shots;
  const { taste, rating, balance, grind, dose_g } = shot;
  const expected = { taste: { acidity: 2, sweetness: 5 }, rating: 4, balance: "sour", grind: "<b>2,5</b>", dose_g: 18 };
  assert.deepEqual({ taste, rating, balance, grind, dose_g }, expected);
  const advice = await call(assistant, "suggest_next_shot", { draft: false });
  await page.locator(".verdict").getByText(advice.summary).waitFor();
  await page.locator(".evidence").getByText(advice.evidence[0].text).waitFor();

  await page
    .getByRole("button", { name: /^Curves/ })
    .first()
    .click();
  await page.locator(".side").getByText("<b>2,5</b>").waitFor();
});
