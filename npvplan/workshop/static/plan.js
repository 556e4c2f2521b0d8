// Keeps the plan on the page in step with the room. Every figure is computed and formatted by the server.

import { remember, remove, room, showName } from "./cases.js";
import { controls, fields, refreshReadings } from "./controls.js";
import { byId, notify, receipt } from "./notices.js";
import { post } from "./server.js";
import { fitStage } from "./stage.js";

const PROGRESS_MS = 250;
const plan = byId("plan");
const wanted = () => JSON.stringify(room());
const fitSettings = () => JSON.stringify(fields(controls.filter((control) => control.refits)));
let answered = wanted(); // the room that the page shows the answer to, or null if the page is out of date
let isPending = false;
let timer;

// Takes note of a change in the room, and plans it after `delay` ms unless another change comes first.
export function update(delay = 0) {
  clearTimeout(timer);
  if (wanted() !== answered) answered = null;
  plan.setAttribute("aria-busy", isPending || answered === null);
  remember();
  if (delay) timer = setTimeout(catchUp, delay);
  else catchUp();
  refreshReadings();
}

// Sends one request at a time, and sends another if the room changed while it waited.
async function catchUp() {
  if (isPending) return;
  isPending = true;
  try {
    while (wanted() !== answered) await requestPlan();
  } catch (error) {
    answered = null;
    notify(`${error.message} This is the last good plan.`, "failed");
    plan.classList.add("behind");
  }
  isPending = false;
  plan.setAttribute("aria-busy", false);
}

async function requestPlan() {
  const [sent, stopWatching] = [wanted(), watchFits()];
  const answer = await post("/plan", room()).then((response) => response.json()).finally(stopWatching);
  const isLatest = sent === wanted();
  if (answer.stopped || (answer.errors && !isLatest)) return;
  if (answer.html) showPlan(answer);
  showMistakes(answer.errors ?? []);
  answered = sent;
  if (!isLatest) return;
  for (const { name, reason } of answer.refused) {
    remove(name);
    receipt(`“${name}” was not kept. ${reason}`, "bad");
    remember();
  }
  showName(answer.name);
}

// Shows the progress of any fits, and calls them off once they are for values that the room has left behind.
function watchFits() {
  const settings = fitSettings();
  let watch = setInterval(async () => {
    const fits = await fetch("/progress").then((response) => response.json()).catch(() => ({}));
    if (!watch || !fits.total) return;
    notify(fits.text, "working", { fits });
    if (fitSettings() !== settings) stopFits();
  }, PROGRESS_MS);
  return () => (watch = clearInterval(watch));
}

function stopFits() {
  post("/stop", {}, { keepalive: true }).catch(() => {}); // the request for the plan reports a server that is gone
}

function showPlan({ html, headline }) {
  const wasOpen = byId("others")?.open;
  plan.innerHTML = html;
  if (wasOpen) byId("others")?.setAttribute("open", "");
  byId("headline").textContent = headline;
  fitStage();
}

// Puts each message beside its field, and lists the fields by name, since some may be out of sight.
function showMistakes(mistakes) {
  for (const control of controls) {
    const own = mistakes.filter(({ key }) => key === control.key);
    control.showError("plan", own.map(({ message }) => message).join(" "));
  }
  const links = mistakes.map(({ key, name, message }) => {
    const control = controls.find((one) => one.key === key);
    return control ? { text: name, go: () => control.field.focus() } : { text: message };
  });
  notify(mistakes.length ? "This is the last good plan. To go on, mend:" : "", "bad", { links });
  plan.classList.toggle("behind", mistakes.length > 0);
}

// Otherwise the next page would wait for fits that nobody may want.
addEventListener("pagehide", () => isPending && stopFits());
