// Links to pass on.

import { isLoopback, linkTo } from "../service/links.js";
import { button, field } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { notify } from "../ui/notices.js";
import { qrCode } from "../ui/qr.js";

const LOOPBACK_HINT = [
  "This address works on this computer only. For other devices, start the server with ",
  h("code", null, "--host 0.0.0.0"),
  " and open this page at the computer’s network address.",
];

export function inviteLink({ id, invite }) {
  if (!invite) return null;
  const link = linkTo({ id, invite });
  return h(
    "div.invite",
    null,
    shared("Invite link", link),
    qrCode(link, "QR code of the invitation"),
    h(
      "p.hint",
      null,
      isLoopback() ? LOOPBACK_HINT : "Send the link, or let a friend’s camera read the code.",
    ),
  );
}

export function spectatorLink({ id }) {
  return shared("Spectator link", linkTo({ id, watching: true }));
}

function shared(label, link) {
  const id = label.toLowerCase().replace(" ", "-");
  const act = (verb, action) => button(verb, action, { "aria-label": `${verb} the ${label.toLowerCase()}` });
  return h(
    "div.inline",
    { key: label },
    field(label, h("input", { id, readonly: true, value: link, onfocus: (event) => event.target.select() })),
    act("Copy", () => copy(document.getElementById(id))),
    // Browsers offer the share sheet over HTTPS only.
    navigator.share && act("Share", () => share(link)),
  );
}

async function share(url) {
  try {
    await navigator.share({ title: document.title, url });
  } catch (error) {
    if (error.name !== "AbortError") notify("Sharing did not work here. Copy the link instead.");
  }
}

async function copy(input) {
  try {
    await navigator.clipboard.writeText(input.value);
  } catch {
    // Plain-http addresses have no `navigator.clipboard`.
    input.focus();
    input.select();
    if (!document.execCommand("copy")) return notify("The link is selected: copy it from there.");
  }
  notify("Link copied.");
}
