// Sends the controls' values and shows what comes back. Every figure is worked out and spelt by the server.

const TYPING_MS = 350;
const PROGRESS_MS = 250;
const byId = (id) => document.getElementById(id);
const plan = byId("plan");
const saved = `npvplan-${document.body.dataset.scenario}`;

class Control {
  constructor(element) {
    this.element = element;
    this.key = element.dataset.key;
    this.refits = "refits" in element.dataset;
    [this.field, this.slider] = element.querySelectorAll("input");
    this.isSwitch = this.field.type === "checkbox";
    this.initial = this.value;
  }

  // false is an optional field left empty, and null a field that lacks its number.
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

  complain(errors) {
    const message = errors.map((error) => error.message).join(" ");
    this.unexplained = errors.some((error) => error.key === null);
    this.element.querySelector(".error").textContent = message;
    this.field.setAttribute("aria-invalid", Boolean(message));
    if (message) this.element.closest("details")?.setAttribute("open", "");
  }
}

const controls = [...document.querySelectorAll(".control")].map((element) => new Control(element));
let shown = {}; // the values behind the plan on the page
let pinned = null;
let touched = null;
let settled = wish(); // the last wish that got an answer
let asking = false;
let typing;

function values(some = controls) {
  return Object.fromEntries(some.filter((control) => control.changed).map((control) => [control.key, control.value]));
}

function wish() {
  return JSON.stringify({ values: values(), pinned });
}

function fitsWanted() {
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

function mark() {
  for (const control of controls) control.element.classList.toggle("changed", control.changed);
  const busy = asking || wish() !== settled;
  plan.setAttribute("aria-busy", busy);
  byId("unpin").hidden = !pinned;
}

function update(delay = 0) {
  clearTimeout(typing);
  if (delay) typing = setTimeout(ask, delay);
  else ask();
  mark();
}

// One request at a time, and always once more if the controls moved meanwhile.
async function ask() {
  if (asking) return;
  asking = true;
  while (wish() !== settled) {
    const body = wish();
    const watch = watchFits(fitsWanted());
    try {
      const answer = await (await post("/plan", body)).json();
      if (answer.stopped) continue;
      if (answer.html) show(answer, JSON.parse(body));
      else if (body === wish()) refuse(answer.errors);
      else continue;
    } catch (error) {
      fail(error);
    } finally {
      watch.abort();
    }
    settled = body;
  }
  if (byId("notice").className === "working") notify("");
  asking = false;
  mark();
}

function watchFits(wanted) {
  const watch = new AbortController();
  const timer = setInterval(async () => {
    const fits = await fetch("/progress").then((response) => response.json(), () => ({}));
    if (watch.signal.aborted || !fits.total) return;
    notify(fits.text, "working", fits);
    if (fitsWanted() !== wanted) post("/stop", "{}").catch(fail);
  }, PROGRESS_MS);
  watch.signal.onabort = () => clearInterval(timer);
  return watch;
}

function show(answer, asked) {
  const wasOpen = byId("others")?.open;
  plan.innerHTML = answer.html;
  if (wasOpen) byId("others")?.setAttribute("open", "");
  plan.classList.remove("behind");
  byId("headline").textContent = answer.headline;
  for (const control of controls) control.complain([]);
  notify("");
  shown = asked.values;
  sessionStorage.setItem(saved, JSON.stringify(asked));
}

// An error with no key lies between fields. It goes to the one whose change brought it on, and stays there.
function refuse(errors) {
  const suspects = controls.filter((control) => control.value !== (shown[control.key] ?? control.initial));
  const blamed = suspects.find((control) => control.unexplained) ?? (suspects.includes(touched) ? touched : suspects[0]);
  for (const control of controls) {
    const own = errors.filter((error) => (error.key ?? blamed?.key) === control.key);
    control.complain(own);
  }
  notify(`This is the last good plan. Mend the field in red: ${errors[0].message}`, "bad");
  plan.classList.add("behind");
}

function listen(control) {
  const moved = (delay) => {
    touched = control;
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
async function caughtUp() {
  update();
  while (asking) await new Promise((resume) => setTimeout(resume, 20));
}

async function download() {
  await caughtUp();
  const file = await (await post("/scenario", JSON.stringify({ values: shown }))).blob();
  const link = Object.assign(document.createElement("a"), { href: URL.createObjectURL(file) });
  link.download = byId("download").dataset.name;
  link.click();
}

async function pin() {
  await caughtUp();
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

const earlier = JSON.parse(sessionStorage.getItem(saved));
if (earlier) {
  pinned = earlier.pinned;
  load(earlier.values);
}
