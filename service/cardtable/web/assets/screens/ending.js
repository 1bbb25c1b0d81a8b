// After a round: the result, what comes next, and a look back through a finished game.

import { button, counted } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { icon } from "../ui/icons.js";
import { attempt } from "../ui/notices.js";

const ENDINGS = ["RoundWon", "RoundBlocked", "TableClosed"];

export function result(visit) {
  const { snapshot } = visit;
  const ending = visit.story
    .flatMap((entry) => entry.events)
    .findLast((event) => ENDINGS.includes(event.type));
  const winner = snapshot.seats.find((seat) => seat.id === snapshot.winner);
  return h(
    "div.result",
    null,
    winner && icon("star"),
    h("h2", { tabindex: -1, "data-grab": true }, headline(snapshot, winner, ending)),
    winner &&
      ending?.points != null &&
      h("p", null, `${counted(ending.points, "point")} this round, ${winner.score} in all`),
    h("div.actions", null, snapshot.status === "finished" ? afterGame(visit) : afterRound(visit)),
  );
}

function headline({ status, you }, winner, ending) {
  if (!winner) return ending?.type === "TableClosed" ? "The table is closed" : "No one can go on";
  const prize = status === "finished" ? "the game" : "the round";
  return winner.id === you ? `You win ${prize}!` : [h("bdi", null, winner.name), ` wins ${prize}`];
}

function afterRound(visit) {
  const move = visit.snapshot.you && visit.snapshot.legal_moves.find(({ type }) => type === "next_round");
  return move && button("Next round", () => visit.move(move), { class: "primary" });
}

function afterGame(visit) {
  const { rematch, you, state } = visit.snapshot;
  return [
    (rematch || you || visit.isHost) &&
      button(rematch ? "Go to the rematch" : "Rematch", () => visit.rematch(), { class: "primary" }),
    state && button("Step through", () => visit.stepThrough()),
    state && button("Save record", () => saveRecord(visit)),
    h("a.button", { href: "#" }, "New game"),
  ];
}

async function saveRecord(visit) {
  const file = new Blob([JSON.stringify(await visit.record(), null, 2)], { type: "application/json" });
  const href = URL.createObjectURL(file);
  const download = `${visit.snapshot.game}-${visit.id.slice(0, 8)}.json`;
  Object.assign(document.createElement("a"), { href, download }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

export function replayControls(visit) {
  const { version } = visit.past;
  const last = visit.snapshot.version;
  const go = (to) => attempt(() => visit.showVersion(to));
  const step = (label, drawing, to) => {
    const isPossible = to !== version && to >= 0 && to <= last;
    const props = { "aria-label": label, "aria-disabled": !isPossible, "data-grab": drawing === "forward" };
    return h(
      "button.button.step",
      { ...props, type: "button", onclick: () => isPossible && go(to) },
      icon(drawing),
    );
  };
  const slider = { type: "range", min: 0, max: last, value: version, "aria-label": "Step" };
  return h(
    "div.replay",
    { role: "group", "aria-label": "Step through the game" },
    h("input", { ...slider, oninput: (event) => go(event.target.valueAsNumber) }),
    step("First step", "first", 0),
    step("Step back", "back", version - 1),
    step("Step forward", "forward", version + 1),
    step("Last step", "last", last),
    button("Done", () => visit.showPresent(), { "data-escape": true }),
    visit.snapshot.rematch && button("Go to the rematch", () => visit.rematch(), { class: "primary" }),
  );
}
