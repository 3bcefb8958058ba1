// The keyboard. Every page works without this file.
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

// What the keys step through, and what holds the links to its other pages.
const series = {
  item: { selector: "[data-item]", pager: ".pager", block: "nearest" },
  edit: { selector: "[data-difference]", pager: ".panes", block: "center" },
};

// Past the last one on this page, it goes on with the next page.
function stepOn(name, direction) {
  const { selector, pager, block } = series[name];
  const link = one(`${pager} [rel=${direction > 0 ? "next" : "prev"}]`);
  const last = all(selector).at(direction > 0 ? -1 : 0);
  // A long diff may have a page with no edit on it.
  const isAtEnd = last ? last.contains(document.activeElement) : name === "edit";
  if (link && isAtEnd) location.href = `${link.href}#${direction > 0 ? "first" : "last"}-${name}`;
  else step(selector, direction, block);
}

function showWhatTheAddressNames() {
  const [, end, name] = location.hash.match(/^#(first|last)-(item|edit)$/) ?? [];
  if (!name) return show(one("#at"), "center");
  const target = all(series[name].selector).at(end === "first" ? 0 : -1);
  if (target) show(target, series[name].block);
  else stepOn(name, end === "first" ? 1 : -1);
}

// When a page has just appeared, keys that were meant for the last one must not decide anything.
// The stylesheet does the same for the pointer.
const QUIET_TIME = 600;
const DECIDING_KEYS = ["a", "r", "u"];
let quietTimer = null;

function keepQuiet() {
  clearTimeout(quietTimer);
  document.documentElement.classList.add("quiet");
  quietTimer = setTimeout(() => document.documentElement.classList.remove("quiet"), QUIET_TIME);
}

// A key decides only about the card that is visibly selected, or about the change on this page.
function decide(action) {
  const scope = one("[data-current]") ?? selected();
  const button = scope && one(`[data-decide="${action}"]`, scope);
  if (!button) return;
  const reason = button.form?.elements.reason;
  const lacksNote = button.form?.hasAttribute("data-needs-note") && !reason.value.trim();
  if (reason && (action === "reject" || lacksNote)) reason.focus();
  else if (isInView(scope)) button.click();
  else show(scope);
}

function isInView(element) {
  const { top, bottom } = element.getBoundingClientRect();
  return bottom > 0 && top < innerHeight;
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
  j: () => stepOn("item", 1),
  k: () => stepOn("item", -1),
  n: () => stepOn("edit", 1),
  p: () => stepOn("edit", -1),
  o: () => selected()?.querySelector("[data-open]")?.click(),
  a: () => decide("approve"),
  r: () => decide("reject"),
  c() {
    const talk = selected()?.querySelector(".talk details");
    if (!talk) return;
    talk.open = true;
    one("textarea", talk).focus();
  },
  "/": () => one("[role=search] input:not([type=hidden])")?.focus(),
  "?": actions.help,
};

document.addEventListener("keydown", (event) => {
  // In a field, every key is text. Enter is a new line there, and never decides.
  if (event.target.matches("input, textarea, select")) {
    if (event.key === "Escape") (event.target.closest("[data-item]") ?? one("#page")).focus({ preventScroll: true });
    return;
  }
  if (event.ctrlKey || event.metaKey || event.altKey || one("dialog[open]")) return;
  const pressesButton = ["Enter", " "].includes(event.key) && event.target.matches("button, [data-item]");
  const decides = DECIDING_KEYS.includes(event.key) || pressesButton;
  const isQuiet = document.documentElement.classList.contains("quiet");
  // Typing on, or a key that is held down, makes the quiet last.
  if (isQuiet && !"jknp".includes(event.key)) keepQuiet();
  if (decides && (isQuiet || event.repeat)) return event.preventDefault();
  const key = event.key === "Enter" && event.target.matches("[data-item]") ? "o" : event.key;
  const control = one(`[data-key="${CSS.escape(key)}"]`);
  if (!control && !keys[key]) return;
  event.preventDefault();
  if (!control) keys[key]();
  else if (control.matches("input, textarea")) control.focus();
  else control.click();
});

// However slow it is, the second click of a double click decides nothing.
document.addEventListener("click", (event) => {
  if (event.detail > 1 && event.target.closest("[data-decide]")) event.preventDefault();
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

function selectFirst() {
  (one("[data-decidable]") ?? one("#page")).focus({ preventScroll: true });
  one("#queue [aria-current]")?.scrollIntoView({ block: "nearest" });
}

if (one("[data-decide]")) keepQuiet();
if (!location.hash && one("[data-decidable], #queue")) selectFirst();
addEventListener("load", showWhatTheAddressNames);
