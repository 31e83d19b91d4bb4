
// Of three or more submissions, the address says which two are shown.
const sides = [...byId("sides").children];

function showPair() {
  const chosen = new URLSearchParams(location.hash.slice(1));
  const left = chosen.get("left") ?? "1";
  const right = chosen.get("right") ?? "2";
  byId("left").value = left;
  byId("right").value = right;
  sides.forEach((side, index) => {
    const number = String(index + 1);
    side.hidden = number !== left && number !== right;
    side.style.order = number === left ? 0 : 1;
  });
}

function choosePair() {
  history.replaceState(null, "", `#${new URLSearchParams({ left: byId("left").value, right: byId("right").value })}`);
  showPair();
}

if (sides.length > 2) {
  byId("left").addEventListener("change", choosePair);
  byId("right").addEventListener("change", choosePair);
  addEventListener("hashchange", showPair);
  showPair();
}
keepTheWayBack();
