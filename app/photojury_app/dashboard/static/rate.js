// Rating at the speed of the keyboard: the next photos are loaded ahead, and votes go out behind.

import { load, say, update } from "./live.js";

const AHEAD = 3;
const MOST_REMEMBERED = 300;
const deck = document.getElementById("deck");
const finished = document.getElementById("finished");
const past = []; // Each ballot that was left, and whether it got a vote.
let sending = Promise.resolve();
let dealing = false;
let watching;

function present() {
  [...deck.children].forEach((ballot, at) => {
    ballot.hidden = at > 0;
    ballot.querySelector("[aria-keyshortcuts=ArrowLeft]").disabled = !past.length;
    if (at <= AHEAD) ballot.querySelector("img").loading = "eager";
  });
  finished.hidden = dealing || deck.children.length > 0;
}

function advance(voted) {
  const ballot = deck.firstElementChild;
  const hadFocus = ballot.contains(document.activeElement);
  const key = document.activeElement.ariaKeyShortcuts;
  past.push({ ballot, voted });
  ballot.remove();
  if (deck.children.length <= AHEAD) deal();
  present();
  if (hadFocus) control(key)?.focus();
}

async function deal() {
  if (dealing) return;
  dealing = true;
  const seen = () => [...past.map((step) => step.ballot), ...deck.children];
  try {
    await sending;
    const unrated = past.filter((step) => !step.voted).map((step) => step.ballot);
    const skipped = [...unrated, ...deck.children].slice(-MOST_REMEMBERED);
    const page = await load(`rate?${skipped.map((each) => `skip=${each.dataset.key}`).join("&")}`);
    const known = new Set(seen().map((ballot) => ballot.dataset.key));
    const dealt = [...page.querySelectorAll(".ballot")];
    deck.append(...dealt.filter((ballot) => !known.has(ballot.dataset.key)));
  } catch (error) {
    say(error.message);
  }
  dealing = false;
  present();
}

/** In order, so that an undo cannot overtake its vote. */
function send(address, ballot) {
  sending = sending
    .then(() => load(address, ballot, { redirect: "manual", keepalive: true }))
    .then(() => watch(400))
    .catch((error) => say(`That was not saved. ${error.message}`));
}

function undo() {
  const { ballot, voted } = past.pop();
  if (voted) send(ballot.action, ballot);
  deck.prepend(ballot);
  present();
}

/** Show the picks as they are now, and go on looking for as long as the model is learning. */
function watch(delay) {
  watching ??= setTimeout(async () => {
    watching = undefined;
    const fresh = (await load("picks").catch(() => null))?.getElementById("picks");
    if (!fresh) return;
    const picks = document.getElementById("picks");
    const links = (panel) => [...panel.querySelectorAll(".frame")];
    const before = new Map(links(picks).map((link) => [link.href, link.className]));
    const changed = links(fresh).some((link) => !before.has(link.href));
    for (const link of links(fresh)) {
      if (changed) link.classList.toggle("new", !before.has(link.href));
      else link.className = before.get(link.href);
    }
    update(picks, fresh);
    if (picks.dataset.learning === "1") watch(1200);
  }, delay);
}

function control(key) {
  const controls = deck.firstElementChild?.querySelectorAll("[aria-keyshortcuts]") ?? [];
  return [...controls].find((each) => each.ariaKeyShortcuts === key);
}

deck.addEventListener("click", (event) => {
  const pressed = event.target.closest("[aria-keyshortcuts]");
  if (!pressed) return;
  event.preventDefault();
  if (pressed.ariaKeyShortcuts === "ArrowLeft") return undo();
  const voted = pressed.hasAttribute("formaction");
  if (voted) send(pressed.formAction, pressed.form);
  advance(voted);
});

addEventListener("keydown", (event) => {
  if (event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.key === "ArrowLeft" && past.length) undo();
  else control(event.key)?.click();
});

if (document.getElementById("picks").dataset.learning === "1") watch(1200);
