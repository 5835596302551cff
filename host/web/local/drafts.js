// Profile changes that wait for a person.

import { button, fill, h } from "../dom.js";
import { date, messageOf } from "../format.js";
import { post } from "./api.js";

export class Drafts {
  #outcome = h("p", { role: "status" });
  #list = h("div", { class: "stack" });

  element = h("div", { class: "stack narrow" }, this.#outcome, this.#list);

  /** @param {WaitingDrafts} news */
  hear({ drafts, error }) {
    const none =
      error ?? "No draft is waiting. A profile that your assistant recommends appears here for your approval.";
    fill(this.#list, drafts.length > 0 ? drafts.map((draft) => this.#card(draft)) : h("p", { class: "muted" }, none));
  }

  /** @param {Draft} draft */
  #card({ id, title, machine, created, changes, reason, failure }) {
    const answer = async (/** @type {string} */ verb) => {
      actions.disabled = true;
      const [text, mood] = await post(`drafts/${id}/${verb}`).then(
        ({ message }) => [message, "calm"],
        (error) => [messageOf(error), "caution"],
      );
      fill(this.#outcome, text).className = mood;
      actions.disabled = false;
    };
    const actions = h(
      "fieldset",
      { class: "actions" },
      button("Approve", () => answer("approve"), { class: "primary", "data-key": `approve ${id}` }),
      button("Discard", () => answer("discard"), { "data-key": `discard ${id}` }),
    );
    const caption = [`Draft ${id}`, `on ${machine}`, date(Date.parse(created) / 1000)].filter(Boolean).join(" · ");
    return h(
      "article",
      { class: "card draft" },
      h("h2", {}, title),
      h("p", { class: "muted" }, caption),
      h("ul", {}, ...changes.map((change) => h("li", {}, change))),
      reason && h("p", { class: "written" }, h("span", { class: "muted" }, "The reason given, unchecked: "), reason),
      failure && h("p", { class: "caution" }, `The last attempt failed: ${failure}`),
      actions,
    );
  }
}
