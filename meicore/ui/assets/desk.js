// The desk: its state, and the one loop that runs it. Data or a command changes the state, and then all is drawn.

const BOTTOM_GAP = 14;
const GRACE_MS = 2000;
const NEED_NO_PAGE = "find closeFind help focus edit more toggleQueue".split(" ");
const CAN_WAIT = (
  "next previous nextDoubtful nextChanged nextInQueue nextPage previousPage turnTo match visit deselect " +
  "assignNumber someoneElse undo redo"
).split(" ");

class Desk {
  constructor(root, data) {
    this.root = root;
    this.scrollTop = 0;
    this.find = (selector) => root.querySelector(selector);
    this.passage = new Passage(this.find(".mei-text"), this.find(".mei-scroll"));
    this.outbox = new Outbox(data.desk, (batch) => this.send("outbox", batch), () => this.draw());
    this.viewpoint = new Viewpoint(data.opening.start, (view) => this.send("view", view));
    this.marks = new Marks();
    this.selected = new Selected(this);
    this.editor = new Editor(this);
    this.waiting = []; // Commands that were given while the page was turning.
    drawHelp(this.find(".mei-commands"));
  }

  update(data, setState) {
    const old = this.data;
    if (old) [this.selected.doubt] = this.selected.among(this.queue());
    Object.assign(this, { data, setState });
    const isNewLink = data.opening.id && data.opening.id !== old?.opening.id;
    // A desk that comes back from another page of the app would otherwise ask for the place where it was left.
    if (isNewLink) this.viewpoint.view.at = data.opening.start;
    if (!this.isMounted) this.mount(Boolean(old));
    this.refusal = this.outbox.acknowledge(data.receipt)[0] ?? this.refusal;
    this.outbox.flush();
    this.marks.noteChanges(old?.page, data.page);
    if (old?.page.number !== data.page.number) this.openPage();
    const arrive = this.viewpoint.answered(data);
    this.fit();
    this.draw();
    if (!old || isNewLink) this.showOpening(data.opening);
    if (isNewLink) this.forgetLink();
    if (arrive || (this.awaitsQueue && this.queue().length)) this.resume(arrive);
  }

  // From another page of the app, this would run the desk's fragment, and could take a click there along with it.
  send(name, value) {
    if (location.pathname === this.path) this.setState(name, value);
  }

  mount(isReturning) {
    this.stop();
    this.isMounted = true;
    this.path = location.pathname;
    this.listening = new AbortController();
    listen(this, this.listening.signal);
    // What lies above the desk changes height with no word to the component.
    this.observer = new ResizeObserver(() => requestAnimationFrame(() => this.fit()));
    this.observer.observe(this.root.closest("[data-testid=stMainBlockContainer]"));
    this.observer.observe(document.body);
    if (!isReturning) return;
    this.fit();
    this.passage.scroll.scrollTop = this.scrollTop;
    this.root.querySelector("dialog[open]")?.close();
    this.viewpoint.ask();
  }

  // Keys still count for a little while, in case the desk is about to come back.
  close() {
    this.isMounted = false;
    this.leaving = setTimeout(() => this.stop(), GRACE_MS);
  }

  stop() {
    clearTimeout(this.leaving);
    this.listening?.abort();
    this.observer?.disconnect();
    this.outbox.pause();
    this.viewpoint.askAfter(null);
  }

  fit() {
    const top = this.root.getBoundingClientRect().top + (this.root.closest("[data-testid=stMain]")?.scrollTop ?? 0);
    this.root.style.height = `${innerHeight - top - BOTTOM_GAP}px`;
  }

  openPage() {
    this.passage.open(this.data.page);
    this.passage.scroll.scrollTop = 0;
    this.selected.set([]);
    this.selected.cursor = null;
    this.isPointing = false;
  }

  // A link names some words, and a bookmark only a place.
  showOpening(span) {
    if (span.start < span.end) this.perform("visit", span);
    else this.passage.scrollToLine(span.start);
  }

