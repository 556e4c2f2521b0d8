// Sends the controls' values and shows what comes back. Every figure is computed and formatted by the server.

const TYPING_MS = 350;
const PROGRESS_MS = 250;
const byId = (id) => document.getElementById(id);
const plan = byId("plan");
const storageKey = `npvplan-${document.body.dataset.scenario}`;

class Control {
  constructor(element) {
    this.element = element;
    this.key = element.dataset.key;
    this.refits = "refits" in element.dataset;
    [this.field, this.slider] = element.querySelectorAll("input");
    this.isSwitch = this.field.type === "checkbox";
    this.initial = this.value;
  }

  // An empty field gives false if it is optional, and null if it needs a number.
  get value() {
    if (this.isSwitch) return this.field.checked;
    if (this.field.value !== "") return this.field.valueAsNumber;
    return "optional" in this.element.dataset && !this.field.validity.badInput ? false : null;
  }

  set value(value) {
    if (this.isSwitch) this.field.checked = value;
    else this.field.value = value === false ? "" : value;
    this.alignSlider();
  }

  get changed() {
    return this.value !== this.initial;
  }

  alignSlider() {
    if (this.slider) this.slider.value = this.field.value || this.slider.defaultValue;
  }

  showErrors(errors) {
    const message = errors.map((error) => error.message).join(" ");
    this.hasUnkeyedError = errors.some((error) => error.key === null);
    this.element.querySelector(".error").textContent = message;
    this.field.setAttribute("aria-invalid", Boolean(message));
    if (message) this.element.closest("details")?.setAttribute("open", "");
  }
}

const controls = [...document.querySelectorAll(".control")].map((element) => new Control(element));
let shown = {}; // the values behind the plan on the page
let pinned = null;
let lastTouched = null;
let answeredBody = requestBody(); // the body of the last request that was answered
let requestPending = false;
let typingTimer;

function values(some = controls) {
  return Object.fromEntries(some.filter((control) => control.changed).map((control) => [control.key, control.value]));
}

function requestBody() {
  return JSON.stringify({ values: values(), pinned });
}

function fitSettings() {
  return JSON.stringify(values(controls.filter((control) => control.refits || control.isSwitch)));
}

async function post(path, body) {
  const response = await fetch(path, { method: "POST", headers: { "Content-Type": "application/json" }, body });
  if (!response.ok) throw new Error(await response.text());
  return response;
}

function notify(text, kind = "", fits = null) {
  byId("notice").hidden = !text;
  byId("notice").className = kind;
  byId("notice-text").textContent = text;
  byId("fits").hidden = !fits;
  if (fits) Object.assign(byId("fits"), { max: fits.total, value: fits.made });
}

function fail(error) {
  const cause = error instanceof TypeError ? "The workshop does not answer. Is it still running?" : error.message;
  notify(`${cause} This is the last good plan.`, "bad");
  plan.classList.add("behind");
}

function refreshStatus() {
  for (const control of controls) control.element.classList.toggle("changed", control.changed);
  const busy = requestPending || requestBody() !== answeredBody;
  plan.setAttribute("aria-busy", busy);
  byId("unpin").hidden = !pinned;
}

function update(delay = 0) {
  clearTimeout(typingTimer);
  if (delay) typingTimer = setTimeout(requestPlan, delay);
  else requestPlan();
  refreshStatus();
}

// Sends one request at a time, and sends another if the controls moved while it waited.
async function requestPlan() {
  if (requestPending) return;
  requestPending = true;
  while (requestBody() !== answeredBody) {
    const body = requestBody();
    const watch = watchFits(fitSettings());
    try {
      const answer = await (await post("/plan", body)).json();
      if (answer.stopped) continue;
      if (answer.html) show(answer, JSON.parse(body));
      else if (body === requestBody()) showFieldErrors(answer.errors);
      else continue;
    } catch (error) {
      fail(error);
    } finally {
      watch.abort();
    }
    answeredBody = body;
  }
  if (byId("notice").className === "working") notify("");
  requestPending = false;
  refreshStatus();
}

function watchFits(wanted) {
  const watch = new AbortController();
  const timer = setInterval(async () => {
    const fits = await fetch("/progress").then((response) => response.json(), () => ({}));
    if (watch.signal.aborted || !fits.total) return;
    notify(fits.text, "working", fits);
    if (fitSettings() !== wanted) post("/stop", "{}").catch(fail);
  }, PROGRESS_MS);
  watch.signal.onabort = () => clearInterval(timer);
  return watch;
}

function show(answer, sent) {
  const wasOpen = byId("others")?.open;
  plan.innerHTML = answer.html;
  if (wasOpen) byId("others")?.setAttribute("open", "");
  plan.classList.remove("behind");
  byId("headline").textContent = answer.headline;
  for (const control of controls) control.showErrors([]);
  notify("");
  shown = sent.values;
  sessionStorage.setItem(storageKey, JSON.stringify(sent));
}

// An error with no key involves several fields. It is shown beside the one whose change caused it, and stays there.
function showFieldErrors(errors) {
  const suspects = controls.filter((control) => control.value !== (shown[control.key] ?? control.initial));
  const blamed = suspects.find((control) => control.hasUnkeyedError) ?? (suspects.includes(lastTouched) ? lastTouched : suspects[0]);
  for (const control of controls) {
    const own = errors.filter((error) => (error.key ?? blamed?.key) === control.key);
    control.showErrors(own);
  }
  notify(`This is the last good plan. Mend the field in red: ${errors[0].message}`, "bad");
  plan.classList.add("behind");
}

function listen(control) {
  const moved = (delay) => {
    lastTouched = control;
    update(delay);
  };
  control.field.addEventListener("change", () => moved());
  if (control.isSwitch) return;
  control.field.addEventListener("input", () => {
    control.alignSlider();
    moved(TYPING_MS);
  });
  control.slider.addEventListener("change", () => moved());
  control.slider.addEventListener("input", () => {
    control.field.value = control.slider.value;
    moved(control.refits ? TYPING_MS : 0);
  });
  control.element.querySelector(".undo").addEventListener("click", () => {
    control.value = control.initial;
    control.slider.focus();
    moved();
  });
}

function load(changed) {
  for (const control of controls) control.value = changed[control.key] ?? control.initial;
  update();
}

// Pinning and downloading wait for the plan to catch up with the controls.
async function waitForPlan() {
  update();
  while (requestPending) await new Promise((resume) => setTimeout(resume, 20));
}

async function download() {
  await waitForPlan();
  const file = await (await post("/scenario", JSON.stringify({ values: shown }))).blob();
  const link = Object.assign(document.createElement("a"), { href: URL.createObjectURL(file) });
  link.download = byId("download").dataset.name;
  link.click();
}

async function pin() {
  await waitForPlan();
  pinned = shown;
  update();
}

function unpin() {
  pinned = null;
  byId("pin").focus();
  update();
}

controls.forEach(listen);
byId("controls").addEventListener("submit", (event) => event.preventDefault());
byId("pin").addEventListener("click", pin);
byId("unpin").addEventListener("click", unpin);
byId("reset").addEventListener("click", () => load({}));
byId("download").addEventListener("click", () => download().catch(fail));

const earlier = JSON.parse(sessionStorage.getItem(storageKey));
if (earlier) {
  pinned = earlier.pinned;
  load(earlier.values);
}
