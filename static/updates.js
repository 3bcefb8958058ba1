// What happens to an open page when the server answers. Every page works without this file.
"use strict";

function complain(message) {
  const notice = Object.assign(document.createElement("div"), { className: "notice error", textContent: message });
  one("#problem").replaceChildren(notice);
}

document.addEventListener("htmx:configRequest", ({ detail }) => {
  // Signing in again in another tab changes the token; the cookie always has the current one.
  const token = document.cookie.match(/(?:^|; )csrftoken=([^;]+)/)?.[1];
  if (token && detail.verb === "post") detail.parameters.csrfmiddlewaretoken = token;
  if (detail.elt.id === "poll") detail.headers["X-Shown-Version"] = detail.elt.dataset.version;
});

document.addEventListener("htmx:beforeRequest", (event) => {
  const deciding = one("form.htmx-request");
  if (event.detail.elt.id === "poll" && (document.hidden || deciding)) event.preventDefault();
});

document.addEventListener("htmx:sendError", () => {
  complain("The server cannot be reached. What you typed is still here, and it is safe to send it again.");
});

document.addEventListener("htmx:afterRequest", ({ detail }) => {
  const problem = one("#problem");
  if (detail.successful && detail.elt.id === "poll" && problem.dataset.from === "poll") problem.replaceChildren();
  if (!detail.successful) problem.dataset.from = detail.elt.id;
});

// Other people's work: only the parts marked `data-live` change. No typed text is touched.
// A part with `data-shows` is left as it is, folds and ticks included, until that value changes.
function applyUpdate(poll, html) {
  const fresh = new DOMParser().parseFromString(html, "text/html");
  const buttons = all("[data-decide]").map((button) => [button, topOf(button)]);
  const anchor = document.activeElement.closest("main *") ?? one("[data-item]:hover") ?? firstInView();
  const anchorTop = anchor && topOf(anchor);
  let complete = true;
  for (const region of document.querySelectorAll("[data-live]")) {
    const next = fresh.getElementById(region.id);
    if (!next || (region.dataset.shows !== undefined && region.dataset.shows === next.dataset.shows)) continue;
    // A part that is in use waits for a later update.
    if (isInUse(region)) complete = false;
    else replaceRegion(region, next);
  }
  if (anchor?.isConnected) scrollExactly(topOf(anchor) - anchorTop);
  for (const [button, before] of buttons) {
    if (Math.abs(topOf(button) - before) > 1) button.animate({ pointerEvents: ["none", "none"] }, QUIET_TIME);
  }
  if (complete) poll.dataset.version = fresh.getElementById("poll")?.dataset.version ?? poll.dataset.version;
}

const topOf = (element) => element.getBoundingClientRect().top;
const firstInView = () => all("[data-item], .row").find((each) => each.getBoundingClientRect().bottom > 0);

function isInUse(region) {
  const selection = getSelection();
  return region.contains(document.activeElement) || (!selection.isCollapsed && selection.containsNode(region, true));
}

function replaceRegion(region, next) {
  // It may not shrink: at the top of the page, no scrolling could make up for that.
  next.style.minHeight = `${region.offsetHeight}px`;
  for (const details of region.querySelectorAll("details[id]")) {
    next.querySelector(`#${details.id}`)?.toggleAttribute("open", details.open);
  }
  region.replaceWith(next);
  htmx.process(next);
}

function scrollExactly(distance) {
  const page = one("#page");
  const needed = scrollY + distance + innerHeight - (topOf(page) + scrollY);
  if (distance > 0 && needed > page.offsetHeight) page.style.minHeight = `${Math.ceil(needed)}px`;
  scrollBy(0, distance);
}

// One's own decision replaces the page. Text that was typed and not sent comes back with its field.
const drafts = new Map();
let replacedPage = false;

document.addEventListener("htmx:beforeSwap", ({ detail }) => {
  const sender = detail.requestConfig.elt;
  if (detail.isError) {
    detail.shouldSwap = detail.xhr.getResponseHeader("HX-Retarget") === "#problem";
    if (!detail.shouldSwap) complain(`The server answered ${detail.xhr.status}. What you typed is still here.`);
  } else if (sender.id === "poll") {
    if (detail.shouldSwap && sender.isConnected) applyUpdate(sender, detail.serverResponse);
    detail.shouldSwap = false;
  } else {
    for (const field of document.querySelectorAll("[data-keep]")) {
      drafts.set(field.id, sender.contains(field) ? "" : field.value);
    }
    replacedPage = detail.target.id === "page";
  }
});

document.addEventListener("htmx:afterSwap", () => {
  for (const field of document.querySelectorAll("[data-keep]")) {
    if (drafts.get(field.id) && !field.value) field.value = drafts.get(field.id);
  }
  if (replacedPage) {
    keepQuiet();
    selectFirst();
  }
  replacedPage = false;
});
