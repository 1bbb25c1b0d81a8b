// A table that waits for its players, and the way to a seat at any table.

import { recall, remember } from "../service/memory.js";
import { avatar, nameOf } from "../ui/cards.js";
import { button, counted, field, form, nameInput } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { guide } from "./guide.js";
import { rulesList } from "./menu.js";
import { hostControls, roleOf } from "./players.js";
import { inviteLink } from "./share.js";

const NO_INVITE = "This address only lets you watch. To play, ask a player for the table’s invite link.";

export function lobby(visit, game) {
  const { snapshot, mySeat, isHost } = visit;
  const chair = (seat) =>
    h(
      "li.chair",
      { key: seat.id, class: seat.vacant && "vacant" },
      avatar(seat),
      h("bdi.name", null, nameOf(seat)),
      h("span.detail", null, roleOf(snapshot, seat) ?? (seat.vacant ? "open to a friend" : "ready")),
      seat.team && h("span.team", null, `Team ${seat.team}`),
      hostControls(visit, seat),
    );
  const panel = (name, heading, content) =>
    content && h(`section.panel.${name}`, null, h("h2", null, heading), content);
  const welcome = visit.invite ? `You are invited to play ${game.title}` : `A table for ${game.title}`;
  const advice = `The cards are dealt when every seat is taken, or when ${isHost ? "you start" : "the host starts"}.`;
  return h(
    "main.lobby",
    null,
    panel("joining", welcome, joinForm(visit)),
    (mySeat || isHost) && panel("inviting-friends", "Invite your friends", inviteLink(visit)),
    h(
      "section.felt",
      null,
      h("h2", { tabindex: -1, "data-rest": true }, "Waiting for players"),
      h("ul.chairs", null, snapshot.seats.map(chair)),
      h("p", null, advice),
      isHost && button("Start now", () => visit.start(), { class: "primary" }),
    ),
    mySeat && h("section.panel", null, renameForm(visit)),
    panel("how-to-play", "How to play", guide(snapshot, game)),
    panel("table-rules", "Rules at this table", rulesList(snapshot, game)),
  );
}

export function joinForm(visit) {
  const { snapshot, mySeat } = visit;
  const { seats, status, rules } = snapshot;
  if ((mySeat && mySeat.out !== "left") || visit.isWatching || status === "finished") return null;
  const vacancies = seats.filter((seat) => seat.vacant);
  const hasRoom = vacancies.length > 0 || rules.late_join;
  if (!visit.invite) return hasRoom && h("p.hint", null, NO_INVITE);
  if (!hasRoom) return !mySeat && h("p.hint", null, "Every seat is taken. You can join if one is freed.");

  const standIn = (id) => `Player ${id || vacancies[0]?.id || letterAfter(seats.at(-1).id)}`;
  const join = (fields) => {
    const id = fields.seat?.value || undefined;
    return visit.join(rememberedName(fields) || standIn(id), id);
  };
  return form(
    { class: "inline join" },
    join,
    seatChoice(visit, vacancies),
    field("Your name", nameInput(recall("name") ?? "", { placeholder: "Player" })),
    h("button.button.primary", null, vacancies.length ? "Take a seat" : "Join the game"),
  );
}

function letterAfter(letter) {
  return String.fromCharCode(letter.charCodeAt(0) + 1);
}

/** Once the cards are dealt each seat has its own, so the player must say which, and gets no other. */
function seatChoice(visit, vacancies) {
  const { state } = visit.snapshot;
  if (vacancies.length < (state ? 1 : 2)) return null;
  const describe = ({ id, team }) => {
    const left = visit.log.lastEvent((event) => event.seat === id && event.change === "left");
    const facts = [
      state && left?.name && `was ${left.name}’s`,
      team && `team ${team}`,
      state && counted(state.hands[id].count, "card"),
    ].filter(Boolean);
    return h("option", { key: id, value: id }, `Seat ${id}`, facts.length > 0 && `: ${facts.join(", ")}`);
  };
  const own = state && vacancies.find(({ id }) => id === visit.saved.seat || vacancies.length === 1);
  const options = [h("option", { value: "" }, state ? "Choose…" : "Any"), vacancies.map(describe)];
  return field(
    "Seat",
    h("select", { name: "seat", required: Boolean(state), value: own?.id ?? "" }, options),
  );
}

function renameForm(visit) {
  const { id, name } = visit.mySeat;
  const rename = (fields) => visit.changeSeat(id, { name: rememberedName(fields) || `Player ${id}` });
  return form(
    { class: "inline" },
    rename,
    field("Your name", nameInput(name)),
    h("button.button", null, "Rename"),
  );
}

function rememberedName(fields) {
  const name = fields.player.value.trim();
  remember("name", name);
  return name;
}
