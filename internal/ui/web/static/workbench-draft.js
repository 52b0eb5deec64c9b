// What is typed on the workbench. A reload keeps it, and an example never takes its place for good.
import { keep, stored } from "./app.js";
import { editor } from "./editor.js";
import { chooseLanguages } from "./languages.js";

const MOST_ASIDE = 10;

// openDraft calls onEdit after any change, and onReplace before all of the draft gives way to another.
// unrepaired(draft) gives what a draft was before its repair, since a repaired example is not worth putting aside.
export function openDraft(form, { onSubmit, onEdit, onReplace, unrepaired }) {
  const fields = form.elements;
  for (const name of ["code", "spec", "require", "strength"]) keep(fields[name], `workbench.${name}`);
  const readLanguages = chooseLanguages(form, "workbench");
  const editors = { code: editor(fields.code, { onSubmit }), spec: editor(fields.spec, { onSubmit }) };
  const cards = [...document.querySelectorAll(".gallery button")];
  const notice = document.getElementById("aside"), advice = document.getElementById("advice");
  let aside = stored.get("workbench.aside") ?? [];

  const hasMutants = () => fields.language.selectedOptions[0].dataset.mutants === "true";
  const read = () => ({
    code: editors.code.value, spec: editors.spec.value, ...readLanguages(), require: fields.require.value, strength: fields.strength.checked && hasMutants(),
  });
  const isSame = (a, b) => a.code === b.code && a.spec === b.spec;
  const cardOf = (draft) => cards.find((card) => isSame(card.dataset, draft));
  const ownOf = (draft) => (cardOf(unrepaired(draft)) || !(draft.code + draft.spec).trim() ? [] : [draft]);

  function replace(draft, kept) {
    onReplace();
    aside = kept.slice(0, MOST_ASIDE);
    stored.set("workbench.aside", aside);
    // A draft that an earlier version put aside has no languages.
    fields.language.value = draft.language ?? "python";
    fields.spec_language.value = draft.spec_language ?? "python";
    editors.code.value = draft.code;
    editors.spec.value = draft.spec;
    fields.require.value = draft.require;
    fields.strength.checked = draft.strength;
    for (const option of [fields.language, fields.spec_language, fields.require, fields.strength]) option.dispatchEvent(new Event("input", { bubbles: true }));
  }

  function show() {
    const current = cardOf(read());
    for (const card of cards) card.setAttribute("aria-pressed", card === current);
    advice.textContent = current?.dataset.advice ?? advice.dataset.usual;
    fields.strength.disabled = !hasMutants();
    notice.hidden = aside.length === 0;
  }

  for (const card of cards) {
    card.addEventListener("click", () => replace({ ...card.dataset, strength: card.dataset.strength === "true" }, [...ownOf(read()), ...aside]));
  }
  notice.querySelector("#bring-back").addEventListener("click", () => {
    replace(aside[0], [...aside.slice(1), ...ownOf(read())]);
    editors.code.focus();
  });
  notice.querySelector("#discard").addEventListener("click", () => {
    aside = aside.slice(1);
    stored.set("workbench.aside", aside);
    show();
    editors.code.focus();
  });
  form.addEventListener("input", () => {
    show();
    onEdit();
  });
  show();
  return { read, editors };
}
