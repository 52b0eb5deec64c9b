import { api, showProblem } from "./app.js";
import { highlight } from "./editor.js";

const byId = (id) => document.getElementById(id);
const post = (action, body) => api("POST", `/v1/tools/${encodeURIComponent(byId("tool").dataset.name)}/${action}`, body);
let isBusy = false;

function setBusy(busy, words) {
  isBusy = busy;
  for (const button of byId("tool").querySelectorAll("button")) button.ariaDisabled = busy || null; // a disabled button would lose the keyboard's focus
  const spinner = Object.assign(document.createElement("span"), { className: "spinner" });
  byId("progress")?.replaceChildren(...(words ? [spinner, words] : []));
}

async function act(work, words) {
  if (isBusy) return;
  setBusy(true, words);
  showProblem(byId("problem"), null);
  try {
    await work();
  } catch (problem) {
    showProblem(byId("problem"), problem);
    setBusy(false);
  }
}

async function approve() {
  const { id, tool } = await post("approve", { sha256: byId("approve").dataset.sha256 });
  if (tool.state === "admitted") location.reload();
  else location.assign(`/runs/${id}`); // which says why not
}

async function revoke(reason) {
  await post("revoke", { reason });
  location.reload();
}

byId("approve")?.addEventListener("click", () => act(approve, "Judging it again"));
byId("decline")?.addEventListener("click", () => act(() => revoke("the operator declined its contract")));
byId("revocation")?.addEventListener("submit", (event) => {
  event.preventDefault();
  act(() => revoke(byId("why").value.trim()));
});

highlight(document);
