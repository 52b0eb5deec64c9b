import { loadPart, showProblem } from "./app.js";

const PAUSE_MS = 500;
const [button, progress, problem, announcement] = ["bench", "progress", "problem", "announcement"].map((id) => document.getElementById(id));
const state = () => progress.querySelector("[data-state]")?.dataset.state;
let timer;

// One button starts and cancels, so that the keyboard's focus stays where it is.
function show() {
  const isRunning = state() === "running";
  button.textContent = isRunning ? "Cancel" : "Run the built-in corpus";
  button.classList.toggle("primary", !isRunning);
  const words = isRunning ? "The benchmark is running." : progress.textContent;
  if (announcement.textContent !== words) announcement.textContent = words;
  clearTimeout(timer);
  if (isRunning) timer = setTimeout(() => ask("/parts/bench", "GET"), PAUSE_MS);
  if (state() === "done") location.assign(progress.querySelector("a").href);
}

async function ask(path, method) {
  clearTimeout(timer);
  showProblem(problem, await loadPart(progress, path, method).then(() => null, (error) => error));
  show();
}

// The second click of a double one would cancel what the first started.
button.addEventListener("click", ({ detail }) => detail > 1 || ask(`/parts/bench/${state() === "running" ? "cancel" : "start"}`, "POST"));
if (state() === "running") show();

// A link to a fold does not open it.
document.getElementById("leaderboard")?.addEventListener("click", ({ target }) => {
  if (target.hash) document.querySelector(target.hash).open = true;
});
