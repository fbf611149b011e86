// The mouse and the keyboard.

const KEY_NAMES = { ArrowLeft: "←", ArrowRight: "→", ArrowUp: "↑", ArrowDown: "↓", Enter: "↵", Delete: "Del", " ": "Space" };
const BOOKMARK_MS = 800;

function listen(desk, signal) {
  const { root, find, passage } = desk;
  const on = (target, type, handle, capture = false) => target.addEventListener(type, handle, { signal, capture });
  on(root, "click", (event) => onClick(desk, event));
  on(document, "mousedown", (event) => onMouseDown(desk, event));
  on(document, "mouseup", (event) => onMouseUp(desk, event));
  // Captured, to come before Streamlit's own keys.
  on(window, "keydown", (event) => onKey(desk, event), true);
  // Another tab may have changed the desk meanwhile.
  on(window, "focus", () => desk.viewpoint.ask());
  on(find(".mei-pager"), "change", (event) => {
    desk.focusText();
    desk.perform("turnTo", Number(event.target.value));
  });
  on(find(".mei-typed"), "input", () => Object.assign(desk, { choice: 0 }).draw());
  on(find(".mei-find input"), "input", (event) => desk.viewpoint.ask({ find: event.target.value }));
  on(passage.scroll, "scroll", () => {
    desk.scrollTop = passage.scroll.scrollTop;
    clearTimeout(desk.scrolling);
    desk.scrolling = setTimeout(() => root.isConnected && keepPlace(desk), BOOKMARK_MS);
  });
}

function keepPlace({ viewpoint, passage }) {
  const at = passage.firstWordInView().start;
  if (!viewpoint.goal && at !== viewpoint.view.at) viewpoint.ask({ at });
}

function onClick(desk, event) {
  const button = event.target.closest("button[data-do]");
  const dialog = event.target.closest("dialog");
  if (dialog && (button || event.target.matches(".mei-close"))) dialog.close();
  if (!button) return;
  if (event.detail || dialog) desk.focusText();
  desk.perform(button.dataset.do, button.dataset.value && JSON.parse(button.dataset.value));
}

function onMouseDown(desk, event) {
  desk.isPointing = event.button === 0 && desk.passage.scroll.contains(event.target) && !event.target.closest(".mei-menu");
  if (desk.selected.spans.length && !desk.root.contains(event.target)) desk.perform("deselect");
  if (event.shiftKey && event.target.closest("mark")) event.preventDefault();
}

function onMouseUp(desk, event) {
  if (!desk.isPointing) return;
  const words = desk.passage.selectedWords();
  const clicked = desk.marks.all.find((mention) => keyOf(mention) === event.target.closest?.("mark")?.dataset.span);
  Object.assign(desk, { isPointing: false, refusal: null, message: null, awaitsQueue: false });
  if (clicked && !words && event.shiftKey) desk.selected.toggle(clicked);
  else desk.selected.set([words ?? clicked].filter(Boolean), true);
  if (words) getSelection().removeAllRanges();
  desk.draw();
}

function onKey(desk, event) {
  if (location.pathname !== desk.path) return;
  if (event.isComposing || document.querySelector("[data-testid=stDialog], dialog[open]")) return;
  const handle = event.target.matches(".mei-typed") ? onTypedKey : event.target.closest(".mei-find") ? onFindKey : onTextKey;
  if (!handle(desk, event)) return;
  event.preventDefault();
  event.stopPropagation();
}

// Each of these returns whether it took the key.

function onTextKey(desk, event) {
  const isControl = event.target.closest("input, textarea, select, [role=listbox], [role=combobox]");
  const pressesButton = ["Enter", " "].includes(event.key) && event.target.closest("button, a, summary");
  const action = !isControl && !pressesButton && actionFor(desk, event);
  if (!action) return false;
  desk.focusText();
  desk.perform(...action);
  return true;
}

function actionFor(desk, event) {
  const plain = KEY_NAMES[event.key] ?? (event.key.length === 1 ? event.key.toUpperCase() : event.key);
  const key = event.shiftKey && event.key.startsWith("Arrow") ? `⇧${plain}` : plain;
  // Some keyboards make brackets with Alt or AltGr.
  const isModified = event.metaKey || (!"[]".includes(key) && event.altKey) || (event.ctrlKey && !event.altKey);
  if (key === "Z" && event.shiftKey) return ["redo"];
  if (isModified && key === "C" && desk.selected.lead && getSelection().isCollapsed) return ["copy"];
  if (isModified && (event.altKey || !["Z", "Y", "F"].includes(key))) return null;
  if (/^[1-9]$/.test(key)) return ["assignNumber", Number(key)];
  if (key === "Space" && !desk.selected.lead && !desk.viewpoint.goal) return null;
  const name = Object.keys(COMMANDS).find((candidate) => COMMANDS[candidate].keys.includes(key));
  return name && [name];
}

function onTypedKey(desk, { key }) {
  const choices = desk.find(".mei-choices").children;
  if (key === "Enter") choices[desk.choice]?.click();
  else if (key === "Escape") desk.selected.set(desk.selected.spans);
  else if (key === "ArrowDown" || key === "ArrowUp") desk.choice += key === "ArrowDown" ? 1 : -1;
  else return false;
  desk.draw();
  if (key.startsWith("Arrow")) choices[desk.choice]?.scrollIntoView({ block: "nearest" });
  return true;
}

function onFindKey(desk, event) {
  if (event.key === "Enter" && event.target.matches("input")) desk.perform("match", event.shiftKey ? -1 : 1);
  else if (event.key === "Escape") desk.perform("closeFind");
  else return false;
  return true;
}
