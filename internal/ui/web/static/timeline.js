// The server renders the timeline from the run's stored events. An event only says that it is time to ask for it again.
import { api, exactText, follow, loadPart, showProblem, stored } from "./app.js";
import { highlight } from "./editor.js";

const RETRY_MS = 2000;
const FOCUSABLE = "a, button, summary, [tabindex]";
const element = (id) => document.getElementById(id);
const root = element("timeline");
const run = root?.dataset.run;
const rendered = new Map(); // each .live as the server sent it, by its id
let clockStart = 0;
let isLoading = false, isStale = false;

async function refresh() {
  isStale = true;
  if (isLoading) return;
  isLoading = true;
  while (isStale) {
    isStale = false;
    const fresh = document.createElement("div");
    try {
      await loadPart(fresh, `/parts/timeline/${run}`);
    } catch (problem) {
      if (isFinal(problem)) showProblem(element("problem"), problem);
      else setTimeout(refresh, RETRY_MS);
      tellConnection(isFinal(problem));
      break;
    }
    tellConnection(true);
    merge(fresh);
  }
  isLoading = false;
}

const isFinal = (problem) => problem.status >= 400 && problem.status < 500;

function merge(fresh) {
  const news = [];
  for (const block of fresh.querySelectorAll(".live")) {
    const html = block.outerHTML, old = element(block.id);
    if (rendered.get(block.id) === html) continue;
    rendered.set(block.id, html);
    if (block.dataset.say && block.dataset.say !== old?.dataset.say) news[block.id === "head" ? "unshift" : "push"](block.dataset.say);
    if (old) replace(old, block);
    else element("steps").append(block);
  }
  if (news.length > 0) element("announcer").textContent = news.join(". ");
  settle();
}

// replace keeps what the reader opened, closed and focused.
function replace(old, block) {
  for (const details of old.querySelectorAll("details[data-chosen]")) {
    const twin = block.querySelector(`details[data-name="${details.dataset.name}"]`);
    if (twin) Object.assign(twin, { open: details.open }).dataset.chosen = "";
  }
  const focused = old.contains(document.activeElement) && document.activeElement;
  old.replaceWith(block);
  if (!focused) return;
  const isTwin = (other) => other.tagName === focused.tagName && other.textContent === focused.textContent;
  ([...block.querySelectorAll(FOCUSABLE)].find(isTwin) ?? block).focus({ preventScroll: true });
}

function settle() {
  const { state, title } = element("head").dataset;
  document.title = `${title} · proofmark`;
  clockStart = performance.now() - 1000 * element("clock").dataset.seconds;
  tick();
  highlight(root);
  if (state === "done" && element("verdict").hidden) showVerdict();
}

async function showVerdict() {
  const verdict = element("verdict");
  verdict.hidden = false;
  try {
    await loadPart(verdict, `/parts/verdict/${run}`);
    highlight(verdict);
  } catch (problem) {
    showProblem(verdict.appendChild(document.createElement("p")), { message: `${problem.message} Reload this page for the verdict.` });
  }
}

function tick() {
  const clock = element("clock");
  if (!clock.dataset.seconds) return;
  const seconds = Math.floor((performance.now() - clockStart) / 1000);
  clock.textContent = seconds < 60 ? `${seconds} s` : `${Math.floor(seconds / 60)} min ${seconds % 60} s`;
}

function tellConnection(isLive) {
  const notice = element("connection");
  const message = isLive ? "" : "The connection dropped. The run goes on, and this page catches up when the server answers.";
  notice.className = isLive ? "" : "notice warn";
  if (notice.textContent !== message) notice.textContent = message;
}

async function act(route, body) {
  showProblem(element("problem"), null);
  try {
    await api("POST", `/v1/runs/${run}/${route}`, body);
  } catch (problem) {
    // With 409 the run has moved on, and the timeline is about to show how.
    showProblem(element("problem"), problem.status === 409 ? { message: "That answer came too late. The timeline shows where the run stands now." } : problem);
  }
  await refresh();
}

async function answer(button) {
  const choice = button.closest("[data-sha256]");
  if (choice.ariaBusy) return;
  choice.ariaBusy = "true";
  await act("approval", { approved: button.dataset.answer === "approve", sha256: choice.dataset.sha256 });
  choice.ariaBusy = null;
}

function startAgain(button) {
  stored.set("task.task", exactText(element("task-text")));
  if (button.dataset.again === "spec") {
    const spec = button.closest(".step").querySelector("code[data-exact]");
    stored.set("task.spec", exactText(spec));
    stored.set("task.spec_language", spec.className);
  }
  location.assign("/task");
}

function hearClick({ target }) {
  const button = target.closest("button");
  target.closest("summary")?.parentElement.setAttribute("data-chosen", "");
  if (button?.id === "cancel") act("cancel");
  else if (button?.dataset.answer) answer(button);
  else if (button?.dataset.again) startAgain(button);
}

if (root) {
  for (const block of root.querySelectorAll(".live")) rendered.set(block.id, block.outerHTML);
  root.addEventListener("click", hearClick);
  settle();
  if (element("cancel")) {
    const ticking = setInterval(tick, 250);
    follow(run, { onEvent: refresh, onConnection: tellConnection })
      .ended.catch((problem) => {
        tellConnection(true);
        showProblem(element("problem"), problem);
      })
      .finally(() => clearInterval(ticking));
  }
}
