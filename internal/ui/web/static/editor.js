// Code in the browser: an editor in place of a textarea, and colours for code that is only shown.

// Null if the bundle does not load. Textareas then stay as they are, and code stays plain.
const library = import("./vendor/codemirror.js").catch(() => null);

const longestHighlighted = 200_000;

// For each language by its name, which is also the class of a block of it: its export in the bundle, and one level of indentation.
const dialects = {
  python: { grammar: "pythonLanguage", indent: "    " },
  go: { grammar: "goLanguage", indent: "\t" },
  javascript: { grammar: "javascriptLanguage", indent: "  " },
  typescript: { grammar: "typescriptLanguage", indent: "  " },
};

// editor works at once, on the textarea, and on CodeMirror once that has loaded. Either way the textarea has the value,
// and its data-language and placeholder are followed.
export function editor(textarea, { onSubmit } = {}) {
  let rich = null;
  let marks = {};
  textarea.addEventListener("keydown", (event) => {
    if (onSubmit && event.key === "Enter" && (event.ctrlKey || event.metaKey)) {
      event.preventDefault();
      onSubmit();
    }
  });
  library.then((cm) => {
    rich = cm && replace(cm, textarea, onSubmit);
    rich?.mark(marks);
  });
  return {
    get value() {
      return textarea.value;
    },
    set value(text) {
      textarea.value = text;
      textarea.dispatchEvent(new Event("input", { bubbles: true }));
    },
    // Lines count from 1. mark({}) takes the marks away.
    mark(lines = {}) {
      marks = lines;
      rich?.mark(marks);
    },
    focus() {
      (rich ?? textarea).focus();
    },
  };
}

function replace(cm, textarea, onSubmit) {
  const { frame, hint } = frameFor(textarea);
  const marks = lineMarks(cm);
  const submit = () => {
    onSubmit?.();
    return Boolean(onSubmit);
  };
  const dialect = new cm.Compartment();
  const view = new cm.EditorView({
    doc: textarea.value,
    extensions: [
      cm.EditorView.cspNonce.of(document.querySelector('meta[name="csp-nonce"]')?.content ?? ""),
      cm.EditorView.contentAttributes.of(() => attributesOf(textarea, hint)),
      cm.EditorState.readOnly.of(textarea.readOnly),
      dialect.of(dialectOf(cm, textarea)),
      cm.syntaxHighlighting(tokens(cm)),
      cm.indentOnInput(),
      cm.bracketMatching(),
      cm.highlightSpecialChars({ addSpecialChars: /[\u202a-\u202e\u2066-\u2069]/ }),
      cm.history(),
      cm.lineNumbers(),
      cm.keymap.of([{ key: "Mod-Enter", run: submit }, { key: "Ctrl-Enter", run: submit }, cm.indentWithTab, ...cm.defaultKeymap, ...cm.historyKeymap]),
      cm.EditorView.domEventHandlers({ beforeinput: typeOverSelection }),
      marks.field,
      cm.EditorView.updateListener.of((update) => {
        if (update.docChanged && textarea.value !== update.state.doc.toString()) {
          textarea.value = update.state.doc.toString();
          textarea.dispatchEvent(new Event("input", { bubbles: true }));
        }
      }),
    ],
  });
  textarea.addEventListener("input", () => {
    if (textarea.value !== view.state.doc.toString()) {
      view.dispatch({ changes: { from: 0, to: view.state.doc.length, insert: textarea.value }, annotations: cm.isolateHistory.of("full") });
    }
  });
  new MutationObserver(() => view.update([view.state.update()])).observe(textarea, { attributeFilter: ["aria-invalid", "aria-describedby"] });
  new MutationObserver(() => view.dispatch({ effects: dialect.reconfigure(dialectOf(cm, textarea)) })).observe(textarea, { attributeFilter: ["data-language"] });
  for (const label of textarea.labels) label.addEventListener("click", () => view.focus());

  const hadFocus = document.activeElement === textarea;
  frame.prepend(view.dom);
  textarea.after(frame);
  textarea.hidden = true;
  if (hadFocus) {
    view.dispatch({ selection: { anchor: textarea.selectionStart, head: textarea.selectionEnd } });
    view.focus();
  }
  return { mark: (lines) => view.dispatch({ effects: marks.set.of(lines) }), focus: () => view.focus() };
}

function dialectOf(cm, { dataset, placeholder }) {
  const { grammar, indent } = dialects[dataset.language] ?? dialects.python;
  return [cm[grammar], cm.indentUnit.of(indent), placeholder ? cm.placeholder(placeholder) : []];
}

