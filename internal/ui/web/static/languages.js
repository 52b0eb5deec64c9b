// The two choices of language in a form that has code and its spec.
import { keep } from "./app.js";

/**
 * chooseLanguages keeps the choices under a prefix, and the spec's to those that can judge the code.
 * Each textarea gets its language, and the sample of it that the form has for a placeholder.
 * @param {HTMLFormElement} form
 * @param {string} prefix
 * @returns {() => {language: string, spec_language: string}} what an order says of them
 */
export function chooseLanguages(form, prefix) {
  const { code, spec, language, spec_language: specLanguage } = form.elements;
  keep(language, `${prefix}.language`);
  keep(specLanguage, `${prefix}.spec_language`);

  function follow() {
    language.value ||= language.options[0].value;
    const judges = language.selectedOptions[0].dataset.judges.split(" ");
    for (const option of specLanguage.options) option.disabled = !judges.includes(option.value);
    if (!judges.includes(specLanguage.value)) {
      specLanguage.value = language.value;
      specLanguage.dispatchEvent(new Event("input"));
    }
    for (const [textarea, choice] of [[code, language], [spec, specLanguage]]) {
      textarea.placeholder = choice.selectedOptions[0].dataset.sample;
      textarea.dataset.language = choice.value;
    }
  }

  for (const choice of [language, specLanguage]) choice.addEventListener("input", follow);
  follow();
  return () => ({ language: language.value, spec_language: specLanguage.value });
}
