// What this browser remembers, for all its tabs: a few choices, and its tokens for each table.

const PREFIX = `cardtable:${location.pathname}:`;
const MOST_TABLES = 50;
const unsaved = new Map(); // Stands in where storage is blocked or full, until the page is left.

export function recall(name) {
  try {
    return unsaved.get(name) ?? JSON.parse(localStorage.getItem(PREFIX + name));
  } catch {
    return null;
  }
}

export function remember(name, value) {
  try {
    localStorage.setItem(PREFIX + name, JSON.stringify(value));
    unsaved.delete(name);
  } catch {
    unsaved.set(name, value);
  }
}

/** The latest first, each as `{id, token, host, invite, …}`. */
export function knownTables() {
  return recall("tables") ?? [];
}

export function recallTable(id) {
  return knownTables().find((table) => table.id === id) ?? {};
}

export function rememberTable(id, changes) {
  remember("tables", [{ ...recallTable(id), ...changes, id }, ...tablesBut(id)].slice(0, MOST_TABLES));
}

/** Unlike `rememberTable`, it neither adds a table nor moves it to the front. */
export function updateTable(id, changes) {
  const updated = (table) => (table.id === id ? { ...table, ...changes } : table);
  remember("tables", knownTables().map(updated));
}

export function forgetTable(id) {
  remember("tables", tablesBut(id));
}

function tablesBut(id) {
  return knownTables().filter((table) => table.id !== id);
}