// Left to itself, Chromium keeps the colour of the old text in a style attribute, which the page's policy forbids.
function typeOverSelection({ inputType, data, cancelable }, view) {
  if (inputType !== "insertText" || !data || !cancelable || view.state.readOnly || view.state.selection.main.empty) return false;
  view.dispatch(view.state.replaceSelection(data), { userEvent: "input.type", scrollIntoView: true });
  return true;
}

function frameFor(textarea) {
  const frame = document.createElement("div");
  frame.className = "editor";
  frame.style.setProperty("--rows", textarea.rows);
  const hint = frame.appendChild(document.createElement("p"));
  hint.className = "editor-keys";
  hint.id = `${textarea.id || textarea.name}-keys`;
  hint.textContent = "Tab indents. Esc, then Tab, leaves.";
  return { frame, hint };
}

function attributesOf(textarea, hint) {
  return {
    "aria-label": textarea.labels[0]?.textContent.trim() ?? textarea.getAttribute("aria-label") ?? "Code",
    "aria-describedby": `${textarea.getAttribute("aria-describedby") ?? ""} ${hint.id}`.trim(),
    "aria-invalid": textarea.getAttribute("aria-invalid") ?? "false",
    tabindex: "0",
  };
}

function lineMarks(cm) {
  const set = cm.StateEffect.define();
  const decorate = (doc, { ran, at }) => {
    const lines = [...new Set([...(ran ?? []), at].map(Number))].filter((line) => line >= 1 && line <= doc.lines);
    const markOf = (line) => cm.Decoration.line({ class: line === Number(at) ? "cm-at" : "cm-ran" }).range(doc.line(line).from);
    return cm.Decoration.set(lines.map(markOf), true);
  };
  const field = cm.StateField.define({
    create: () => cm.Decoration.none,
    update(marks, transaction) {
      const effect = transaction.effects.find((effect) => effect.is(set));
      return effect ? decorate(transaction.newDoc, effect.value) : marks.map(transaction.changes);
    },
    provide: (self) => cm.EditorView.decorations.from(self),
  });
  return { set, field };
}

function tokens({ tagHighlighter, tags }) {
  return tagHighlighter([
    { tag: tags.keyword, class: "tok-keyword" },
    { tag: [tags.string, tags.escape], class: "tok-string" },
    { tag: [tags.number, tags.bool, tags.null], class: "tok-constant" },
    { tag: tags.comment, class: "tok-comment" },
    { tag: [tags.function(tags.definition(tags.variableName)), tags.definition(tags.className), tags.meta], class: "tok-definition" },
    { tag: [tags.function(tags.variableName), tags.function(tags.propertyName)], class: "tok-call" },
  ]);
}

// highlight only wraps pieces of text nodes in spans, so the text and the elements around it stay as they are.
export async function highlight(root = document) {
  const blocks = [...root.querySelectorAll(`code:is(.${Object.keys(dialects).join(", .")}):not([data-highlighted])`)];
  for (const block of blocks) block.dataset.highlighted = "";
  const cm = await library;
  for (const block of cm ? blocks : []) {
    const { source, pieces } = textOf(block);
    if (source.length > longestHighlighted) continue;
    const ranges = [];
    cm.highlightTree(cm[dialects[block.className].grammar].parser.parse(source), tokens(cm), (from, to, name) => ranges.push({ from, to, name }));
    paint(pieces, ranges);
  }
}

// textOf gives the source that a block shows, and where in it each text node starts.
function textOf(block) {
  const lines = block.querySelectorAll(":scope > .line");
  const pieces = [];
  let source = "";
  for (const line of lines.length > 0 ? lines : [block]) {
    const start = source.length;
    const walker = document.createTreeWalker(line, NodeFilter.SHOW_TEXT);
    while (walker.nextNode()) {
      pieces.push({ node: walker.currentNode, from: source.length });
      source += walker.currentNode.data;
    }
    if (source.length === start || !source.endsWith("\n")) source += "\n";
  }
  return { source, pieces };
}

function paint(pieces, ranges) {
  let next = 0;
  for (const { node, from } of pieces) {
    const to = from + node.length;
    const painted = document.createDocumentFragment();
    let done = from;
    while (ranges[next]?.to <= from) next++;
    for (let i = next; ranges[i]?.from < to; i++) {
      const [start, end] = [Math.max(ranges[i].from, from), Math.min(ranges[i].to, to)];
      const token = document.createElement("span");
      token.className = ranges[i].name;
      token.textContent = node.data.slice(start - from, end - from);
      painted.append(node.data.slice(done - from, start - from), token);
      done = end;
    }
    painted.append(node.data.slice(done - from));
    node.replaceWith(painted);
  }
}
