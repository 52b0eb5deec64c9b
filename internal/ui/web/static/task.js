import { api, keep, showProblem } from "./app.js";
import { editor, highlight } from "./editor.js";
import { chooseLanguages } from "./languages.js";

const element = (id) => document.getElementById(id);
const form = element("task-form");
const fields = Object.fromEntries(["task", "spec", "code", "attempts", "max_cost"].map((name) => [name, element(name)]));
const submit = () => element("start").disabled || form.requestSubmit();
let isSending = false;

for (const [name, field] of Object.entries(fields)) {
  keep(field, `task.${name}`);
  field.addEventListener("input", () => field.removeAttribute("aria-invalid"));
  if (field.value) reveal(field);
}
const readLanguages = chooseLanguages(form, "task");
const editors = { spec: editor(fields.spec, { onSubmit: submit }), code: editor(fields.code, { onSubmit: submit }) };
highlight(document);

function reveal(field) {
  field.closest("details")?.setAttribute("open", "");
}

// The draft is kept after a start too, for another go at the same task.
async function start(order, notice) {
  if (isSending) return;
  isSending = true;
  showProblem(notice, null);
  try {
    const run = await api("POST", "/v1/runs", { ...order, approval: "ask" });
    location.assign(`/task/${run.id}`);
  } catch (problem) {
    isSending = false;
    showProblem(notice, problem);
    if (order.kind === "solve") pointTo(problem.field);
  }
}

function pointTo(name) {
  if (!Object.hasOwn(fields, name)) return;
  fields[name].setAttribute("aria-invalid", "true");
  reveal(fields[name]);
  (editors[name] ?? fields[name]).focus();
}

form.addEventListener("submit", (event) => {
  event.preventDefault();
  const limit = (field) => (field.value === "" ? null : field.valueAsNumber);
  const { task, spec, code, attempts, max_cost } = fields;
  start({ kind: "solve", task: task.value, spec: spec.value, code: code.value, ...readLanguages(), attempts: limit(attempts), max_cost: limit(max_cost) }, element("problem"));
});

fields.task.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) submit();
});

element("repair").addEventListener("click", () => {
  start({ kind: "fix", no_model: true, code: element("repair-code").textContent, spec: element("repair-spec").textContent }, element("repair-problem"));
});

// Going back may restore this page as it was left.
addEventListener("pageshow", () => (isSending = false));
