{% include 'charts.js' %}

// The cookie has the token now. Left in the address, it would travel with a pasted link.
const address = new URL(location);
if (address.searchParams.has("token")) {
  address.searchParams.delete("token");
  history.replaceState(null, "", address);
}

const filters = document.getElementById("filters");
filters?.addEventListener("change", ({ target }) => {
  if (target.type === "date") filters.elements.period.value = "";
  // Another agent has other versions.
  if (target.name === "agent") filters.elements.version.value = "";
});

// Plotly reports every series at the clicked day. This is the one under the pointer.
function clicked(plot, { points, event }) {
  const { yaxis } = points[0];
  const y = yaxis.p2d(event.clientY - plot.querySelector(".nsewdrag").getBoundingClientRect().top);
  const drawn = points.filter((point) => point.y).sort((a, b) => a.curveNumber - b.curveNumber);
  if (points[0].data.type !== "bar") return drawn.sort((a, b) => Math.abs(a.y - y) - Math.abs(b.y - y))[0];
  let top = 0;
  return drawn.find((point) => (top += point.y) >= y) ?? drawn.at(-1);
}

for (const plot of document.querySelectorAll(".chart")) {
  const { rows } = plot.parentElement.querySelector(".points tbody");
  plot.on("plotly_click", (click) => {
    const point = clicked(plot, click);
    rows[point?.pointIndex]?.cells[point.curveNumber + 1]?.querySelector("a")?.click();
  });
}