  // So that a reload opens where the annotator has got to since. Streamlit learns of the address from the event.
  forgetLink() {
    const address = new URL(location);
    if (location.pathname !== this.path || !address.searchParams.has("at")) return;
    address.searchParams.delete("at");
    history.replaceState({}, "", address);
    dispatchEvent(new PopStateEvent("popstate"));
  }

  resume(arrive) {
    if (arrive) arrive();
    else this.perform("nextInQueue");
    this.draw();
    const { message } = this;
    this.message = null;
    for (const waiting of this.waiting.splice(0)) this.perform(...waiting);
    if (message && !this.viewpoint.goal) this.say(message);
    this.draw();
  }

  perform(name, value) {
    if (this.viewpoint.goal && !NEED_NO_PAGE.includes(name)) this.postpone(name, value);
    else {
      Object.assign(this, { refusal: null, message: null, awaitsQueue: false });
      if (COMMANDS[name].when(this)) COMMANDS[name].run(this, value);
      else this.say(this.selected.lead ? "That does not apply to this selection." : "Select a mention or some words first.");
    }
    this.draw();
  }

  // Nobody can accept what they have not seen. Keys that follow such a one may not mean what they say, so go too.
  postpone(name, value) {
    if (!CAN_WAIT.includes(name)) this.say("The page was still turning, so that key did nothing.");
    if (!this.message) this.waiting.push([name, value]);
  }

  draw() {
    // The text is left alone while the button is down, or a selection that is being made would be lost.
    if (!this.isPointing) this.drawText();
    for (const part of [drawPager, drawBar, drawSaving, drawFind, drawFoot, drawLegend, drawVoices, drawQueue, drawMenu]) part(this);
    this.editor.draw();
  }

  drawText() {
    const { marks, passage, selected } = this;
    marks.compose(this.data.page, this.outbox.edits, this.queue());
    passage.show(marks.all);
    const chosen = new Set(selected.among(marks.all));
    for (const mention of marks.all) paintMark(this, mention, chosen.has(mention));
    passage.highlight("words", selected.voice ? [] : selected.spans.filter((span) => !passage.marks.has(keyOf(span))));
    passage.highlight("range", [selected.voice ?? selected.speech, selected.anchor].filter(Boolean));
  }

  // Less what is decided in the outbox. The question in hand stays, even if a new ranking has dropped it.
  queue() {
    const [ranked, { doubt }] = [this.viewpoint.view.queue && this.data.queue, this.selected];
    if (!ranked) return [];
    const isDropped = doubt && !ranked.some((other) => keyOf(other) === keyOf(doubt));
    const kept = isDropped ? [{ ...doubt, entity: this.marks.at(doubt)?.entity ?? null }] : [];
    const decided = new Set(this.outbox.edits.flatMap((edit) => edit.verdicts ?? edit.spans ?? []).map(keyOf));
    return [...kept, ...ranked].filter((other) => !decided.has(keyOf(other)));
  }

  member(id) {
    return this.data.cast.find((member) => member.id === id);
  }

  nameOf(id) {
    return this.member(id)?.name ?? "someone else";
  }

  colourOf(member) {
    return member ? this.data.colours[member.colour] : this.data.outsider;
  }

  say(message) {
    this.message = message;
  }

  focusText() {
    this.passage.scroll.focus({ preventScroll: true });
  }
}

export default function ({ parentElement, data, setStateValue }) {
  const root = parentElement.querySelector(".mei-desk");
  // Streamlit may unmount the desk for a moment between two runs. It then comes back as it was.
  if (window.meiDesk?.data.desk !== data.desk) {
    window.meiDesk?.outbox.acknowledge(data.receipt);
    window.meiDesk?.stop();
    window.meiDesk = new Desk(root, data);
  }
  const desk = window.meiDesk;
  if (desk.root !== root) root.replaceWith(desk.root);
  desk.update(data, setStateValue);
  return () => desk.close();
}
