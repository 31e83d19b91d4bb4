
const sides = [...byId("sides").children];

// The comparison ignores names, so a shared line may still hold the difference that decided a grade.
function markRewordedLines(side, other) {
  const squeezed = (line) => line.textContent.replace(/\s/g, "");
  const othersLines = new Set([...other.querySelectorAll(".code > div")].map(squeezed));
  for (const line of side.querySelectorAll(".shared")) line.classList.toggle("reworded", !othersLines.has(squeezed(line)));
}

// Of three or more submissions, the address says which two are shown.
function showPair() {
  const chosen = new URLSearchParams(location.hash.slice(1));
  const left = sides[chosen.get("left") - 1] ?? sides[0];
  const right = sides[chosen.get("right") - 1] ?? sides[1];
  for (const side of sides) {
    side.hidden = side !== left && side !== right;
    side.style.order = side === left ? 0 : 1;
  }
  markRewordedLines(left, right);
  markRewordedLines(right, left);
  if (sides.length > 2) {
    byId("left").value = sides.indexOf(left) + 1;
    byId("right").value = sides.indexOf(right) + 1;
  }
}

addEventListener("change", () => {
  history.replaceState(null, "", `#${new URLSearchParams({ left: byId("left").value, right: byId("right").value })}`);
  showPair();
});
addEventListener("hashchange", showPair);
showPair();
keepTheWayBack();
