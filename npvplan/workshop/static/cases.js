// The cases that the room has named, and the pin. A case is what the fields held at the moment that it was named.

import { fields, hasBadField, setFields } from "./controls.js";
import { byId, receipt } from "./notices.js";

const chooser = byId("case-on-show");
const asWritten = { name: chooser.options[1].value, values: {} };
const mostCases = Number(byId("naming").dataset.mostCases);
const storageKey = `npvplan-room-${document.body.dataset.scenario}`;
let cases = [];
let pinned = null; // the name of a case

const named = (name) => [asWritten, ...cases].find((one) => one.name === name);
const isOnShow = (one) => JSON.stringify(one.values) === JSON.stringify(fields());

// Returns all that this tab holds, as the server takes it.
export function room() {
  return { values: fields(), cases, pinned };
}

// Brings the list of cases up to date, and keeps the room for a reload.
export function remember() {
  const option = ({ name }) => new Option(name, name);
  chooser.replaceChildren(chooser.options[0], ...[asWritten, ...cases].map(option));
  showName([asWritten, ...cases].findLast(isOnShow)?.name);
  byId("unpin").hidden = pinned === null;
  sessionStorage.setItem(storageKey, JSON.stringify(room()));
}

export function recall() {
  const earlier = JSON.parse(sessionStorage.getItem(storageKey));
  if (!earlier) return;
  ({ cases, pinned } = earlier);
  setFields(earlier.values);
}

export function showName(name) {
  chooser.value = name ?? "";
}

// Names the case on show, or renames it if it has a name already. Returns whether it could.
export function save(name = unusedName()) {
  const same = cases.find(isOnShow);
  const obstacle = obstacleToSaving(name, same);
  receipt(obstacle ?? `Saved as “${name}”.`, obstacle ? "bad" : "");
  if (obstacle) return false;
  if (same && pinned === same.name) pinned = name;
  const saved = { name, values: fields() };
  cases = same ? cases.map((one) => (one === same ? saved : one)) : [...cases, saved];
  return true;
}

function obstacleToSaving(name, same) {
  if (hasBadField()) return "A case can be kept only once its fields in red are mended.";
  if (named(name) && named(name) !== same) return `There is already a case named “${name}”. Choose another name.`;
  if (!same && cases.length >= mostCases) return `There is room for ${mostCases} cases. Remove one first.`;
  return null;
}

function unusedName() {
  let number = 1;
  while (named(`Case ${number}`)) number += 1;
  return `Case ${number}`;
}

export function pinCaseOnShow() {
  const known = [asWritten, ...cases].findLast(isOnShow);
  if (known || save()) pin((known ?? cases.at(-1)).name);
}

export function pin(name) {
  if (!named(name)) return;
  pinned = name;
  receipt(`Pinned “${name}”.`);
}

export function unpin() {
  pinned = null;
  receipt("");
}

export function show(name = asWritten.name) {
  if (named(name)) setFields(named(name).values);
  receipt("");
}

export function remove(name) {
  cases = cases.filter((one) => one.name !== name);
  if (pinned === name) pinned = null;
  receipt(`Removed “${name}”.`);
}
