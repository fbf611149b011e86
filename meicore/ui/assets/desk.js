// The desk: what is selected, and what clicks and keys do to it. The server's page is shown with the edits that are
// still in the outbox laid over it, so that nothing waits for a round trip.

const KEYS = {
  arrowleft: "previous", arrowright: "next", n: "nextDoubtful", enter: "accept", 0: "someoneElse",
  delete: "reject", backspace: "reject", z: "undo", y: "redo", escape: "deselect",
};
const BOTTOM_GAP = 14;

class Desk {
  constructor(root, data) {
    this.root = root;
    this.find = (selector) => root.querySelector(selector);
    this.passage = new Passage(this.find(".mei-text"));
    this.outbox = new Outbox(data.desk, (batch) => this.setState("outbox", batch), () => this.draw());
    this.selected = []; // Spans: mentions, or one stretch of words that is not yet a mention.
    this.cursor = null; // Where the arrow keys go on from.
    this.isAsking = false;
  }

  update(data, setState) {
    const isNewPage = this.data && this.data.page.number !== data.page.number;
    Object.assign(this, { data, setState });
    if (!this.listening) this.listen();
    this.notice = this.outbox.acknowledge(data.receipt)[0] ?? this.notice;
    this.outbox.flush();
    if (isNewPage) {
      Object.assign(this, { selected: [], cursor: null, isAsking: false });
      this.find(".mei-scroll").scrollTop = 0;
    }
    this.draw();
    this.fit();
  }

  listen() {
    this.listening = new AbortController();
    const on = (target, type, handle) => target.addEventListener(type, handle, { signal: this.listening.signal });
    on(this.root, "click", (event) => this.onButton(event));
    on(document, "mousedown", (event) => this.onMouseDown(event));
    on(document, "mouseup", (event) => this.onMouseUp(event));
    on(document, "keydown", (event) => this.onKey(event));
    on(this.find("select"), "change", (event) => this.turnTo(Number(event.target.value)));
    // What lies above the desk changes height with no word to the component.
    this.observer = new ResizeObserver(() => requestAnimationFrame(() => this.fit()));
    this.observer.observe(this.root.closest("[data-testid=stVerticalBlock]"));
    this.observer.observe(document.body);
  }

  close() {
    this.listening?.abort();
    this.listening = null;
    this.observer.disconnect();
    this.outbox.pause();
  }

  fit() {
    const top = this.root.getBoundingClientRect().top + (this.root.closest("[data-testid=stMain]")?.scrollTop ?? 0);
    this.root.style.height = `${innerHeight - top - BOTTOM_GAP}px`;
  }

  // Drawing

  draw() {
    const { data, find } = this;
    this.mentions = this.withUnsaved(data.page.mentions);
    const chosen = this.chosen();
    const drawn = this.selected.length === 1 && !chosen.length ? this.selected[0] : null;
    const shown = drawn ? [...this.mentions.filter((m) => !crosses(m, drawn)), { ...drawn, look: "new" }] : this.mentions;
    this.passage.show(data.page, shown);
    shown.forEach((mention) => this.paint(mention));
    drawBar(find, data, this.outbox.edits.length > 0);
    drawSaving(find, this.outbox, this.notice);
    drawLegend(find(".mei-legend"), data, this.focused);
    find(".mei-guide").hidden = !this.mentions.length;
    find(".mei-foot").textContent = this.selected.length ? this.describeSelection() : this.hint();
    const anchor = this.isAsking && this.selected.length && this.passage.marks.get(keyOf(this.selected.at(-1)));
    find(".mei-menu").hidden = !anchor;
    if (anchor) {
      drawMenu(find, this.describeSelection(), data.cast, chosen);
      placeMenu(find(".mei-menu"), find(".mei-scroll"), anchor);
    }
  }

