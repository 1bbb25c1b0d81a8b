// The first screen: choose a game, and open a table.

import { GAMES } from "../games/index.js";
import { read, write } from "../service/api.js";
import { linkTo } from "../service/links.js";
import { knownTables, recall, remember, rememberTable } from "../service/memory.js";
import { brand, button, field, form, nameInput, select } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { show } from "../ui/page.js";
import { botName } from "./players.js";

const TIMERS = [
  [null, "None"],
  [15, "15 seconds"],
  [30, "30 seconds"],
  [60, "1 minute"],
  [300, "5 minutes"],
];
const PACES = [
  [2.5, "Relaxed"],
  [1.2, "Steady"],
  [0.4, "Quick"],
];
const SKILLS = [
  ["smart", "Smart"],
  ["random", "Careless"],
];
const NO_KEY = "This server needs its API key to open a table. Ask whoever runs it, and enter it below.";
const WRONG_KEY = "That API key is wrong. Ask whoever runs this server.";

export function openStart() {
  let isOpen = true;
  const choices = { game: "uno", name: recall("name") ?? "", timer: null, pace: 1.2, skill: "smart" };
  const state = { presets: null, problem: null, needsKey: false, busy: false };

  function draw() {
    if (isOpen) show("cardtable", startScreen(state, choices, choose, create, load));
  }

  function choose(changes) {
    Object.assign(choices, changes);
    if (changes.game) choices.preset = presetsOf(state, choices.game)[0];
    if (changes.game || changes.preset)
      Object.assign(choices, { seats: choices.preset.seats.default, rules: {} });
    draw();
  }

  async function run(work) {
    if (state.busy) return;
    Object.assign(state, { busy: true, problem: null });
    draw();
    try {
      await work();
    } catch (problem) {
      state.problem = problem.message;
      if (problem.code === "ApiKeyRequired") {
        state.problem = state.needsKey ? WRONG_KEY : NO_KEY;
        state.needsKey = true;
      }
    }
    state.busy = false;
    draw();
  }

  function load() {
    return run(async () => {
      state.presets = (await read("presets")).presets;
      choose({ game: choices.game });
    });
  }

  function create(fields, submitter) {
    return run(async () => {
      const apiKey = fields.apiKey?.value.trim() ?? recall("apiKey");
      const request = tableRequest(choices, submitter?.value === "friends");
      const { id, tokens, you } = await write("tables", request, { apiKey });
      remember("name", choices.name.trim());
      if (apiKey) remember("apiKey", apiKey);
      rememberTable(id, { token: tokens.seats[you], host: tokens.host, invite: tokens.invite });
      location.assign(linkTo({ id }));
    });
  }

  load();
  return { close: () => (isOpen = false) };
}

/** Open presets, such as the inspector's, show every card to everyone: they are not for playing here. */
function presetsOf({ presets }, game) {
  return presets.filter((preset) => preset.game === game && preset.access === "private");
}

function tableRequest({ preset, name, seats, rules, timer, pace, skill }, withFriends) {
  const other = (_, at) => (withFriends ? { vacant: true } : { name: botName(at + 1), bot: skill });
  return {
    preset: preset.id,
    seats: [{ name: name.trim() || "Player A" }, ...Array.from({ length: seats - 1 }, other)],
    rules,
    ...(timer && { turn_seconds: timer }),
    bot_delay: pace,
  };
}

function startScreen(state, choices, choose, create, load) {
  const waiting = state.problem
    ? [problemNote(state), button("Try again", load)]
    : h("p", null, "Shuffling…");
  return h(
    "main.start",
    null,
    h("h1", { tabindex: -1, "data-rest": true }, brand()),
    h("p.tagline", null, "Pull up a chair. No account, nothing to install."),
    state.presets
      ? form(
          { "aria-label": "New table" },
          create,
          gameChoice(choices, choose),
          setUp(state, choices, choose),
        )
      : h("div.panel", null, waiting),
    unfinishedTables(),
    h(
      "footer",
      null,
      h("p", null, h("a", { href: "inspector" }, "Inspector"), " · ", h("a", { href: "docs" }, "API")),
      h("p", null, "UNO and Skip-Bo are Mattel’s marks. This project is not Mattel’s."),
    ),
  );
}

