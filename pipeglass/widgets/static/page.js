// @ts-check
// Python renders a page; this script only switches between its parts. The attributes that it
// obeys are listed in page.py.

/**
 * @typedef {Record<string, string>} State
 * @typedef {string[][]} Address  The keys of the enclosing pages, then the fragment's own.
 * @typedef {{body: string, css: string, state: State, scenes: Record<string, State[]>,
 *   resets: Record<string, string[]>, fragments: [string[], string | Page][], pace: number}} Page
 * @typedef {ReturnType<typeof createStore>} Store
 */

/** Holds fragments, and asks the kernel (if there is one) for those that are missing. */
function createStore(/** @type {((message: object) => void) | null} */ send) {
  /** @type {Map<string, string | Page>} */
  const known = new Map();
  /** @type {Set<() => void>} */
  const listeners = new Set();
  let asking = false;
  /** @type {Address[]} Their notices stand in only until the next thing that the user does. */
  const interrupted = [];
  return {
    send,
    listeners,
    get: (/** @type {Address} */ address) => known.get(JSON.stringify(address)),
    put(/** @type {[Address, string | Page][]} */ pairs, replace = true) {
      for (const [address, content] of pairs) {
        if (replace || !this.get(address)) known.set(JSON.stringify(address), content);
      }
    },
    // Unlike `receive`, this answers no question, so none is asked twice of a busy kernel.
    replace(/** @type {[Address, string | Page][]} */ pairs) {
      known.clear();
      this.put(pairs);
      for (const listener of [...listeners]) listener();
    },
    // One question at a time, so that a dragged slider never builds a queue.
    ask(/** @type {Address[]} */ addresses) {
      if (!send || asking || !addresses.length) return;
      asking = true;
      send({ ask: addresses });
    },
    forgetInterrupted() {
      for (const address of interrupted.splice(0)) known.delete(JSON.stringify(address));
    },
    receive(/** @type {[Address, string | Page][]} */ pairs, /** @type {Address[]} */ cut = []) {
      asking = false;
      interrupted.push(...cut);
      this.put(pairs);
      for (const listener of [...listeners]) listener();
    },
  };
}

/** A page arrives with its fragments compressed, as base64 text. */
async function unpack(/** @type {Omit<Page, "fragments"> & {fragments: string}} */ page) {
  const bytes = new Blob([Uint8Array.from(atob(page.fragments), (letter) => letter.charCodeAt(0))]);
  const text = bytes.stream().pipeThrough(new DecompressionStream("deflate"));
  return { ...page, fragments: await new Response(text).json() };
}

const fill = (/** @type {string} */ text, /** @type {State} */ state) =>
  text.replace(/\{(\w+)\}/g, (_, name) => encodeURIComponent(state[name] ?? ""));

const changeOf = (/** @type {string} */ text, /** @type {State} */ state) =>
  Object.fromEntries(new URLSearchParams(fill(text, state)));

/** @type {WeakMap<Element, DOMStringMap>} */
const datasets = new WeakMap();

/** An element's data attributes. They never change, and reading them anew is slow. */
function dataOf(/** @type {HTMLElement} */ element) {
  if (!datasets.has(element)) datasets.set(element, { ...element.dataset });
  return datasets.get(element) ?? {};
}

function holds(/** @type {string} */ condition, /** @type {State} */ state) {
  const test = (/** @type {string} */ term) => {
    const [, name, operator, values] = /^(\w+)(!=|=|<|>)(.*)$/.exec(term) ?? [];
    if (operator === "<") return Number(state[name]) < Number(values);
    if (operator === ">") return Number(state[name]) > Number(values);
    const found = values.split("|").map(decodeURIComponent).includes(state[name] ?? "");
    return found === (operator === "=");
  };
  return condition.split(",").some((all) => all.trim().split(" ").every(test));
}

/** Goes dark wherever the text around the page is light, which works in every host. */
function followTheme(/** @type {HTMLElement} */ host, /** @type {HTMLElement} */ frame) {
  const apply = () => {
    const [red, green, blue] = (getComputedStyle(host).color.match(/[\d.]+/g) ?? []).map(Number);
    frame.classList.toggle("dark", red + green + blue > 384);
  };
  // A theme comes with a change to the body, and its colours may arrive some time later.
  const watcher = new MutationObserver(apply);
  watcher.observe(document.body, { attributes: true, childList: true });
  frame.previousElementSibling?.addEventListener("transitionrun", apply);
  new ResizeObserver(apply).observe(frame);
  apply();
  return watcher;
}