  withUnsaved(stored) {
    const page = { start: this.data.page.start, end: this.data.page.start + codePoints(this.data.page.text) };
    let mentions = stored;
    for (const verdict of this.outbox.edits.flatMap((edit) => edit.verdicts ?? [])) {
      const isKept = verdict.status !== "rejected";
      mentions = mentions.filter((m) => keyOf(m) !== keyOf(verdict) && !(isKept && crosses(m, verdict)));
      if (isKept && contains(page, verdict)) mentions.push({ ...verdict, look: "checked" });
    }
    return mentions.toSorted(readingOrder);
  }

  paint(mention) {
    const mark = this.passage.marks.get(keyOf(mention));
    const member = this.member(mention.entity);
    Object.assign(mark.dataset, { look: mention.look, label: member?.number ?? 0, entity: member?.name ?? "" });
    mark.title = mention.look === "new" ? "" : this.describe(mention);
    mark.style.setProperty("--colour", colourOf(member));
    mark.classList.toggle("mei-selected", this.selected.some((span) => keyOf(span) === keyOf(mention)));
    mark.classList.toggle("mei-dimmed", Boolean(this.member(this.focused)) && mention.entity !== this.focused);
  }

  describe(mention) {
    const name = this.member(mention.entity)?.name ?? "someone else";
    if (mention.look === "checked") return `${name} · checked`;
    return `${name} · suggested${mention.confidence == null ? "" : `, ${Math.round(100 * mention.confidence)}% sure`}`;
  }

  describeSelection() {
    if (this.selected.length > 1) return `Who are these ${this.selected.length} mentions?`;
    const words = `“${this.passage.textOf(this.selected[0]).replace(/\s+/g, " ")}”`;
    const [mention] = this.chosen();
    return mention ? `${words} is ${this.describe(mention)}` : `Who is ${words}?`;
  }

  hint() {
    if (!this.data.cast.length) return "Begin on the left: choose the cast, then find its mentions.";
    if (!this.data.run && !this.mentions.length) return "Next, choose “Find mentions” on the left.";
    return "Click a mention to correct it, Shift-click for several, or select words to add one.";
  }

  member(id) {
    return this.data.cast.find((member) => member.id === id);
  }

  chosen() {
    const keys = new Set(this.selected.map(keyOf));
    return this.mentions.filter((mention) => keys.has(keyOf(mention)));
  }

  // Input

  onButton(event) {
    const button = event.target.closest("button[data-do]");
    if (!button) return;
    this.perform(button.dataset.do, button.dataset.entity);
    if (event.detail) this.find(".mei-scroll").focus({ preventScroll: true });
  }

  onMouseDown(event) {
    this.isPointing = event.button === 0 && event.target.closest(".mei-scroll") && !event.target.closest(".mei-menu");
    if (this.selected.length && !this.root.contains(event.target)) this.perform("deselect");
    if (event.shiftKey && event.target.closest("mark")) event.preventDefault();
  }

  onMouseUp(event) {
    if (!this.isPointing) return;
    this.isPointing = false;
    const words = this.passage.selectedWords();
    const clicked = this.mentions.find((m) => keyOf(m) === event.target.closest?.("mark")?.dataset.span);
    this.notice = null;
    if (words) this.selectWords(words);
    else if (clicked && event.shiftKey) this.select(this.toggled(clicked), true);
    else this.select(clicked ? [clicked] : [], true);
    this.draw();
    revealMenu(this.find(".mei-menu"), this.find(".mei-scroll"));
  }

  toggled(mention) {
    const chosen = this.chosen();
    return chosen.includes(mention) ? chosen.filter((other) => other !== mention) : [...chosen, mention];
  }

  // A long selection is left to the browser, so that it can be copied.
  selectWords(words) {
    const isMention = this.data.cast.length && words.end - words.start <= this.data.longestMention;
    this.select(isMention ? [words] : [], true);
    if (isMention) getSelection().removeAllRanges();
  }

