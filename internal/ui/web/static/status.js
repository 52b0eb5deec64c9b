import { loadPart, showProblem } from "./app.js";

const PAUSE_MS = 3000;
const parts = document.getElementById("parts");
const problem = document.getElementById("problem");

async function refresh() {
  if (!document.hidden) {
    const failure = await loadPart(parts, "/parts/status").then(() => null, (error) => error);
    showProblem(problem, failure);
    parts.classList.toggle("stale", failure !== null);
    document.getElementById("readiness").hidden = failure !== null;
  }
  setTimeout(refresh, PAUSE_MS);
}

setTimeout(refresh, PAUSE_MS);
