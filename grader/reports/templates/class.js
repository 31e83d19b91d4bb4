const table = document.getElementById("students");
const search = document.getElementById("search");
const folded = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
const collator = new Intl.Collator(undefined, { numeric: true });
const rows = [...table.tBodies[0].rows].map((element) => {
  const cells = [...element.cells];
  const keys = cells.map((cell) => ("value" in cell.dataset ? Number(cell.dataset.value) : cell.textContent));
  return { element, keys, text: folded(cells.map((cell) => cell.textContent).join("\n")) };
});

function show() {
  const words = folded(search.value).split(/\s+/);
  const matching = rows.filter((row) => words.every((word) => row.text.includes(word)));
  const body = document.createElement("tbody");
  matching.forEach((row) => body.append(row.element));
  table.tBodies[0].replaceWith(body);
  document.getElementById("count").textContent = `${matching.length} of ${rows.length}`;
}

function sortBy(heading) {
  const sign = heading.ariaSort === "ascending" ? -1 : 1;
  for (const other of heading.parentElement.cells) other.ariaSort = null;
  heading.ariaSort = sign > 0 ? "ascending" : "descending";
  const compare = (a, b) => (typeof a === "number" ? (a > b) - (a < b) : collator.compare(a, b));
  rows.sort((a, b) => sign * compare(a.keys[heading.cellIndex], b.keys[heading.cellIndex]));
  show();
}

for (const heading of table.tHead.rows[0].cells) heading.addEventListener("click", () => sortBy(heading));
search.addEventListener("input", show);
show();
