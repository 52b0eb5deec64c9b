// The card that shows a run while it lasts.
const part = (id) => document.getElementById(id);
const bar = document.querySelector("#progress progress");

export function resetProgress(title) {
  part("doing").textContent = title;
  part("detail").textContent = "Starting.";
  part("steps").replaceChildren();
  bar.removeAttribute("value");
  showConnection(true);
}

export function showConnection(isLive) {
  part("offline").hidden = isLive;
}

export function showEvent(kind, data) {
  if (kind === "state") {
    part("detail").textContent = data.state === "queued" ? "Waiting for a free slot. If this lasts, see the System page." : "Running in the sandbox.";
  } else if (kind === "progress") {
    part("detail").textContent = `Tried ${data.inputs.toLocaleString("en")} inputs${data.subject ? ` on ${data.subject}` : ""}.`;
    bar.value = data.fraction;
  } else if (kind === "stage") {
    addStep(data.text);
  } else if (kind === "asking") {
    addStep(`Attempt ${data.attempt.number}: ${data.attempt.tier > 0 ? `asking ${data.attempt.model}` : "small edits, with no model"}`);
  } else if (kind === "attempt") {
    addStep([data.attempt.status, data.attempt.reason].filter(Boolean).join(": "));
  }
}

function addStep(text) {
  const step = part("steps").appendChild(document.createElement("li"));
  step.className = "sentence";
  step.textContent = text;
  bar.removeAttribute("value");
}