/** Notebooks miss text boxes in a shadow root, and would take "dd" as an order to delete a cell. */
function keepKeys(/** @type {HTMLElement} */ host) {
  host.dataset.lmSuppressShortcuts = "true"; // Jupyter heeds this.
  // VS Code acts on every key that reaches the window, and copies and pastes that way too.
  host.addEventListener("keydown", (event) => {
    const isTyping = /^(.|Arrow\w+|Backspace|Delete|Enter|Home|End)$/u.test(event.key);
    const isCommand = event.ctrlKey || event.metaKey || (event.shiftKey && event.key === "Enter");
    if (isTyping && !isCommand) event.stopPropagation();
  });
}

/** Scrolls the graph, and never the notebook, so that a node is in view. */
function reveal(/** @type {Element} */ pane) {
  const inner = pane.querySelector("button.on")?.getBoundingClientRect();
  if (!inner) return;
  const outer = pane.getBoundingClientRect();
  const beyond = (/** @type {number} */ start, /** @type {number} */ end) =>
    start < 0 ? start : Math.max(end, 0);
  const isCut = beyond(inner.top - outer.top - 8, inner.bottom - outer.bottom + 8);
  pane.scrollBy(
    beyond(inner.left - outer.left - 60, inner.right - outer.right + 60),
    isCut ? (inner.top + inner.bottom - outer.top - outer.bottom) / 2 : 0,
  );
}

/**
 * Shows a page in `host` and makes it respond.
 * @param {HTMLElement} host
 * @param {Page} page
 * @param {Store} store
 * @param {Address} scope
 * @param {(state: State) => void} onChange
 */
