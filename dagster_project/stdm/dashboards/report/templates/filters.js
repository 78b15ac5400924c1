// Every choice of the filters is written out in a <template>, so nothing is computed here.
const main = document.querySelector("main");
const views = [...document.querySelectorAll("template")];
const agent = document.getElementById("agent");
const traffic = document.getElementById("traffic");
// The first view starts on the page, and its template empty.
let shown = views[0];

function show() {
  const choices = views.filter((view) => view.dataset.traffic === traffic.value);
  const chosen = choices.find((view) => view.dataset.agent === agent.value) ?? choices[0];
  const option = ({ dataset }) => new Option(dataset.agent || "All agents", dataset.agent);
  agent.replaceChildren(...choices.map(option));
  agent.value = chosen.dataset.agent;
  if (chosen === shown) return;
  shown.content.append(...main.childNodes);
  main.append(chosen.content);
  shown = chosen;
  drawAll();
}

if (agent) {
  agent.form.addEventListener("change", show);
  show();
}