function gameChoice(choices, choose) {
  const tile = ([game, { title, blurb, sample, face }]) =>
    h(
      "label.game",
      null,
      h("input", {
        type: "radio",
        name: "game",
        checked: game === choices.game,
        onchange: () => choose({ game }),
      }),
      h(
        "span.sample",
        null,
        sample.map((card) => face(card)),
      ),
      h("strong", null, title),
      h("span.blurb", null, blurb),
    );
  return h("fieldset.felt.games", { "aria-label": "Game" }, Object.entries(GAMES).map(tile));
}

function setUp(state, choices, choose) {
  const { preset } = choices;
  const presets = presetsOf(state, choices.game);
  const choosePreset = (id) => choose({ preset: presets.find((each) => each.id === id) });
  const { min, max } = preset.seats;
  const seatCounts = Array.from({ length: max - min + 1 }, (_, at) => [min + at, min + at]);
  const choice = (label, name, options) =>
    field(
      label,
      select(options, choices[name], (value) => choose({ [name]: value })),
    );
  const submit = (value, label, style) =>
    h("button.button", { value, class: style, "aria-disabled": state.busy }, label);
  return h(
    "div.panel.set-up",
    null,
    h(
      "div.fields.basics",
      null,
      field(
        "Your name",
        nameInput(choices.name, {
          placeholder: "Player A",
          oninput: (event) => choose({ name: event.target.value }),
        }),
      ),
      field(
        "Variant",
        select(
          presets.map(({ id, title }) => [id, title]),
          preset.id,
          choosePreset,
        ),
      ),
      choice("Seats", "seats", seatCounts),
    ),
    h("p.hint", null, preset.description),
    h(
      "details",
      null,
      h("summary", null, "House rules, timer and bots"),
      h(
        "div.fields",
        null,
        choice("Turn timer", "timer", TIMERS),
        choice("Bots’ pace", "pace", PACES),
        choice("Bots’ play", "skill", SKILLS),
        Object.entries(GAMES[choices.game].ruleFields).map(([rule, words]) =>
          ruleField(rule, words, choices, choose),
        ),
      ),
    ),
    problemNote(state),
    state.needsKey &&
      field(
        "API key",
        h("input", {
          name: "apiKey",
          required: true,
          type: "password",
          autocomplete: "off",
          "data-grab": true,
        }),
      ),
    h(
      "div.actions",
      null,
      submit("bots", "Play against bots", "primary"),
      submit("friends", "Play with friends"),
    ),
  );
}

function ruleField(rule, { label, choices: options, blank }, { preset, rules }, choose) {
  const set = (value) => choose({ rules: { ...rules, [rule]: value } });
  const standard = preset.rules[rule];
  if (options) return field(label, select(options, rules[rule] ?? standard, set));
  const oninput = ({ target }) => set(target.value === "" ? standard : Number(target.value));
  const props = {
    key: preset.id,
    type: "number",
    step: "any",
    value: standard,
    placeholder: standard ?? blank,
    oninput,
  };
  return field(label, h("input", props));
}

function problemNote({ problem }) {
  return problem && h("p.problem", { role: "alert" }, problem);
}

function unfinishedTables() {
  const tables = knownTables().filter(
    (table) => (table.token || table.host) && table.game && table.status !== "finished",
  );
  const row = ({ id, game, status, at }) => {
    const since = new Date(at).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
    const text = `${GAMES[game]?.title ?? game}, ${status === "waiting" ? "in the lobby" : "in play"}`;
    return h("li", null, h("a", { href: linkTo({ id }) }, text), h("span.hint", null, since));
  };
  if (!tables.length) return null;
  return h(
    "section.panel.resume",
    null,
    h("h2", null, "Back to your table"),
    h("ul", null, tables.slice(0, 5).map(row)),
  );
}
