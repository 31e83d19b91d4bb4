"use strict";

const byId = (id) => document.getElementById(id);

// A link to a staff page carries the course page's view along, so that the way back leads to the same rows.
function withView(link, view) {
  return view ? `${link}?${new URLSearchParams({ from: view })}` : link;
}

function keepTheWayBack() {
  const view = new URLSearchParams(location.search).get("from");
  if (!view) return;
  byId("back").hash = view;
  for (const link of document.querySelectorAll("a.staff-page")) link.href = withView(link.href, view);
}
