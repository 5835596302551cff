// The page that `demitasse web` serves.

import { Analyzer } from "../analyzer/analyzer.js";
import { onFiles } from "../analyzer/files.js";
import { byId, fill, h } from "../dom.js";
import { followLive } from "./api.js";
import { DialIn } from "./dial-in.js";
import { Drafts } from "./drafts.js";
import { Library } from "./library.js";
import { LiveRoast } from "./live-roast.js";
import { LiveShot } from "./live-shot.js";
import { RoasterBar } from "./roaster.js";

const READ_ONLY =
  "Without the token this page can only read, and its emergency stop will not work. Open the whole address that `demitasse web` prints.";
const LOST = "Demitasse does not answer, so nothing here is live and the emergency stop will not work. Trying again…";
/** A machine logs the last drips before it saves a shot. */
const SAVING_MS = [2000, 10_000];

const analyzer = new Analyzer();
const library = new Library(analyzer);
const dialIn = new DialIn((row) => library.show(row));
const drafts = new Drafts();
const roaster = new RoasterBar();
const roast = new LiveRoast(() => analyzer.references("roast"), roaster);
const shot = new LiveShot();
const noRoast = h("p", { class: "muted" }, "No roast is under way. One that your assistant starts will appear here.");
const connection = h("p", { class: "caution", role: "alert", hidden: true });

/** @type {{ name: string, label: string, element: HTMLElement, opened?: () => void }[]} */
const TABS = [
  { name: "shots", label: "Shots", element: h("div", { class: "stack" }, analyzer.element, library.element) },
  { name: "dial-in", label: "Dial in", element: dialIn.element, opened: () => dialIn.refresh() },
  { name: "drafts", label: "Drafts", element: drafts.element },
  { name: "live", label: "Live", element: h("div", { class: "stack" }, roast.element, shot.element, noRoast) },
];
const links = Object.fromEntries(TABS.map(({ name, label }) => [name, h("a", { href: `#${name}` }, label)]));

function showTab() {
  const current = TABS.find(({ name }) => location.hash === `#${name}`) ?? TABS[0];
  for (const tab of TABS) {
    tab.element.hidden = tab !== current;
    links[tab.name].ariaCurrent = tab === current ? "page" : null;
  }
  current.opened?.();
}

async function fetchShots() {
  await library.refresh();
  if (!dialIn.element.hidden) dialIn.refresh(true);
}

/** @param {string} text */
function sayOfConnection(text) {
  if (connection.textContent !== text) fill(connection, text).hidden = !text;
}

/** @param {LiveMessage | import("./api.js").Interruption} message */
function hear({ feed, news }) {
  if (feed === "hello") sayOfConnection(news.may_write ? "" : READ_ONLY);
  if (feed === "roast") roast.hear(news);
  if (feed === "roaster") roast.hearRoaster(news);
  if (feed === "machine") {
    if (shot.isUnderWay && !news.shot_running) for (const delay of SAVING_MS) setTimeout(fetchShots, delay);
    shot.hear(news);
  }
  if (feed === "drafts") {
    drafts.hear(news);
    links.drafts.dataset.badge = String(news.drafts.length || "");
  }
  if (feed === "lost") {
    sayOfConnection(LOST);
    roast.hearRoaster(undefined);
  }
  if (feed === "lost" || feed === "renewed") {
    roast.hear(null);
    shot.hear({ error: feed === "lost" ? "No readings: Demitasse does not answer." : "Connecting…" });
  }
  noRoast.hidden = !roast.element.hidden;
  links.live.dataset.badge = roast.isUnderWay || shot.isUnderWay ? "now" : "";
}

byId("open").before(h("nav", {}, Object.values(links)));
byId("bar").append(roaster.stopButton, roaster.element);
document.body.classList.add("local");
fill(byId("main"), connection, ...TABS.map((tab) => tab.element));
addEventListener("hashchange", showTab);
showTab();
onFiles((sources) => {
  location.hash = "shots";
  analyzer.open(sources);
});
followLive(hear);
analyzer.showSample();
fetchShots();
document.addEventListener("visibilitychange", () => document.hidden || fetchShots());
