import { api, follow, loadPart, showProblem } from "./app.js";
import { highlight } from "./editor.js";

const byId = (id) => document.getElementById(id);

function showProgress(words) {
  const spinner = Object.assign(document.createElement("span"), { className: "spinner" });
  byId("replay-progress").replaceChildren(...(words ? [spinner, words] : []));
}

async function replay({ currentTarget: button }) {
  if (button.ariaDisabled === "true") return; // a disabled button would lose the keyboard's focus
  button.ariaDisabled = "true";
  showProblem(byId("replay-problem"), null);
  byId("replay-result").replaceChildren();
  showProgress("Queued");
  try {
    const { id } = await api("POST", "/v1/runs", { kind: "replay", of: byId("replay").dataset.run });
    const last = await follow(id, {
      onEvent: (kind, { state }) => kind === "state" && state === "running" && showProgress("Running"),
      onConnection: (isLive) => showProgress(isLive ? "Waiting" : "Reconnecting"),
    }).ended;
    if (last.state !== "done") throw new Error(last.error || "The replay was cancelled. Start it again.");
    await loadPart(byId("replay-result"), `/parts/replay/${id}`);
  } catch (problem) {
    showProblem(byId("replay-problem"), problem);
  }
  showProgress("");
  button.ariaDisabled = null;
}

byId("replay-start")?.addEventListener("click", replay);

// Whichever way the wait ends, the server knows what to show next.
const pending = document.querySelector("[data-pending]");
const reload = () => location.reload();
if (pending) follow(pending.dataset.run).ended.then(reload, reload);

// Pointing at a box of the lemma graph leaves lit only what it rests on, and what rests on it.
function lightUp({ currentTarget: graph, target, type }) {
  for (const lit of graph.querySelectorAll(".near")) lit.classList.remove("near");
  const start = type === "pointerover" && target.closest(".node");
  if (!start) return;
  for (const [here, there] of [["from", "to"], ["to", "from"]]) {
    const reached = new Set([start.dataset.node]);
    for (const id of reached) {
      graph.querySelector(`[data-node="${id}"]`).classList.add("near");
      for (const edge of graph.querySelectorAll(`[data-${here}="${id}"]`)) {
        edge.classList.add("near");
        reached.add(edge.dataset[there]);
      }
    }
  }
}

const graph = document.querySelector("#lemma-graph .scroll svg");
graph?.addEventListener("pointerover", lightUp);
graph?.addEventListener("mouseleave", lightUp);

highlight(document);
