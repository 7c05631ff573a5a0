// The gateway's REST API, and the session that it is called in.

const PROOF = "corex-proof";

export class Refusal extends Error {
  constructor(status, body) {
    let message = `The server answered with status ${status}.`;
    try {
      message = JSON.parse(body).error.message;
    } catch {
      // a proxy's own page
    }
    super(status ? message : "The server cannot be reached. Is it still running?");
    this.status = status;
  }
}

export const signedIn = () => localStorage.getItem(PROOF) !== null;
export const forgetSession = () => localStorage.removeItem(PROOF);

export async function signIn(secret) {
  const headers = { authorization: `Bearer ${secret.trim()}` };
  const response = await send("session", { method: "POST", headers });
  localStorage.setItem(PROOF, (await response.json()).proof);
}

export async function signOut() {
  forgetSession();
  await send("session", { method: "DELETE" });
}

// `parts` are the segments of a path below /v1/.
function address(parts, query = {}) {
  const given = Object.entries(query).filter(([, value]) => value !== "");
  return `v1/${parts.map(encodeURIComponent).join("/")}?${new URLSearchParams(given)}`;
}

async function send(url, options) {
  const response = await fetch(url, options).catch((error) => {
    throw options.signal?.aborted ? error : new Refusal(0);
  });
  if (!response.ok) throw new Refusal(response.status, await response.text());
  return response;
}

export function request(method, parts, { query, json, body, signal } = {}) {
  const headers = { [PROOF]: localStorage.getItem(PROOF) };
  if (json) headers["content-type"] = "application/json";
  return send(address(parts, query), { method, headers, signal, body: json ? JSON.stringify(json) : body });
}

export const call = async (...given) => (await request(...given)).json();

export async function listAll(collection, signal) {
  const all = [];
  let page_token = "";
  do {
    const page = await call("GET", [collection], { query: { page_size: 200, page_token }, signal });
    all.push(...page[collection]);
    page_token = page.next_page_token;
  } while (page_token);
  return all;
}

// Not by fetch, which tells nothing of an upload's progress.
export function upload(collection, query, body, onProgress) {
  return new Promise((resolve, reject) => {
    const sending = new XMLHttpRequest();
    sending.open("POST", address([collection], query));
    sending.setRequestHeader(PROOF, localStorage.getItem(PROOF));
    sending.upload.onprogress = (event) => onProgress(event.loaded / event.total);
    sending.onloadend = () =>
      sending.status === 200
        ? resolve(JSON.parse(sending.responseText))
        : reject(new Refusal(sending.status, sending.responseText));
    sending.send(body);
  });
}

// The job whenever it changes, until it has ended. Not by EventSource, which sends no header.
export async function* watch(id, signal) {
  const response = await request("GET", ["jobs", id, "events"], { signal });
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  const next = () => reader.read().catch(() => ({ done: true }));
  let rest = "";
  for (let piece = await next(); !piece.done; piece = await next()) {
    const events = (rest + piece.value).split("\n\n");
    rest = events.pop();
    for (const event of events.filter((own) => own.startsWith("event: job\n"))) {
      const job = JSON.parse(event.slice(event.indexOf("{")));
      yield job;
      if (job.end_time) return;
    }
  }
  signal.throwIfAborted();
  throw new Refusal(0);
}
