import { loadPart, showProblem } from "./app.js";

const [button, waiting, audit, problem] = ["check-integrity", "auditing", "audit", "audit-problem"].map((id) => document.getElementById(id));

// The button is never disabled, since that would take the keyboard's focus from it.
button.addEventListener("click", async () => {
  if (!waiting.hidden) return;
  [waiting.hidden, audit.hidden, button.ariaDisabled] = [false, true, "true"];
  showProblem(problem, null);
  const failure = await loadPart(audit, "/parts/ledger/audit", "POST").then(() => null, (error) => error);
  [waiting.hidden, audit.hidden, button.ariaDisabled] = [true, failure !== null, null];
  showProblem(problem, failure);
});
