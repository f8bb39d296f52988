// Buttons act without leaving the page, and a page that waits for the workers follows them.
// Every form works without this script too.

const FOCUSABLE = "a, button, input, select";
const notice = document.getElementById("notice");
let fading, refreshing;
let latest = 0;

export function say(words) {
  notice.textContent = words;
  clearTimeout(fading);
  fading = setTimeout(() => notice.replaceChildren(), 6000);
}

/** The page at this address, posting `form` if one is given. Throws the reason for a refusal. */
export async function load(address, form, options = {}) {
  const post = form && { method: "POST", body: new URLSearchParams(new FormData(form)) };
  const answer = await fetch(address, { ...post, ...options }).catch(() => {
    throw new Error("PhotoJury does not answer. Is it running?");
  });
  if (answer.status === 401) location.reload();
  const page = new DOMParser().parseFromString(await answer.text(), "text/html");
  if (answer.status >= 400) {
    throw new Error(page.querySelector("[role=alert]")?.textContent ?? "That did not work.");
  }
  return page;
}

/** Make `old` like `fresh`, touching only what differs, so that focus and pictures stay put. */
export function update(old, fresh) {
  if (old.isEqualNode(fresh)) return;
  for (const name of old.getAttributeNames()) old.toggleAttribute(name, fresh.hasAttribute(name));
  for (const { name, value } of fresh.attributes) {
    if (old.getAttribute(name) !== value) old.setAttribute(name, value);
  }
  const unmatched = [...old.childNodes];
  for (const child of [...fresh.childNodes]) {
    const kind = child instanceof Element && identity(child);
    const at = kind ? unmatched.findIndex((other) => identity(other) === kind) : -1;
    if (at < 0) {
      old.insertBefore(child, unmatched[0] ?? null);
    } else {
      unmatched.splice(0, at).forEach((gone) => gone.remove());
      update(unmatched.shift(), child);
    }
  }
  unmatched.forEach((gone) => gone.remove());
}

/** An item is known by its first link, so that a button never comes to act on another photo. */
function identity(node) {
  const item = node.nodeName === "LI" && node.querySelector("a")?.getAttribute("href");
  return [node.nodeName, node.classList?.[0], item].join();
}

async function show(address, form) {
  const turn = ++latest;
  clearTimeout(refreshing);
  try {
    const page = await load(address, form);
    if (form) say(page.getElementById("notice").textContent);
    if (turn === latest) keepingFocus(() => update(main(), page.querySelector("main")));
  } catch (error) {
    say(error.message);
  }
  if (turn === latest) follow(form && 1);
}

function keepingFocus(change) {
  const focused = document.activeElement;
  const item = focused.closest("main li");
  const [list, place] = item ? [item.parentNode, [...item.parentNode.children].indexOf(item)] : [];
  change();
  if (focused.isConnected) return;
  const same = [...main().querySelectorAll("[aria-label]")].find(
    (other) => other.ariaLabel === focused.ariaLabel,
  );
  const next = list?.isConnected && list.children[place]?.querySelector(FOCUSABLE);
  (same || next || main()).focus({ preventScroll: true });
}

function follow(soon) {
  const seconds = main().dataset.refresh;
  if (!seconds) return;
  const again = () => (document.hidden ? follow() : show(location.href));
  refreshing = setTimeout(again, 1000 * (soon || seconds));
}

function main() {
  return document.querySelector("main");
}

addEventListener("submit", (event) => {
  const form = event.target;
  if (form.method !== "post" || "leaves" in form.dataset) return;
  event.preventDefault();
  show(form.action, form);
});

if (notice.textContent) {
  say(notice.textContent);
  const address = new URL(location);
  address.searchParams.delete("done");
  history.replaceState(null, "", address);
}
follow();
