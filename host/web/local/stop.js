// The emergency stop: one press, in sight on every tab.

import { button, fill, h } from "../dom.js";
import { messageOf } from "../format.js";
import { tool } from "./api.js";

const STOPPED =
  "Stopped: heat is off and the fan is on. Beans that were not dropped are still in the drum: drop them under Live.";
const NO_ROAST =
  "Demitasse was running no roast. The stop went to the roaster in its settings, or to a simulator if none is set: check yours. Stop its cooling before the next roast.";

export const stopOutcome = h("div", { class: "outcome", role: "alert" });

/** @param {string} text @param {Node} [action] */
function say(text, action) {
  const dismiss = button("Dismiss", () => fill(stopOutcome), { class: "link" });
  fill(stopOutcome, h("strong", {}, text), h("span", { class: "actions" }, action, dismiss));
}

/** A stop keeps the fans running, and the roaster held, until cooling is stopped. */
const release = () =>
  tool("stop_cooling").then(
    () => fill(stopOutcome),
    (error) => say(messageOf(error)),
  );

async function stop() {
  say("Stopping the roaster… If this does not change at once, switch it off by hand.");
  try {
    const { session_id, event } = await tool("emergency_stop", { reason: "the web page's button" });
    if (event.payload.driver_error) say(`The stop did NOT reach the roaster. ${event.payload.driver_error}`);
    else if (session_id) say(STOPPED);
    else say(NO_ROAST, button("Stop cooling", release));
  } catch (error) {
    say(`The stop was NOT confirmed. Stop the roaster by hand. ${messageOf(error)}`);
  }
}

export const stopButton = button("Emergency stop", stop, { class: "stop", title: "Cuts the roaster's heat" });
