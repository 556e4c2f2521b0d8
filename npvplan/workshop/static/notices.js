// The messages under the controls: a notice about the plan on show, and a receipt for the last button pressed.

export const byId = (id) => document.getElementById(id);

// `kind` is "working", "bad" or "failed". Each of `links` has a text, and may have a `go` to call when it is clicked.
export function notify(text, kind = "", { fits = null, links = [] } = {}) {
  byId("notice").hidden = !text;
  byId("notice").className = kind;
  byId("notice-text").textContent = text;
  byId("retry").hidden = kind !== "failed";
  byId("fits").hidden = !fits;
  if (fits) Object.assign(byId("fits"), { max: fits.total, value: fits.made });
  byId("bad-fields").replaceChildren(...links.map(listItem));
}

function listItem({ text, go }) {
  const item = document.createElement("li");
  item.append(go ? Object.assign(document.createElement("button"), { textContent: text, onclick: go }) : text);
  return item;
}

export function receipt(text, kind = "") {
  Object.assign(byId("receipt"), { textContent: text, className: kind });
}
