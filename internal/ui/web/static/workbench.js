// Starts checks and repairs, and shows a verdict only as that of the text that earned it.
import { Problem, api, follow, loadPart, showProblem, stored } from "./app.js";
import { highlight } from "./editor.js";
import { openDraft } from "./workbench-draft.js";
import { resetProgress, showConnection, showEvent } from "./workbench-progress.js";

const part = (id) => document.getElementById(id);
const form = part("sources");
const SOURCES = ["code", "spec"];
// What a verdict depends on, each with its name in a sentence.
const PARTS = { code: "code", spec: "spec", language: "language", spec_language: "spec's language", require: "requirement" };

// A run is {order, id, isOver}. `runs` has the last check and its fix, and outlives a reload.
let runs = {};
// The run under way, as {run, stop, isCancelled}. Work that finds another one here has been overtaken, and shows nothing.
let turn = null;
// The verdict on the page, as {order, marks, isFailed, isRepair}. Its order has the text that was judged.
let shown = null;
// The draft as it was when a problem was last told.
let faulted = {};

const { read, editors } = openDraft(form, { onSubmit: check, onEdit: hearEdit, onReplace: clear, unrepaired });

function unrepaired(draft) {
  return shown?.isRepair && draft.code === shown.order.code ? { ...draft, code: runs.fix?.order.code } : draft;
}

function save() {
  stored.set("workbench.runs", runs);
}

function clear() {
  if (turn) abandon(turn);
  [runs, turn, shown] = [{}, null, null];
  save();
  part("verdict").replaceChildren();
  part("repair").replaceChildren();
  editors.code.mark({});
  tell(null);
  refresh();
}

function abandon(old) {
  old.stop?.();
  cancel(old).catch(() => {}); // at worst it runs to its end, unseen
}

async function cancel(current) {
  current.isCancelled = true;
  if (current.run.id && !current.run.isOver) await api("POST", `/v1/runs/${current.run.id}/cancel`);
}

function check() {
  const order = { kind: "check", ...read() };
  if (turn && JSON.stringify(turn.run.order) === JSON.stringify(order)) return;
  clear();
  runs.check = { order };
  reveal(attend(runs.check, showCheck));
}

function fix() {
  const { code, spec, language, spec_language, require } = shown.order;
  runs.fix = { order: { kind: "fix", code, spec, language, spec_language, require } };
  part("repair").replaceChildren();
  reveal(attend(runs.fix, showRepair));
}

// attend starts a run unless it has an id, follows it unless it is over, and shows what came of it.
async function attend(run, show) {
  const mine = (turn = { run });
  const isMine = () => turn === mine;
  const wasOver = run.isOver;
  tell(null);
  resetProgress(run.order.kind === "fix" ? "Looking for a repair" : "Checking the code");
  refresh();
  try {
    const state = wasOver ? "done" : await finish(mine);
    if (!isMine()) return false;
    if (state === "done") await show(run, isMine);
    if (!isMine()) return false;
    run.isOver = state === "done";
    part("cancelled").hidden = run.isOver;
    if (!run.isOver) delete runs[run.order.kind];
  } catch (problem) {
    if (!isMine()) return false;
    // Once the user is signed in or the server is back, a reload takes up a run that has started.
    if (!run.id || [404, 422].includes(problem.status)) delete runs[run.order.kind];
    if (!(wasOver && problem.status === 404)) tell(problem);
  }
  if (part("progress").contains(document.activeElement)) part("outcome").focus({ preventScroll: true });
  turn = null;
  save();
  refresh();
  return true;
}

async function finish(mine) {
  const { run } = mine;
  run.id ??= (await api("POST", "/v1/runs", run.order)).id;
  if (mine.isCancelled) await cancel(mine);
  if (turn !== mine) return "cancelled";
  save();
  const { ended, stop } = follow(run.id, { onEvent: showEvent, onConnection: showConnection });
  mine.stop = stop;
  const { state, error, field } = await ended;
  if (state === "error") throw new Problem(422, field ? error : `The run failed: ${error}. Try again, or see the System page.`, field);
  return state;
}

// fetchPart works off the page, where a late answer can do no harm.
async function fetchPart(path) {
  const holder = document.createElement("div");
  await loadPart(holder, path);
  highlight(holder);
  return holder;
}

async function showCheck(run, isMine) {
  const verdict = await fetchPart(`/parts/verdict/${run.id}`);
  if (isMine()) showVerdict(verdict, run.order);
}

async function showRepair(run, isMine) {
  const repair = await fetchPart(`/parts/repair/${run.id}`);
  const { code } = repair.querySelector(".repair").dataset;
  const verdict = code && (await fetchPart(`/parts/verdict/${run.id}`));
  if (!isMine()) return;
  part("repair").replaceChildren(repair);
  part("announcement").textContent = repair.querySelector("h3").textContent;
  if (!verdict) return;
  showVerdict(verdict, { ...run.order, code: JSON.parse(code) });
  // What was typed in the meantime stays, and so does an undoing that a reload followed.
  if (!run.isOver && changedSince(run.order).length === 0) editors.code.value = shown.order.code;
}