export function mount(host, page, store = createStore(null), scope = [], onChange = () => {}) {
  const root = host.attachShadow({ mode: "open" });
  root.innerHTML = `<style>${page.css}</style><i class="probe"></i>
    <div class="frame" tabindex="-1">${page.body}</div>`;
  const frame = /** @type {HTMLElement} */ (root.lastElementChild);
  if (!scope.length) keepKeys(host);
  const themeWatcher = followTheme(host, frame);
  store.put(page.fragments.map(([key, content]) => [[...scope, key], content]), false);

  /** @type {State} */
  const state = { ...page.state, live: store.send ? "yes" : "" };
  /** @type {WeakMap<Element, {content: string | Page, inner?: {close: () => void}}>} */
  const shown = new WeakMap();
  let timer = 0;
  const all = (/** @type {string} */ selector, within = frame) =>
    /** @type {HTMLElement[]} */ ([...within.querySelectorAll(selector)]);
  const addressOf = (/** @type {string} */ key) =>
    [...scope, fill(key, state).split("/").map(decodeURIComponent)];

  function fillSlot(/** @type {HTMLElement} */ slot, /** @type {Address[]} */ missing) {
    const address = addressOf(slot.dataset.slot ?? "");
    let content = store.get(address);
    if (content === undefined) missing.push(address);
    if (slot.dataset.else) content ??= store.get(addressOf(slot.dataset.else));
    slot.classList.toggle("waiting", content === undefined && !!store.send);
    if (content === undefined && store.send) return;
    content ??= slot.dataset.offline ?? `<p class="empty">This needs a running notebook.</p>`;
    if (shown.get(slot)?.content === content) return;
    shown.get(slot)?.inner?.close();
    slot.innerHTML = typeof content === "string" ? content : "<div></div>";
    const child = /** @type {HTMLElement} */ (slot.firstElementChild);
    const inner = typeof content === "string" ? undefined : mount(child, content, store, address);
    shown.set(slot, { content, inner });
  }

  /** The fragments with these keys, once they are all there. */
  function gather(/** @type {string} */ keys, /** @type {Address[]} */ missing) {
    const addresses = keys.split(" ").filter(Boolean).map(addressOf);
    const absent = addresses.filter((address) => store.get(address) === undefined);
    missing.push(...absent);
    return absent.length ? null : addresses.map((address) => String(store.get(address)));
  }

  function fillTable(/** @type {HTMLElement} */ table, /** @type {Address[]} */ missing) {
    const columns = gather(table.dataset.columns ?? "", missing)?.map((text) => text.split("\n"));
    if (!columns) return;
    all("tr[data-cells]", table).forEach((row, line) => {
      const cells = columns.map(([tone, ...lines]) =>
        line ? `<td class="${tone}">${lines[line]}</td>` : lines[0]);
      row.insertAdjacentHTML("beforeend", cells.join(""));
    });
    shown.set(table, { content: "" });
  }

  function fillRows(/** @type {HTMLElement} */ list, /** @type {Address[]} */ missing) {
    const content = gather(list.dataset.rows ?? "", missing)?.join("");
    if (content === undefined || content === shown.get(list)?.content) return;
    list.innerHTML = content;
    shown.set(list, { content });
  }

  // Hidden branches are left alone: they cost no time and ask the kernel for nothing.
  function visit(/** @type {HTMLElement} */ element, /** @type {Address[]} */ missing) {
    const { when, slot, columns, rows, set, bind, field, mark, text, disable } = dataOf(element);
    if (when && element.toggleAttribute("hidden", !holds(when, state))) return;
    if (slot) fillSlot(element, missing);
    if (columns !== undefined && !shown.has(element)) fillTable(element, missing);
    if (rows) fillRows(element, missing);
    if (text) element.textContent = state[text];
    if (disable) element.setAttribute("aria-disabled", String(holds(disable, state)));
    if (mark) {
      const [name, condition] = mark.split(":");
      element.classList.toggle(name, holds(condition, state));
    }
    if (bind) {
      const input = /** @type {HTMLInputElement} */ (element);
      const value = field ? (JSON.parse(state[bind] || "{}")[field] ?? input.defaultValue) : state[bind];
      if (root.activeElement !== input && input.value !== value) input.value = value ?? "";
    } else if (set) {
      const [name, value] = set.split(/[=&]/, 2);
      const on = element.classList.toggle("on", state[name] === decodeURIComponent(fill(value, state)));
      if (element.hasAttribute("aria-pressed")) element.setAttribute("aria-pressed", String(on));
    }
    for (let child = element.firstElementChild; child; child = child.nextElementSibling) {
      visit(/** @type {HTMLElement} */ (child), missing);
    }
  }

  function draw() {
    const focused = /** @type {HTMLElement | null} */ (root.activeElement);
    /** @type {Address[]} */
    const missing = [];
    visit(frame, missing);
    for (const list of all("[data-filter]")) {
      const query = (state[list.dataset.filter ?? ""] ?? "").trim().toLowerCase();
      for (const item of all("li", list)) item.hidden = !item.textContent?.toLowerCase().includes(query);
    }
    const light = all("[data-light]").find((element) => !element.closest("[hidden], .waiting"));
    const lit = new Set(light?.dataset.light?.split(" "));
    for (const part of all("[data-part]")) {
      const on = (part.dataset.part ?? "").split(" ").every((name) => lit.has(name));
      part.classList.toggle("lit", on);
      part.classList.toggle("unlit", !!light && !on);
    }
    if (focused && (!focused.isConnected || focused.closest("[hidden]"))) {
      const twin = all("button, input, select").find((other) =>
        other.textContent === focused.textContent && other.ariaLabel === focused.ariaLabel &&
        !other.closest("[hidden]"));
      (twin ?? frame).focus({ preventScroll: true });
    }
    store.ask(missing);
  }

  /** The scene that a change leads to: a numbered step, or the last one about the new selection. */
  function sceneFor(/** @type {State} */ change) {
    const current = change.mode ?? state.mode;
    for (const mode of [current, ...Object.keys(page.scenes)]) {
      const scenes = page.scenes[mode] ?? [];
      const about = change.selected ?? (change.mode ? state.selected : null);
      const step = change.step ? +change.step : scenes.map((s) => s.selected).lastIndexOf(about);
      if (scenes[step]) return { ...scenes[step], mode, step: String(step) };
    }
    return {};
  }

  function set(/** @type {State} */ wanted) {
    const change = { ...sceneFor(wanted), ...wanted };
    for (const [name, value] of Object.entries(change)) {
      if (state[name] === value) continue;
      for (const other of page.resets[name] ?? []) state[other] = page.state[other] ?? "";
    }
    Object.assign(state, change);
    state.last = +state.step + 1 >= page.scenes[state.mode]?.length ? "yes" : "";
    store.forgetInterrupted();
    draw();
    if ("selected" in change) all("[data-reveal]").forEach(reveal);
    onChange(state);
  }

  function move(/** @type {number} */ by) {
    const step = +state.step + by;
    if (page.scenes[state.mode]?.[step]) set({ step: String(step) });
    if (state.last) pause();
  }

  function pause() {
    clearInterval(timer);
    if (state.playing) set({ playing: "" });
  }

  function play() {
    set({ playing: "yes", ...(state.last && { step: "0" }) });
    timer = setInterval(() => move(1), page.pace * 1000);
  }

  frame.addEventListener("click", (event) => {
    const target = /** @type {Element} */ (event.target);
    const control = /** @type {HTMLElement | null} */ (
      target.closest("[data-set]:not([data-bind]), [data-go], [data-do]"));
    if (!control || control.ariaDisabled === "true") return;
    const { go, do: action, set: text, domain } = control.dataset;
    const wasPlaying = state.playing;
    pause();
    if (go === "play" && !wasPlaying) play();
    if (go === "next" || go === "back") move(go === "next" ? 1 : -1);
    if (go === "again") set({});
    if (action) store.send?.({ do: action, scope, state });
    if (!text) return;
    const box = control.getBoundingClientRect();
    const [left, right, bottom, top] = (domain ?? "0 1 0 1").split(" ").map(Number);
    const x = left + ((event.clientX - box.left) / box.width) * (right - left);
    const y = top + ((event.clientY - box.top) / box.height) * (bottom - top);
    set(changeOf(text, { ...state, x: x.toPrecision(4), y: y.toPrecision(4) }));
  });

  for (const kind of ["input", "change"]) {
    frame.addEventListener(kind, (event) => {
      const input = /** @type {HTMLInputElement} */ (event.target);
      const { bind, field, set: also } = input.dataset;
      // Text boxes wait for Enter; search boxes, sliders and menus act at once.
      if (!bind || (kind === "input") === (input.type === "text")) return;
      const value = field
        ? JSON.stringify({ ...JSON.parse(state[bind] || "{}"), [field]: input.value })
        : input.value;
      set({ ...changeOf(also ?? "", state), [bind]: value });
    });
  }

  frame.addEventListener("keydown", (event) => {
    const by = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    const target = /** @type {Element} */ (event.composedPath()[0]);
    // JupyterLab cancels the "change" that Enter would cause.
    if (event.key === "Enter" && target.matches("input")) {
      target.dispatchEvent(new Event("change", { bubbles: true }));
    }
    if (!by || !page.scenes[state.mode] || target.matches("input, select, .scroll")) return;
    event.preventDefault();
    event.stopPropagation();
    pause();
    move(by);
  });

  store.listeners.add(draw);
  set(state.step ? { step: state.step } : {});
  return {
    state,
    set,
    close() {
      pause();
      themeWatcher.disconnect();
      store.listeners.delete(draw);
    },
  };
}

