// The keyboard, and keeping typed text safe. Every page works without this file.
"use strict";

const one = (selector, root = document) => root.querySelector(selector);
const all = (selector) => [...document.querySelectorAll(selector)].filter((each) => each.checkVisibility());
const selected = () => document.activeElement?.closest("[data-item]");

function show(element, block = "nearest") {
  element?.focus({ preventScroll: true });
  element?.scrollIntoView({ block });
}

function step(selector, direction, block) {
  const items = all(selector);
  const here = document.activeElement;
  const index = items.indexOf(here?.closest(selector));
  if (index >= 0) return show(items[index + direction], block);
  // With nothing in focus, go on from what is on the screen.
  const follows = (item) =>
    here === document.body
      ? item.getBoundingClientRect().top > 0
      : here.compareDocumentPosition(item) & Node.DOCUMENT_POSITION_FOLLOWING;
  show(direction > 0 ? (items.find(follows) ?? items[0]) : items.findLast((item) => !follows(item)), block);
}

// A key decides only about the card that is visibly selected, or about the change on this page.
function decide(action) {
  const scope = one("[data-current]") ?? selected();
  const button = scope && one(`[data-decide="${action}"]`, scope);
  if (!button) return;
  const reason = button.form?.elements.reason;
  const needsText = action === "reject" || button.form?.hasAttribute("data-needs-note");
  if (reason && needsText) {
    reason.dataset.intent = action;
    reason.focus();
  } else {
    button.click();
  }
}

const actions = {
  help: () => one("#help")?.showModal(),
  dismiss: (button) => button.closest(".notice").remove(),
  theme() {
    const root = document.documentElement;
    const dark = root.dataset.theme ? root.dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
    localStorage.theme = root.dataset.theme = dark ? "light" : "dark";
  },
};

const keys = {
  j: () => step("[data-item]", 1),
  k: () => step("[data-item]", -1),
  n: () => step("[data-difference]", 1, "center"),
  p: () => step("[data-difference]", -1, "center"),
  o: () => selected()?.querySelector("[data-open]")?.click(),
  a: () => decide("approve"),
  r: () => decide("reject"),
  "/": () => one("[role=search] input:not([type=hidden])")?.focus(),
  "?": actions.help,
};

function typeIn(field, event) {
  if (event.key === "Escape") {
    delete field.dataset.intent;
    (field.closest("[data-item]") ?? one("#page")).focus({ preventScroll: true });
  } else if (event.key === "Enter" && field.dataset.intent && !event.shiftKey && !event.isComposing) {
    event.preventDefault();
    one(`[data-decide="${field.dataset.intent}"]`, field.form).click();
  }
}

document.addEventListener("keydown", (event) => {
  if (event.target.matches("input, textarea, select")) return typeIn(event.target, event);
  if (event.ctrlKey || event.metaKey || event.altKey || one("dialog[open]")) return;
  // A key that is held down must not decide one change after another.
  if (event.repeat && "aru".includes(event.key)) return;
  const key = event.key === "Enter" && event.target.matches("[data-item]") ? "o" : event.key;
  const control = one(`[data-key="${CSS.escape(key)}"]`);
  if (!control && !keys[key]) return;
  event.preventDefault();
  if (!control) keys[key]();
  else if (control.matches("input, textarea")) control.focus();
  else control.click();
});

document.addEventListener("click", (event) => {
  const button = event.target.closest("[data-action]");
  if (button) actions[button.dataset.action](button);
  const block = document.getElementById(event.target.closest("[data-block]")?.dataset.block);
  if (block) {
    event.preventDefault();
    show(block, "start");
  }
  if (!event.target.closest(".menu")) one(".menu")?.removeAttribute("open");
});

function complain(message) {
  const notice = Object.assign(document.createElement("div"), { className: "notice error", textContent: message });
  one("#problem").replaceChildren(notice);
}

// Signing in again in another tab changes the token; the cookie always has the current one.
document.addEventListener("htmx:configRequest", ({ detail }) => {
  const token = document.cookie.match(/(?:^|; )csrftoken=([^;]+)/)?.[1];
  if (token && detail.verb === "post") detail.parameters.csrfmiddlewaretoken = token;
});

document.addEventListener("htmx:beforeRequest", (event) => {
  const deciding = one("form.htmx-request");
  if (event.detail.elt.id === "poll" && (document.hidden || deciding)) event.preventDefault();
});

document.addEventListener("htmx:sendError", () => {
  complain("The server cannot be reached. What you typed is still here, and it is safe to send it again.");
});

document.addEventListener("htmx:afterRequest", ({ detail }) => {
  if (detail.successful && detail.elt.id === "poll" && one("#problem").dataset.from === "poll") one("#problem").replaceChildren();
  if (!detail.successful) one("#problem").dataset.from = detail.elt.id;
});

// What was typed, open and selected survives a swap, unless it is the form that was just sent.
let kept = null;

document.addEventListener("htmx:beforeSwap", ({ detail }) => {
  if (detail.isError) {
    detail.shouldSwap = detail.xhr.getResponseHeader("HX-Retarget") === "#problem";
    if (!detail.shouldSwap) complain(`The server answered ${detail.xhr.status}. What you typed is still here.`);
    return;
  }
  const sender = detail.requestConfig.elt;
  const fields = [...document.querySelectorAll("[data-keep]")].filter((field) => !sender.contains(field));
  kept = {
    fields: fields.map(({ id, value, dataset, selectionStart }) => ({ id, value, intent: dataset.intent, selectionStart })),
    open: [...document.querySelectorAll("details[id]")].map(({ id, open }) => ({ id, open })),
    focus: sender.id === "poll" ? document.activeElement.id : null,
    wholePage: detail.target.id === "page",
  };
});

document.addEventListener("htmx:afterSwap", () => {
  if (!kept) return;
  for (const { id, value, intent, selectionStart } of kept.fields) {
    const field = document.getElementById(id);
    if (!field || field.value === value) continue;
    field.value = value;
    field.setSelectionRange?.(selectionStart, selectionStart);
    if (intent) field.dataset.intent = intent;
  }
  for (const { id, open } of kept.open) document.getElementById(id)?.toggleAttribute("open", open);
  if (kept.focus) document.getElementById(kept.focus)?.focus({ preventScroll: true });
  if (kept.wholePage) selectFirst();
  kept = null;
});

function selectFirst() {
  (one("[data-decidable]") ?? one("#page")).focus({ preventScroll: true });
  one("#queue [aria-current]")?.scrollIntoView({ block: "nearest" });
}

if (!location.hash && one("[data-decidable], #queue")) selectFirst();
