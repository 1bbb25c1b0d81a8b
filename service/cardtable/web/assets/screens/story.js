// The game so far, in the service's own words, the latest first.

import { storyUpTo } from "../games/events.js";
import { h } from "../ui/dom.js";

export function story(visit) {
  const told = storyUpTo(visit.story, visit.past?.snapshot ?? visit.snapshot);
  const lines = told.reverse().map((entry) => h("li", { key: entry.version }, entry.text));
  return h(
    "section.panel.story",
    null,
    h("h2", null, "Story"),
    h("ol.scrolls", { tabindex: 0, "aria-label": "Story" }, lines),
  );
}