function showVerdict(verdict, order) {
  const { status, accepted, at, ran } = verdict.querySelector(".verdict").dataset;
  const marks = { at: Number(at) || undefined, ran: ran ? ran.split(",").map(Number) : [] };
  shown = { order, marks, isFailed: status === "FAILED", isRepair: order.kind === "fix" };
  part("verdict").replaceChildren(verdict);
  editors.code.mark({});
  part("announcement").textContent = `${shown.isRepair ? "The repair is" : "The code that was sent is"} ${accepted === "true" ? "accepted" : "refused"}: ${status}.`;
}

function changedSince(order) {
  const now = read();
  return Object.keys(PARTS).filter((name) => now[name] !== (order[name] ?? "python"));
}

// refresh brings the page in line with the run, the verdict and the draft.
function refresh() {
  const changed = shown ? changedSince(shown.order) : [];
  const isStale = changed.length > 0, isCodeStale = changed.includes("code");
  const isMarked = Boolean(shown?.marks.at || shown?.marks.ran.length);
  const canApply = isCodeStale && shown.isRepair;
  if (isStale && part("stale").hidden) part("announcement").textContent = "The verdict is out of date.";
  document.querySelector(".desk").classList.toggle("stale", isStale);
  const visible = {
    progress: turn && !turn.run.isOver,
    guide: !turn && !shown,
    result: shown,
    repair: part("repair").hasChildNodes(),
    offer: shown?.isFailed && !isStale && !turn,
    stale: isStale,
    apply: canApply,
    undo: !isCodeStale,
    legend: isMarked && !isStale,
    "stale-legend": isMarked && isStale,
  };
  for (const [id, isVisible] of Object.entries(visible)) part(id)?.toggleAttribute("hidden", !isVisible);
  part("stale-reason").textContent = canApply
    ? "This verdict is about the repaired code, which is not what the editor has."
    : `This verdict is from before you changed the ${changed.map((name) => PARTS[name]).join(" and the ")}.`;
  if (shown && !isCodeStale) editors.code.mark(shown.marks);
}

// A problem with a field is about text that is no longer there.
function hearEdit() {
  const now = read();
  for (const [name, language] of [["code", "language"], ["spec", "spec_language"]]) {
    if (!part(`${name}-problem`).hidden && (now[name] !== faulted[name] || now[language] !== faulted[language])) tell(null);
  }
  refresh();
}

// tell puts a problem by the field at fault, or else where the verdict would be. Null takes it away.
function tell(problem) {
  const field = SOURCES.find((name) => name === problem?.field);
  faulted = read();
  for (const name of SOURCES) {
    showProblem(part(`${name}-problem`), name === field ? problem : null);
    part(name).setAttribute("aria-invalid", name === field);
  }
  showProblem(part("problem"), field ? null : problem);
  editors.spec.mark(field === "spec" ? { at: Number(/\bline (\d+)/.exec(problem.message)?.[1]) } : {});
  part("cancelled").hidden = true;
  part("announcement").textContent = "";
}

// reveal scrolls to the outcome as a run starts, and again once it has one, or else to the field at fault.
async function reveal(attending) {
  const scroll = () => {
    const fault = form.querySelector("[role=alert]:not([hidden])");
    const { top } = part("outcome").getBoundingClientRect();
    if (fault) fault.scrollIntoView({ block: "center" });
    else if (top < 0 || top > innerHeight * 0.6) part("outcome").scrollIntoView();
  };
  scroll();
  if (await attending) scroll();
}

async function resume() {
  runs = stored.get("workbench.runs") ?? {};
  if (runs.check?.id && (await attend(runs.check, showCheck)) && shown && runs.fix?.id) await attend(runs.fix, showRepair);
}

form.addEventListener("submit", (event) => {
  event.preventDefault();
  check();
});
document.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey) || event.defaultPrevented || event.target.closest("a")) return;
  event.preventDefault();
  check();
});
// These buttons go away once they are pressed, and would take the focus with them.
for (const id of ["fix", "again"]) part(id).addEventListener("click", () => part("outcome").focus({ preventScroll: true }));
part("fix").addEventListener("click", fix);
part("cancel").addEventListener("click", () => cancel(turn).catch(tell));
part("outcome").addEventListener("click", ({ target }) => {
  const code = { undo: runs.fix?.order.code, apply: shown?.order.code }[target.id];
  if (code === undefined) return;
  editors.code.value = code;
  editors.code.focus();
});
if (/Mac|iP/.test(navigator.platform)) part("shortcut").textContent = "⌘ Enter";
part("check").disabled = false;
resume();
