// Connects the page's controls and buttons to what they do.

import * as cases from "./cases.js";
import { controls } from "./controls.js";
import { byId, receipt } from "./notices.js";
import { update } from "./plan.js";
import { download } from "./server.js";
import { fitStage } from "./stage.js";

// Runs an action when an element has the event, and then plans the room as the action left it.
function on(id, type, action) {
  byId(id).addEventListener(type, (event) => {
    event.preventDefault();
    action(event);
    update();
  });
}

function saveCase() {
  if (cases.save(byId("case-name").value.trim() || undefined)) byId("case-name").value = "";
}

function unpin() {
  cases.unpin();
  byId("pin").focus();
}

function actOnCase({ target }) {
  const action = { show: cases.show, pin: cases.pin, remove: cases.remove }[target.dataset.action];
  if (!action) return;
  action(target.parentElement.dataset.case);
  byId("case-on-show").focus({ preventScroll: true }); // the button is about to be replaced
  if (action !== cases.remove) scrollTo(0, 0);
  update();
}

async function downloadFile({ target: button }) {
  const what = button.dataset.download;
  button.disabled = true;
  receipt(`Making the ${what} of this case. You can carry on meanwhile.`);
  try {
    receipt(`Downloaded ${await download(`/${what}`, cases.room())}`);
  } catch (error) {
    receipt(`The ${what} was not made. ${error.message}`, "bad");
  }
  button.disabled = false;
}

for (const control of controls) {
  control.listen((delay) => {
    receipt("");
    update(delay);
  });
}
for (const button of document.querySelectorAll("[data-download]")) button.addEventListener("click", downloadFile);
on("controls", "submit", () => {});
on("retry", "click", () => {});
on("naming", "submit", saveCase);
on("case-on-show", "change", ({ target }) => cases.show(target.value));
on("pin", "click", cases.pinCaseOnShow);
on("unpin", "click", unpin);
on("reset", "click", () => cases.show());
byId("plan").addEventListener("click", actOnCase);
addEventListener("resize", fitStage);

fitStage();
cases.recall();
update();
