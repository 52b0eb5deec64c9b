// What every page shares: calls to the server, live events, drafts and the theme.

const RETRY_MS = 2000;
const ENDED = ["done", "error", "cancelled"];

/** Problem is a refusal by the server, or (with status 0) a failure to reach it. */
export class Problem extends Error {
  constructor(status, detail, field = "") {
    super(detail);
    Object.assign(this, { status, field });
  }
}

async function request(path, options) {
  let response, body;
  try {
    response = await fetch(path, options);
    body = await response.text();
  } catch {
    throw new Problem(0, "The server cannot be reached. Check that proofmark serve is running, and reload this page, which loses nothing.");
  }
  if (response.ok) return body;
  if (response.status === 401) throw new Problem(401, "You are signed out. Reload this page to sign in; what you typed is kept.");
  const type = response.headers.get("Content-Type") ?? "";
  if (type.includes("problem+json")) {
    const { detail, field } = JSON.parse(body);
    throw new Problem(response.status, detail, field);
  }
  throw new Problem(response.status, type.startsWith("text/plain") ? body : `The server answered ${response.status}. Try again.`);
}

/** api calls a route and returns its JSON, or throws a Problem. */
export async function api(method, path, body) {
  const answer = await request(path, { method, body: body === undefined ? undefined : JSON.stringify(body) });
  return answer ? JSON.parse(answer) : null;
}

const loads = new WeakMap();

/**
 * loadPart fills an element with a fragment that the server rendered and escaped, or throws a Problem.
 * It returns false, and leaves the element alone, if the fragment is unchanged or a later call overtook this one.
 */
export async function loadPart(element, path, method = "GET") {
  const load = { ...loads.get(element) };
  loads.set(element, load);
  const html = await request(path, { method });
  if (loads.get(element) !== load || (load.html === html && load.first === element.firstChild)) return false;
  element.innerHTML = html;
  Object.assign(load, { html, first: element.firstChild });
  localiseTimes(element);
  return true;
}

/**
 * follow gives a run's events, from the first, to onEvent(kind, data), and resumes after a dropped connection.
 * onConnection(isLive) hears of each drop and return. `ended` gives the run's last state, and rejects with a Problem
 * if the run is unknown or the user signed out. After stop() it never settles.
 */
export function follow(id, { onEvent = () => {}, onConnection = () => {} } = {}) {
  const control = new AbortController();
  let last = 0;

  async function listen() {
    const response = await fetch(`/v1/runs/${encodeURIComponent(id)}/events?after=${last}`, { signal: control.signal });
    if (!response.ok) return null;
    onConnection(true);
    const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
    let pending = "", state = null;
    for (let chunk; !(chunk = await reader.read()).done; ) {
      const frames = (pending + chunk.value).split("\n\n");
      pending = frames.pop();
      for (const frame of frames) {
        const [, seq, kind, json] = /^id: (\d+)\nevent: ([^\n]+)\ndata: (.*)$/s.exec(frame) ?? [];
        if (!seq || control.signal.aborted) continue;
        const data = JSON.parse(json);
        last = seq;
        if (kind === "state" && ENDED.includes(data.state)) state = data;
        try {
          onEvent(kind, data);
        } catch (error) {
          reportError(error); // it must not pass for a dropped connection
        }
      }
    }
    return state;
  }

  async function untilEnded() {
    while (!control.signal.aborted) {
      const state = await listen().catch(() => null);
      if (control.signal.aborted) break;
      if (state) return state;
      onConnection(false);
      await api("GET", `/v1/runs/${encodeURIComponent(id)}`).catch((problem) => {
        if ([401, 403, 404].includes(problem.status)) throw problem;
      });
      await new Promise((resume) => setTimeout(resume, RETRY_MS));
    }
    return new Promise(() => {});
  }

  return { ended: untilEnded(), stop: () => control.abort() };
}

/**
 * stored reads and writes JSON in this browser. Each tab keeps its own values, and a new one starts from the last that any wrote.
 * With storage full or turned off, nothing is kept and set returns false.
 */
export const stored = {
  get(key) {
    try {
      const name = `proofmark.${key}`;
      sessionStorage[name] ??= localStorage[name] ?? "null";
      return JSON.parse(sessionStorage[name]);
    } catch {
      return null;
    }
  },
  set(key, value) {
    try {
      for (const storage of [sessionStorage, localStorage]) storage[`proofmark.${key}`] = JSON.stringify(value);
      return true;
    } catch {
      return false;
    }
  },
};

/** keep restores a field's last value, and saves each later one. Call it before an editor takes the field over. */
export function keep(field, key) {
  const property = field.type === "checkbox" ? "checked" : "value";
  field[property] = stored.get(key) ?? field[property];
  field.addEventListener("input", () => stored.set(key, field[property]));
}

/** showProblem turns an element into a notice of an error, or hides it if there is none. */
export function showProblem(element, problem) {
  const message = problem?.message ?? "";
  element.hidden = !problem;
  element.classList.add("notice", "bad", "sentence");
  element.setAttribute("role", "alert");
  if (element.textContent !== message) element.textContent = message;
}

function localiseTimes(root) {
  const format = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });
  for (const time of root.querySelectorAll("time[datetime$=Z]")) {
    time.title = time.dateTime;
    time.textContent = format.format(new Date(time.dateTime));
  }
}

function offerThemes(button) {
  const root = document.documentElement, system = matchMedia("(prefers-color-scheme: dark)");
  const isDark = () => (root.dataset.theme ? root.dataset.theme === "dark" : system.matches);
  const show = () => button.setAttribute("aria-pressed", isDark());
  button.addEventListener("click", () => {
    root.dataset.theme = isDark() ? "light" : "dark";
    stored.set("theme", root.dataset.theme);
    show();
  });
  system.addEventListener("change", show);
  show();
}

/** exactText is an element's text as it was judged. What is shown has its control characters spelled out. */
export const exactText = (element) => (element.dataset.exact ? JSON.parse(element.dataset.exact) : element.textContent);

// A button with data-copy="ID" copies that element's text. Where the clipboard is closed, as over plain HTTP, it selects it.
document.addEventListener("click", async ({ target }) => {
  const button = target.closest?.("[data-copy]");
  if (!button) return;
  const source = document.getElementById(button.dataset.copy);
  button.dataset.label ??= button.textContent;
  try {
    await navigator.clipboard.writeText(exactText(source));
    button.textContent = "Copied";
  } catch {
    getSelection().selectAllChildren(source);
    button.textContent = "Selected";
  }
  setTimeout(() => (button.textContent = button.dataset.label), RETRY_MS);
});

// The next person at this browser is not to find the drafts.
document.querySelector("form[action='/signout']").addEventListener("submit", () => {
  try {
    for (const storage of [sessionStorage, localStorage]) {
      for (const key of Object.keys(storage)) if (key.startsWith("proofmark.") && key !== "proofmark.theme") storage.removeItem(key);
    }
  } catch {
    // With storage turned off, there are none.
  }
});

offerThemes(document.getElementById("theme"));
// On a phone the navigation scrolls sideways.
const here = document.querySelector("nav [aria-current]");
here?.parentElement.scrollTo({ left: here.offsetLeft - innerWidth / 2 });
localiseTimes(document);
