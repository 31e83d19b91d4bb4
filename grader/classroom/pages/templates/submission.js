
const override = byId("override");
const row = JSON.parse(override.dataset.row);
const field = (name) => override.querySelector(`[name="${name}"]`);

// As in our own sheets, an apostrophe keeps a spreadsheet from running text as a formula.
const asText = (text) => (/^\s*[=+\-@]/.test(text) ? `'${text}` : text);

function quoted(cell) {
  return cell.includes(row.separator) || /["\n]/.test(cell) ? `"${cell.replaceAll('"', '""')}"` : cell;
}

function cellOf(column, position) {
  if (column === "accepted") return field("attempt")?.value ? "yes" : "";
  if (column === "reason") return asText(field("reason").value);
  return field(column)?.value ?? row.cells[position];
}

function showRow() {
  byId("override-row").value = row.columns.map(cellOf).map(quoted).join(row.separator);
  byId("copy").textContent = "Copy the row";
}

// An accepted attempt brings its own points, unless the instructor then types others.
field("attempt")?.addEventListener("change", () => {
  if (field("points")) field("points").value = "";
  showRow();
});
override.addEventListener("input", showRow);

byId("copy").addEventListener("click", async () => {
  byId("override-row").select();
  try {
    await navigator.clipboard.writeText(byId("override-row").value);
    byId("copy").textContent = "Copied";
  } catch {
    byId("copy").textContent = "Press Ctrl+C";
  }
});

// A link may lead into an attempt that is folded away.
addEventListener("click", (event) => {
  const link = event.target.closest("a[href^='#']");
  const folded = link && byId(decodeURIComponent(link.hash.slice(1)))?.closest("details");
  if (folded) folded.open = true;
});
addEventListener("pageshow", showRow);
showRow();
keepTheWayBack();
