// Shows the screen that the address asks for.

import { openStart } from "./screens/start.js";
import { openTable } from "./screens/table.js";
import { readAddress } from "./service/links.js";
import { clearNotices } from "./ui/notices.js";

let current;

function route() {
  const address = readAddress();
  if (current?.turnTo?.(address)) return;
  current?.close();
  clearNotices();
  current = address.id ? openTable(address) : openStart();
  scrollTo(0, 0);
}

addEventListener("hashchange", route);
route();
