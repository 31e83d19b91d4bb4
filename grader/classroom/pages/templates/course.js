
// The address is the only state: every control writes to it, and `show` draws whatever it says.

const ROWS_AT_ONCE = 100;
const FILTERS = ["assignment", "status", "mistake", "rule", "least", "most"];
const data = JSON.parse(byId("data").textContent);
const titles = new Map(data.titles);
const collator = new Intl.Collator(undefined, { numeric: true });

// Search

// These have no accent that Unicode could take off.
const PLAIN_LETTERS = { ø: "o", ł: "l", đ: "d", ð: "d", ħ: "h", ı: "i", ŧ: "t", ß: "ss", æ: "ae", œ: "oe", þ: "th" };

function folded(text) {
  return text
    .replace(/['‘’ʼʻ`´′]/g, "")
    .normalize("NFKD")
    .toLowerCase()
    .replace(/\p{M}/gu, "")
    .replace(/[^ -~]/gu, (letter) => PLAIN_LETTERS[letter] ?? letter);
}

function studentsMatching(search) {
  const words = folded(search).split(/[\s,]+/);
  return new Set(data.students.filter((student) => words.every((word) => student.searchText.includes(word))));
}

for (const student of data.students) {
  student.searchText = folded([student.name, ...student.ids].join("\n"));
  student.rows = new Map();
}
for (const row of data.rows) {
  row.student = data.students[row.student];
  row.student.rows.set(row.assignment, row);
}

// The address

const currentView = () => new URLSearchParams(location.hash.slice(1));

function addressWith(changes) {
  const view = currentView();
  view.delete("rows");
  for (const [name, value] of Object.entries(changes)) {
    if (value) view.set(name, value);
    else view.delete(name);
  }
  return `#${view}`;
}

// Typing makes one step in the history, not one for each key.
function go(changes, { newStep = true } = {}) {
  history[newStep ? "pushState" : "replaceState"](null, "", addressWith(changes));
  show();
}

// The tables. Text is only ever appended as text, never parsed.

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

const linkTo = (row, text) => element("a", { href: withView(row.link, location.hash.slice(1)) }, text);
const badge = (text, tone = "") => element("span", { className: `badge ${tone}` }, text);

function nameCell(student, name) {
  const id = student.ids[0];
  return id === student.name ? [name] : [name, element("span", { className: "id" }, id)];
}

// A column has a name in the address, a heading, a key to sort by, and the cell's content if that is not the key.
const submissionColumns = [
  {
    name: "student",
    heading: "Student",
    key: (row) => row.student.name,
    cell: (row) => nameCell(row.student, linkTo(row, row.student.name)),
  },
  { name: "assignment", heading: "Assignment", key: (row) => titles.get(row.assignment) },
  { name: "points", heading: "Points", isNumber: true, key: (row) => row.total, cell: (row) => [row.grade] },
  {
    name: "status",
    heading: "Status",
    key: (row) => Object.keys(data.statuses).indexOf(row.status),
    cell: (row) => [badge(data.statuses[row.status], row.status)],
  },
  { name: "mistakes", heading: "Mistakes", key: (row) => row.mistakes.join("; ") || null },
  {
    name: "rules",
    heading: "Rules",
    key: (row) => row.rules.join() || null,
    cell: (row) => row.rules.flatMap((rule) => [badge(rule), " "]),
  },
];

function assignmentColumn([assignment, title], position) {
  return {
    name: `assignment-${position + 1}`,
    heading: title,
    isNumber: true,
    key: (student) => student.rows.get(assignment)?.total ?? null,
    cell(student) {
      const row = student.rows.get(assignment);
      if (!row) return [];
      return [row.grade ? linkTo(row, row.grade) : element("span", { className: "faint" }, linkTo(row, "none"))];
    },
  };
}

function totalColumn(name) {
  const heading = name[0].toUpperCase() + name.slice(1);
  const key = (student) => (student.totals[name] === "Open" ? null : student.totals[name]);
  return { name, heading, isNumber: true, key, cell: (student) => [student.totals[name] ?? ""] };
}

const gradebookColumns = [
  {
    name: "student",
    heading: "Student",
    key: (student) => student.name,
    cell: (student) => nameCell(student, student.name),
  },
  ...data.titles.map(assignmentColumn),
  ...data.totals.map(totalColumn),
];

function fitsFilters(view) {
  const [assignment, status, mistake, rule, least, most] = FILTERS.map((name) => view.get(name));
  return (row) =>
    (!assignment || row.assignment === assignment) &&
    (!status || row.status === status) &&
    (!mistake || row.mistakes.includes(mistake)) &&
    (!rule || row.rules.includes(rule)) &&
    (!least || (row.points !== null && row.points >= Number(least))) &&
    (!most || (row.points !== null && row.points <= Number(most)));
}

// Empty cells come last, in either direction.
function sorted(items, column, sign) {
  const compare = (a, b) => (typeof a === "number" ? a - b : collator.compare(a, b));
  const keyed = items.map((item) => ({ item, key: column.key(item) }));
  const filled = keyed.filter(({ key }) => key !== null).sort((a, b) => sign * compare(a.key, b.key));
  return [...filled, ...keyed.filter(({ key }) => key === null)].map(({ item }) => item);
}

const classOf = (column) => `${column.name} ${column.isNumber ? "number" : ""}`;

function headingOf(column, sort) {
  const button = element("button", { id: `sort-${column.name}` }, column.heading);
  button.addEventListener("click", () => {
    go({ sort: sort === column.name ? `-${column.name}` : column.name });
    byId(button.id).focus(); // on the button that has been drawn in its place
  });
  const ariaSort = sort === column.name ? "ascending" : sort === `-${column.name}` ? "descending" : null;
  return element("th", { className: classOf(column), scope: "col", ariaSort }, button);
}

function rowOf(item, columns) {
  const content = (column) => (column.cell ? column.cell(item) : [column.key(item) ?? ""]);
  return element("tr", {}, ...columns.map((column) => element("td", { className: classOf(column) }, ...content(column))));
}

function showTable(view, columns, matching, total, noun) {
  const sort = view.get("sort") ?? "";
  const sortColumn = columns.find((column) => [column.name, `-${column.name}`].includes(sort));
  const items = sortColumn ? sorted(matching, sortColumn, sort === sortColumn.name ? 1 : -1) : matching;
  const limit = Number(view.get("rows")) || ROWS_AT_ONCE;
  const table = byId("table");
  table.className = view.get("view");
  table.tHead.rows[0].replaceChildren(...columns.map((column) => headingOf(column, sort)));
  table.tBodies[0].replaceChildren(...items.slice(0, limit).map((item) => rowOf(item, columns)));
  byId("count").textContent = `${items.length} of ${total} ${noun}`;
  byId("more").hidden = items.length <= limit;
  byId("more").textContent = `Show ${Math.min(limit, items.length - limit)} more`;
}

// The controls

function offer(name, choices, view) {
  const chosen = view.get(name);
  // A link may be older than the last run, and ask for something that nobody has any more.
  if (chosen && !choices.some(([value]) => value === chosen)) choices = [...choices, [chosen, chosen]];
  const options = [["", "Any"], ...choices].map(([value, text]) => new Option(text, value));
  byId(name).replaceChildren(...options);
}

function showFilters(view) {
  const assignment = view.get("assignment");
  const rows = data.rows.filter((row) => !assignment || row.assignment === assignment);
  const occurring = (field) => [...new Set(rows.flatMap((row) => row[field]))].sort().map((text) => [text, text]);
  offer("assignment", data.titles, view);
  offer("status", Object.entries(data.statuses), view);
  offer("mistake", occurring("mistakes"), view);
  offer("rule", occurring("rules"), view);
  byId("clear").hidden = !["search", ...FILTERS].some((name) => view.has(name));
  byId("clear").hash = `view=${view.get("view")}`;
}

function show() {
  const view = currentView();
  const name = ["submissions", "gradebook"].find((each) => each === view.get("view")) ?? "";
  byId("overview").hidden = Boolean(name);
  byId("tables").hidden = !name;
  byId("filters").hidden = name !== "submissions";
  for (const tab of document.querySelectorAll("nav a")) {
    tab.ariaCurrent = tab.dataset.view === name ? "page" : null;
    if (tab.dataset.view) tab.href = addressWith({ view: tab.dataset.view, sort: "" });
  }
  showFilters(view);
  for (const control of ["search", ...FILTERS].map(byId)) {
    const value = view.get(control.id) ?? "";
    if (control.value !== value) control.value = value;
  }

  const students = studentsMatching(view.get("search") ?? "");
  if (name === "submissions") {
    const rows = data.rows.filter((row) => students.has(row.student)).filter(fitsFilters(view));
    showTable(view, submissionColumns, rows, data.rows.length, "submissions");
  } else if (name === "gradebook") {
    showTable(view, gradebookColumns, [...students], data.students.length, "students");
  }
}

for (const control of ["search", ...FILTERS].map(byId)) {
  const isTyped = control.tagName === "INPUT";
  control.addEventListener(isTyped ? "input" : "change", () => {
    const view = currentView();
    const changes = { view: view.get("view") || "submissions", [control.id]: control.value };
    go(changes, { newStep: !isTyped || !view.has(control.id) });
  });
}

byId("more").addEventListener("click", () => {
  const shown = byId("table").tBodies[0].rows.length;
  go({ rows: 2 * shown }, { newStep: false });
  byId("table").tBodies[0].rows[shown].querySelector("a")?.focus();
});

// A figure far down the overview leads to the top of its table.
byId("overview").addEventListener("click", (event) => {
  if (event.target.closest("a[href^='#']")) scrollTo(0, 0);
});

addEventListener("keydown", (event) => {
  if (event.key === "/" && !event.target.matches("input, select")) {
    event.preventDefault();
    byId("search").focus();
  }
});
addEventListener("hashchange", show);
show();