  onKey(event) {
    const key = event.key.toLowerCase();
    const isControl = event.target.closest("input, textarea, select, [role=listbox], [role=combobox]");
    const pressesButton = key === "enter" && event.target.closest("button, a");
    if (isControl || pressesButton || event.altKey || document.querySelector("[data-testid=stDialog]")) return;
    if (event.ctrlKey || event.metaKey) {
      if (key === "c" && this.selected.length) navigator.clipboard.writeText(this.passage.textOf(this.selected[0]));
      if (key !== "z" && key !== "y") return;
    }
    const member = this.data.cast.find((candidate) => String(candidate.number) === key);
    const action = member ? "assign" : key === "z" && event.shiftKey ? "redo" : KEYS[key];
    if (!action) return;
    event.preventDefault();
    this.find(".mei-scroll").focus({ preventScroll: true });
    this.perform(action, member?.id);
  }

  perform(action, entity) {
    const { page, run } = this.data;
    const actions = {
      assign: () => this.assign(entity),
      someoneElse: () => this.assign(null),
      accept: () => this.accept(),
      reject: () => this.reject(),
      previous: () => this.step(-1),
      next: () => this.step(1),
      nextDoubtful: () => this.step(1, (mention) => mention.look === "doubtful"),
      deselect: () => this.select([]),
      focus: () => (this.focused = this.focused === entity ? null : entity),
      undo: () => this.travel("undo"),
      redo: () => this.travel("redo"),
      review: () => this.outbox.add({ kind: "review", page: page.number, run }),
      previousPage: () => this.turnTo(page.number - 1),
      nextPage: () => this.turnTo(page.number + 1),
    };
    this.notice = null;
    actions[action]();
    this.draw();
  }

  // Actions

  select(spans, isAsking = false) {
    this.selected = spans.map(({ start, end }) => ({ start, end }));
    this.cursor = this.selected.at(-1) ?? this.cursor;
    this.isAsking = isAsking;
  }

  // With an entity in focus, only its mentions are visited.
  step(direction, isWanted = () => true) {
    const isAhead = (mention) => !this.cursor || direction * readingOrder(mention, this.cursor) > 0;
    const isInFocus = (mention) => !this.member(this.focused) || mention.entity === this.focused;
    const ahead = this.mentions.filter((mention) => isAhead(mention) && isInFocus(mention) && isWanted(mention));
    const mention = ahead.at(direction > 0 ? 0 : -1);
    this.isAsking = false;
    if (!mention) return;
    this.select([mention]);
    this.passage.marks.get(keyOf(mention))?.scrollIntoView({ block: "nearest" });
  }

  // New words that share an edge with a mention of the same entity resize it.
  assign(entity) {
    const drawn = this.chosen().length ? null : this.selected[0];
    const isResized = (m) => drawn && m.entity === entity && (m.start === drawn.start || m.end === drawn.end);
    const verdicts = this.selected.map((span) => ({ ...span, entity }));
    this.decide(verdicts, this.mentions.filter(isResized));
  }

  accept() {
    const chosen = this.chosen();
    if (!chosen.length) return;
    this.decide(chosen.map(({ start, end, entity }) => ({ start, end, entity })), []);
    this.step(1);
  }

  reject() {
    this.decide([], this.chosen());
    this.select([]);
  }

  decide(kept, rejected) {
    const verdicts = [...rejected.map(({ start, end }) => ({ start, end, status: "rejected" })), ...kept];
    if (verdicts.length) this.outbox.add({ kind: "decide", verdicts });
    this.isAsking = false;
  }

  travel(kind) {
    this.outbox.add({ kind });
    this.select(this.chosen());
  }

  turnTo(number) {
    this.setState("page", { number, token: crypto.randomUUID() });
    this.find(".mei-scroll").focus({ preventScroll: true });
  }
}

export default function ({ parentElement, data, setStateValue }) {
  const root = parentElement.querySelector(".mei-desk");
  root.desk ??= new Desk(root, data);
  root.desk.update(data, setStateValue);
  return () => root.desk.close();
}
