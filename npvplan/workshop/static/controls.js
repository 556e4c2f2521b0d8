// The fields, sliders and switches. What is typed stays text here: only the server reads it as a number.

import { post } from "./server.js";

const TYPING_MS = 350;

class Control {
  constructor(element) {
    this.element = element;
    this.key = element.dataset.key;
    [this.field, this.slider] = element.querySelectorAll("input");
    this.refits = "refits" in element.dataset || !this.slider;
    this.initial = this.slider ? this.field.defaultValue : this.field.defaultChecked;
    this.content = this.initial; // the typed text, the slider's number, or whether the switch is on
    this.errors = { reading: "", plan: "" };
  }

  get changed() {
    return (this.slider ? String(this.content) : this.content) !== this.initial;
  }

  set(content) {
    this.content = content;
    if (this.slider) this.field.value = content;
    else this.field.checked = content;
  }

  // Shows how the server read the field. A control that holds the scenario's own value has no reading.
  showReading({ text = "", number = null, error = "" } = {}) {
    this.showError("reading", error);
    if (!this.slider) return;
    this.element.querySelector(".reading").textContent = text && `= ${text}`;
    if (this.field === document.activeElement) this.element.scrollIntoView({ block: "nearest" });
    if (!error) this.slider.value = number ?? this.slider.defaultValue;
  }

  showError(source, message) {
    this.errors[source] = message;
    const shown = this.errors.reading || this.errors.plan;
    this.element.querySelector(".error").textContent = shown;
    this.field.setAttribute("aria-invalid", Boolean(shown));
    if (shown) this.element.closest("details")?.setAttribute("open", "");
  }

  // Calls `moved` with the time to wait for further changes before planning.
  listen(moved) {
    const take = (content, delay = 0) => {
      this.content = content;
      this.showError("plan", "");
      moved(delay);
    };
    if (!this.slider) return this.field.addEventListener("change", () => take(this.field.checked));
    this.field.addEventListener("input", () => take(this.field.value, TYPING_MS));
    this.field.addEventListener("keydown", (event) => event.key === "Enter" && moved(0));
    this.slider.addEventListener("change", () => moved(0));
    this.slider.addEventListener("input", () => {
      this.field.value = this.slider.value;
      take(this.slider.valueAsNumber, this.refits ? TYPING_MS : 0);
    });
    this.element.querySelector(".undo").addEventListener("click", () => {
      this.set(this.initial);
      this.slider.focus();
      take(this.initial);
    });
  }
}

export const controls = [...document.querySelectorAll(".control")].map((element) => new Control(element));

// Returns what the changed controls hold, by key.
export function fields(some = controls) {
  return Object.fromEntries(some.filter((control) => control.changed).map(({ key, content }) => [key, content]));
}

export function setFields(changed) {
  for (const control of controls) control.set(changed[control.key] ?? control.initial);
}

export function hasBadField() {
  return controls.some(({ field }) => field.getAttribute("aria-invalid") === "true" && field.offsetParent);
}

let isReading = false;

// Shows how each field is read. It asks apart from the plan, so that it answers at once even during a refit.
export async function refreshReadings() {
  for (const control of controls) control.element.classList.toggle("changed", control.changed);
  if (isReading) return;
  isReading = true;
  let values, readings;
  do {
    values = fields();
    // A failure leaves no reading. The request for the plan reports it.
    readings = await post("/read", { values }).then((response) => response.json()).catch(() => ({}));
  } while (JSON.stringify(values) !== JSON.stringify(fields()));
  for (const control of controls) control.showReading(readings[control.key]);
  isReading = false;
}
