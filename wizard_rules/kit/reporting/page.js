// Steps through records. Every step is pre-rendered HTML, so this script contains no game logic.
"use strict";

const ACTIONS_BY_KEY = { ArrowLeft: "back", ArrowRight: "next", Home: "first", End: "last" };
const steppers = [...document.querySelectorAll(".stepper")];

function decompressSteps(base64Text) {
  const bytes = Uint8Array.from(atob(base64Text), (character) => character.charCodeAt(0));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
}

function measureVisibleHeight(element) {
  const { top, bottom } = element.getBoundingClientRect();
  return element.closest("details:not([open])") ? 0 : Math.min(bottom, innerHeight) - Math.max(top, 0);
}

for (const stepper of steppers) {
  const findChild = (selector) => stepper.querySelector(selector);
  const slider = findChild("input");
  let steps;

  async function showStep() {
    const html = (await (steps ??= decompressSteps(stepper.dataset.steps)))[slider.value - 1];
    findChild(".stage").innerHTML = html;
    findChild("[aria-live]").textContent = findChild(".caption").textContent;
    findChild("output").value = slider.value;
  }

  const stepNumberGetters = {
    first: () => 1,
    back: () => slider.valueAsNumber - 1,
    next: () => slider.valueAsNumber + 1,
    last: () => slider.max,
    fault: () => slider.defaultValue,
  };
  for (const button of stepper.querySelectorAll("button")) {
    button.addEventListener("click", () => {
      slider.value = stepNumberGetters[button.dataset.go]();
      showStep();
    });
  }
  slider.addEventListener("input", showStep);
  findChild(".controls").hidden = false;
}

// The arrow keys control the stepper with the largest visible height. Home and End require focus,
// because they also scroll the page.
document.addEventListener("keydown", (event) => {
  if (!(event.key in ACTIONS_BY_KEY) || event.altKey || event.ctrlKey || event.metaKey || event.shiftKey) return;
  const visibleSteppers = steppers.filter((candidate) => measureVisibleHeight(candidate) > 0).sort((a, b) => measureVisibleHeight(b) - measureVisibleHeight(a));
  const focusedStepper = visibleSteppers.find((candidate) => candidate.contains(event.target));
  const stepper = focusedStepper ?? (event.key.startsWith("Arrow") && visibleSteppers[0]);
  if (!stepper) return;
  event.preventDefault();
  stepper.querySelector(`[data-go=${ACTIONS_BY_KEY[event.key]}]`).click();
});
