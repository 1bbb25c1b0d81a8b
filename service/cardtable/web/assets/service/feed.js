// Keeps up with one table, through lost connections and server restarts.

import { Problem, read } from "./api.js";
import { noteServerTime } from "./clock.js";

const RECENT_ENTRIES = 200;
const QUIET_MS = 20_000;
const OVERDUE_MS = 700;

/**
 * Calls `on.snapshot(snapshot, earlierEntries)`, `on.connection(isUp)`, `on.refused(problem)`, and
 * `on.rolledBack()` if the server has lost versions, as after a restored backup. Only `stop` ends it.
 */
export function followTable(id, token, on) {
  const listening = new AbortController();
  let source, timer;
  let version = -1;
  let failures = 0;
  let latestCheck = 0;

  // EventSource tells neither why it failed nor that a connection has gone dead, but a plain read does.
  async function check() {
    const thisCheck = ++latestCheck;
    const known = version;
    clearTimeout(timer);
    try {
      const snapshot = await read(`tables/${id}`, { token, patience: 0 });
      if (thisCheck === latestCheck && snapshot.version < known) {
        version = -1;
        on.rolledBack();
      }
      const entries = await entriesMissedBefore(snapshot);
      if (thisCheck !== latestCheck) return;
      if (snapshot.version > version || source?.readyState !== EventSource.OPEN) listen(snapshot.version);
      deliver(snapshot, entries);
    } catch (problem) {
      if (!(problem instanceof Problem)) throw problem;
      if (thisCheck !== latestCheck) return;
      if (!problem.isFinal) return retry();
      source?.close();
      checkIn(QUIET_MS); // A server that was started on the wrong database may yet be put right.
      on.refused(problem);
    }
  }

  async function entriesMissedBefore(snapshot) {
    if (snapshot.version <= version + 1) return [];
    const after = Math.max(version, snapshot.version - RECENT_ENTRIES);
    const query = after < 0 ? "" : `?after=${after}`;
    return (await read(`tables/${id}/events${query}`, { token, patience: 0 })).entries;
  }

  function listen(after) {
    source?.close();
    const query = new URLSearchParams(token ? { after, token } : { after });
    source = new EventSource(`v1/tables/${id}/stream?${query}`);
    source.onmessage = (message) => deliver(JSON.parse(message.data), []);
    source.onerror = retry;
    source.addEventListener("revoked", () => {
      source.close();
      check();
    });
    source.onopen = () => {
      failures = 0;
      on.connection(true);
    };
  }

  function deliver(snapshot, entries) {
    version = Math.max(version, snapshot.version);
    noteServerTime(snapshot.last.at);
    checkIn(QUIET_MS);
    on.snapshot(snapshot, entries);
  }

  function retry() {
    source?.close();
    // The server ends streams in the ordinary course of things, so one failure is no news.
    if (failures > 0) on.connection(false);
    checkIn(Math.min(300 * 2 ** failures++, 4000) * (0.75 + Math.random() / 2));
  }

  function checkIn(milliseconds) {
    clearTimeout(timer);
    timer = setTimeout(check, milliseconds);
  }

  function stop() {
    latestCheck++;
    clearTimeout(timer);
    source?.close();
    listening.abort();
  }

  const { signal } = listening;
  addEventListener("online", check, { signal });
  addEventListener("offline", check, { signal });
  document.addEventListener("visibilitychange", () => document.hidden || check(), { signal });
  check();
  return { stop, check, expectNews: () => checkIn(OVERDUE_MS) };
}
