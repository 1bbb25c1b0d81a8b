// The way back to the tables at which this browser has a place.

import { GAMES } from "../games/index.js";
import { hasPlace } from "../service/known.js";
import { linkTo } from "../service/links.js";
import { forgetTable, knownTables } from "../service/memory.js";
import { askingButton, listed } from "../ui/controls.js";
import { h } from "../ui/dom.js";

const MOST_SHOWN = 5;
const FORGET = "Forget this table? This browser could never get its seat back.";

export function unfinishedTables(redraw) {
  const isOpen = (table) => table.game && table.status !== "finished" && (table.host || !table.hasLeft);
  const tables = knownTables().filter((table) => hasPlace(table) && isOpen(table));
  if (!tables.length) return null;
  const rows = tables.slice(0, MOST_SHOWN).map((table) => row(table, redraw));
  return h(
    "section.panel.resume",
    null,
    h("h2", null, "Back to your table"),
    h("ul", { class: "scrolls" }, rows),
  );
}

function row(table, redraw) {
  const { id, game, others = [], at, isMissing } = table;
  const since = new Date(at).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
  const forget = () => {
    forgetTable(id);
    redraw();
  };
  const title = [GAMES[game]?.title ?? game, others.length > 0 && [" with ", listed(others)]];
  return h(
    "li",
    { key: id },
    h("a", { href: linkTo({ id }) }, title, ", ", standing(table)),
    h("span.hint", null, `${since} · table ${id.slice(0, 4)}`),
    isMissing && askingButton("Forget", FORGET, forget, { class: "small" }),
  );
}

function standing({ status, round, isMyTurn, isMissing }) {
  if (isMissing) return "not found on the server";
  if (status === "waiting") return "in the lobby";
  if (isMyTurn) return "your turn";
  return round > 1 ? `in round ${round}` : "in play";
}
