// Requests to the service. Paths are relative, as it may sit under a prefix.

import { noteServerTime } from "./clock.js";

const PATIENCE_MS = 30_000;
const ATTEMPT_MS = 10_000;
const WORTH_RETRYING = [429, 502, 503, 504];

/** A problem document. With no `status`, the service gave no answer of its own. */
export class Problem extends Error {
  constructor({ detail, code, status, version, errors = [] }) {
    super(detail);
    Object.assign(this, { code, status, version, errors });
  }

  get isFinal() {
    return this.status < 500 && this.status !== 429;
  }
}

/** `crypto.randomUUID` is missing on plain-http addresses, which is how friends on one network play. */
export function newKey() {
  const bytes = crypto.getRandomValues(new Uint8Array(16));
  return Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
}

export function read(path, { token, patience } = {}) {
  return request(path, { headers: headersOf({ token }) }, patience);
}

/** Every attempt carries the same key, so a write whose answer was lost is not made twice. */
export function write(path, body, { method = "POST", key = newKey(), ...options } = {}) {
  return request(path, { method, headers: headersOf({ key, ...options }), body: JSON.stringify(body) });
}

function headersOf({ token, apiKey, key, version }) {
  const headers = new Headers();
  if (token) headers.set("Authorization", `Bearer ${token}`);
  if (apiKey) headers.set("X-API-Key", String.fromCharCode(...new TextEncoder().encode(apiKey)));
  if (key) headers.set("Idempotency-Key", key);
  if (key) headers.set("Content-Type", "application/json");
  if (version !== undefined) headers.set("If-Match", `"${version}"`);
  return headers;
}

async function request(path, init, patience = PATIENCE_MS) {
  const giveUpAt = performance.now() + patience;
  for (let backoff = 250; ; backoff = Math.min(backoff * 2, 3000)) {
    const { response, body } = await attempt(path, init);
    if (response?.ok) return body;
    const mayPass = !response || WORTH_RETRYING.includes(response.status);
    const pause = Number(response?.headers.get("Retry-After")) * 1000 || backoff;
    if (!mayPass || performance.now() + pause > giveUpAt) {
      throw new Problem(
        body?.code ? body : { detail: "The server cannot be reached. Check your connection." },
      );
    }
    await new Promise((resume) => setTimeout(resume, pause));
  }
}

async function attempt(path, init) {
  try {
    const signal = AbortSignal.timeout(ATTEMPT_MS);
    const response = await fetch(`v1/${path}`, { ...init, signal, cache: "no-store" });
    noteServerTime(response.headers.get("Date"));
    return { response, body: await response.json() };
  } catch {
    return {}; // No answer, half of one, or a proxy's own error page.
  }
}