export default {
  /** @param {{model: any, el: HTMLElement}} widget */
  async render({ model, el }) {
    const store = createStore((message) => model.send(message));
    const host = el.appendChild(document.createElement("div"));
    host.className = "live-pipeglass";
    // The copy that a saved notebook keeps is hidden for as long as this live one exists.
    // VS Code puts widgets on white in any theme, which only others in the same box have need of.
    el.appendChild(document.createElement("style")).textContent = `
      .${model.get("_saved_copy")} { display: none; }
      .cell-output-ipywidget-background:has(.live-pipeglass):not(:has(.widget-container)) {
        background: transparent !important;
      }`;

    const first = model.get("_packed");
    const page = await unpack(JSON.parse(first));
    let ready = false;
    store.put(model.get("_published"));
    const view = mount(host, page, store, [], ({ selected }) => {
      if (!ready || selected === undefined || selected === model.get("selected")) return;
      model.set("selected", selected);
      model.save_changes();
    });
    const select = () => {
      const selected = model.get("selected");
      if (selected && selected !== view.state.selected) view.set({ selected });
    };
    select();
    ready = true;
    model.on("change:selected", select);
    const refresh = async () => {
      const packed = model.get("_packed");
      const { fragments } = /** @type {Page} */ (await unpack(JSON.parse(packed)));
      if (packed !== model.get("_packed")) return; // A newer page came while this one was unpacked.
      // A list that is being read keeps its place.
      const panes = () => [...(host.shadowRoot?.querySelectorAll(".scroll") ?? [])];
      const places = panes().map((pane) => [pane.scrollLeft, pane.scrollTop]);
      store.replace([...fragments.map(([key, content]) => [[key], content]), ...model.get("_published")]);
      panes().forEach((pane, index) => places[index] && pane.scrollTo(places[index][0], places[index][1]));
    };
    if (first !== model.get("_packed")) refresh();
    model.on("change:_packed", refresh);
    model.on("change:_published", () => store.receive(model.get("_published")));
    model.on("msg:custom", (/** @type {any} */ message) =>
      store.receive(message.fragments, message.interrupted));
    return view.close;
  },
};
