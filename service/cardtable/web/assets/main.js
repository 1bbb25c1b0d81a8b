// Shows the screen that the address asks for.

import { openStart } from "./screens/start.js";
import { openTable } from "./screens/table.js";
import { differOnlyInStep, readAddress } from "./service/links.js";
import { clearNotices } from "./ui/notices.js";

let current;

function route() {
  const address = readAddress();
  current?.close();
  clearNotices();
  current = address.id ? openTable(address) : openStart();
  scrollTo(0, 0);
}

addEventListener("hashchange", ({ oldURL, newURL }) => {
  if (current.followStep && differOnlyInStep(oldURL, newURL)) current.followStep();
  else route();
});
route();
