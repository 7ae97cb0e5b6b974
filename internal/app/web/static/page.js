// Keeps a page up to date, and shows the results of an edit as it is typed. Every view works without it.

/** @typedef {{state: "live" | "lost" | "signed out", behind?: number, content?: string, version?: string}} Update */

const main = /** @type {HTMLElement} */ (document.querySelector("main"));
const retryAfter = 1500; // milliseconds
const lostAfter = 8000; // the server sends an event each second
const typingPause = 250;

/** @type {EventSource | undefined} */
let stream;
let timer = 0;

/**
 * Makes a node like another. It changes only what differs, so that focus, selection and scrolling stay.
 * @param {Element} node
 * @param {Element} model
 */
function morph(node, model) {
  for (const name of node.getAttributeNames()) {
    if (!model.hasAttribute(name)) node.removeAttribute(name);
  }
  for (const { name, value } of model.attributes) {
    if (node.getAttribute(name) !== value) node.setAttribute(name, value);
  }
  const children = [...node.childNodes];
  const models = [...model.childNodes];
  models.forEach((wanted, i) => {
    const child = children[i];
    if (!child) {
      node.append(wanted);
    } else if (child instanceof Element && wanted instanceof Element && child.tagName === wanted.tagName && child.id === wanted.id) {
      morph(child, wanted);
    } else if (!child.isEqualNode(wanted)) {
      child.replaceWith(wanted);
    }
  });
  children.slice(models.length).forEach((child) => child.remove());
}

/**
 * Takes some parts from a new version of the page. If that has other parts, it is another page, and is taken whole.
 * @param {Element} page
 * @param {string} selector
 */
function takeParts(page, selector) {
  const parts = [...main.querySelectorAll(selector)];
  const models = [...page.querySelectorAll(selector)];
  if (parts.map((part) => part.id).join() === models.map((model) => model.id).join()) {
    parts.forEach((part, i) => morph(part, models[i]));
  } else {
    main.replaceChildren(...page.childNodes);
  }
}

/** @param {string} html from the server, which has escaped all that users wrote */
const parse = (html) => new DOMParser().parseFromString(html, "text/html");

/**
 * @param {"live" | "behind" | "lost"} state
 * @param {string} text
 */
function showConnection(state, text) {
  document.body.dataset.connection = state;
  document.getElementById("connection")?.replaceChildren(text);
  document.getElementById("lost")?.toggleAttribute("hidden", state !== "lost");
}

function disconnect() {
  stream?.close();
  clearTimeout(timer);
}

function lose() {
  disconnect();
  showConnection("lost", "Not connected");
  timer = setTimeout(connect, retryAfter);
}

// A hidden page has no stream: it would cost the server work, and take one of the browser's six connections.
function connect() {
  disconnect();
  if (!main.dataset.version || document.hidden) return;
  const parameters = new URLSearchParams({ page: location.pathname + location.search, version: main.dataset.version });
  stream = new EventSource(`/ui/live?${parameters}`);
  stream.onerror = lose;
  stream.onmessage = (event) => receive(/** @type {Update} */ (JSON.parse(event.data)));
  timer = setTimeout(lose, lostAfter);
}

/** @param {Update} update */
function receive({ state, behind = 0, content, version }) {
  if (state === "signed out") {
    disconnect();
    location.reload();
    return;
  }
  if (state === "lost") {
    lose();
    return;
  }
  clearTimeout(timer);
  timer = setTimeout(lose, lostAfter);
  if (behind > 12) showConnection("behind", `Updated ${behind} s ago`);
  else showConnection("live", "Live");
  if (content) {
    takeParts(parse(content).body, "[data-live]");
    main.dataset.version = version;
  }
}

let edit = new AbortController();
let pause = 0;

/**
 * Sends a form of editors, and shows the results or the problems without leaving the page.
 * @param {HTMLFormElement} form
 */
async function tryEdit(form) {
  edit = new AbortController();
  const { signal } = edit;
  const body = new URLSearchParams([...new FormData(form)].map(([name, value]) => [name, String(value)]));
  try {
    const response = await fetch(form.action, { method: "POST", body, signal });
    const text = await response.text();
    const page = parse(text).querySelector("main");
    if (!page?.querySelector("[data-problem]")) {
      // The edit was refused as a whole. Its text stays in the editor.
      form.querySelector("[data-problem]")?.replaceChildren(Object.assign(document.createElement("p"), {
        className: "problem", textContent: page?.querySelector("p")?.textContent ?? text,
      }));
      return;
    }
    takeParts(page, "[data-problem]");
    for (const field of form.querySelectorAll("[aria-describedby]")) {
      const problem = document.getElementById(field.getAttribute("aria-describedby") ?? "");
      field.ariaInvalid = String(Boolean(problem?.hasChildNodes()));
    }
    main.classList.toggle("outdated", !response.ok);
    if (response.ok) {
      takeParts(page, "[data-live]");
      history.replaceState(null, "", response.url);
      main.dataset.version = page.dataset.version;
      connect();
    }
  } catch {
    if (!signal.aborted) lose();
  }
}

/** @param {Event} event */
function scheduleEdit(event) {
  const form = event.target instanceof Element ? event.target.closest("form[data-instant]") : null;
  if (!(form instanceof HTMLFormElement)) return;
  event.preventDefault();
  edit.abort();
  clearTimeout(pause);
  pause = setTimeout(() => void tryEdit(form), event.type === "submit" ? 0 : typingPause);
}

main.addEventListener("input", scheduleEdit);
main.addEventListener("submit", scheduleEdit);
document.addEventListener("visibilitychange", connect);
connect();
