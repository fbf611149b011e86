// One page of the story as DOM.

const CLITIC = "['’](?:s|ll|d|m|ve|re)(?![\\p{L}\\p{N}])";
const LETTERS = "[\\p{L}\\p{N}\\p{M}]+";
// A closing 's is matched so that it can be left out of any mention.
const WORD = new RegExp(
  `(?<=[\\p{L}.])(${CLITIC})|${LETTERS}(?:(?!${CLITIC})['’]${LETTERS})*|\\p{Extended_Pictographic}`,
  "giu",
);

function wordsOf({ text, start }) {
  const words = [];
  let [units, offset] = [0, start];
  for (const match of text.matchAll(WORD)) {
    offset += codePoints(text.slice(units, match.index));
    units = match.index;
    if (!match[1]) words.push({ start: offset, end: offset + codePoints(match[0]), text: match[0] });
  }
  return words;
}

class Passage {
  constructor(root, scroll) {
    Object.assign(this, { root, scroll });
    this.marks = new Map();
  }

  open(page) {
    this.page = page;
    this.shape = null;
    this.characters = [...page.text];
    this.words = wordsOf(page);
    this.breaks = page.breaks.map(([from, to, kind]) => ({ start: page.start + from, end: page.start + to, kind }));
  }

  // The DOM is rebuilt only when the spans change.
  show(spans) {
    const shape = spans.map(keyOf).join();
    if (shape !== this.shape) this.build(spans);
    this.shape = shape;
  }

  textOf(span) {
    return this.characters.slice(Math.max(0, span.start - this.page.start), span.end - this.page.start).join("");
  }

  paragraphAt(span) {
    const gaps = this.breaks.filter((gap) => gap.kind === "paragraph");
    return {
      start: gaps.findLast((gap) => gap.end <= span.start)?.end ?? this.page.start,
      end: gaps.find((gap) => gap.start >= span.end)?.start ?? this.page.end,
    };
  }

  build(spans) {
    const open = [{ ...spanOf(this.page), node: document.createDocumentFragment() }];
    let position = this.page.start;
    const writeTo = (end) => {
      if (end <= position) return;
      const node = new Text(this.textOf({ start: position, end }));
      this.runs.push({ start: position, end, node });
      open.at(-1).node.append(node);
      position = end;
    };
    const close = () => {
      writeTo(open.at(-1).end);
      return open.pop().node;
    };
    this.runs = [];
    this.marks.clear();
    for (const span of [...spans, ...this.breaks].sort(readingOrder)) {
      while (open.length > 1 && open.at(-1).end <= span.start) close();
      writeTo(span.start);
      const node = span.kind ? element("span", `mei-${span.kind}`) : this.mark(span, open);
      open.at(-1).node.append(node);
      open.push({ end: Math.min(span.end, open.at(-1).end), node });
    }
    while (open.length > 1) close();
    this.root.replaceChildren(close());
  }

  // A mark grows with the depth of those inside it, so that each has an edge and a label of its own to see and click.
  mark(span, open) {
    const node = element("mark");
    node.dataset.span = keyOf(span);
    this.marks.set(keyOf(span), node);
    open.slice(1).forEach((outer, index) => {
      const depth = open.length - 1 - index;
      outer.height = Math.max(outer.height ?? 0, Math.min(3, depth));
      outer.node.style.setProperty("--height", outer.height);
      if (outer.end === span.end) outer.node.style.setProperty("--stacked", depth);
    });
    return node;
  }

  // Of the part that is on this page.
  rangeOf({ start, end }) {
    const first = this.runs.find((run) => run.end > start) ?? this.runs.at(-1);
    const last = this.runs.find((run) => run.end >= end && run.start >= first.start) ?? this.runs.at(-1);
    const units = (run, offset) => this.textOf({ start: run.start, end: Math.max(run.start, Math.min(offset, run.end)) }).length;
    const range = new Range();
    range.setStart(first.node, units(first, start));
    range.setEnd(last.node, units(last, end));
    return range;
  }

  // Highlights may cross marks, and leave the DOM alone.
  highlight(name, spans) {
    const here = spans.filter((span) => overlaps(span, this.page));
    CSS.highlights.set(`mei-${name}`, new Highlight(...here.map((span) => this.rangeOf(span))));
  }

  // Scrolls only if the span is near or past an edge.
  reveal(span, { centred = false } = {}) {
    const [box, frame] = [this.rangeOf(span).getBoundingClientRect(), this.scroll.getBoundingClientRect()];
    const isOutside = box.top < frame.top + frame.height / 8 || box.bottom > frame.bottom - frame.height / 8;
    if (isOutside || centred) this.scroll.scrollTop += box.top - frame.top - frame.height * 0.4;
  }

  scrollToLine(offset) {
    const box = this.rangeOf({ start: offset, end: offset + 1 }).getBoundingClientRect();
    this.scroll.scrollTop += box.top - this.scroll.getBoundingClientRect().top - box.height / 2;
    if (offset <= (this.words[0]?.start ?? offset)) this.scroll.scrollTop = 0;
  }

  firstWordInView() {
    const { top } = this.scroll.getBoundingClientRect();
    let [low, high] = [0, this.words.length - 1];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (this.rangeOf(this.words[middle]).getBoundingClientRect().top < top) low = middle + 1;
      else high = middle;
    }
    return this.words[low] ?? spanOf(this.page);
  }

  // The whole words that the browser's selection touches, or null.
  selectedWords() {
    const selection = getSelection();
    if (selection.isCollapsed || !selection.getRangeAt(0).intersectsNode(this.root)) return null;
    const range = selection.getRangeAt(0);
    const touched = {
      start: this.offsetOf(range.startContainer, range.startOffset),
      end: this.offsetOf(range.endContainer, range.endOffset),
    };
    const words = this.words.filter((word) => overlaps(word, touched));
    return words.length ? hull(words[0], words.at(-1)) : null;
  }

  offsetOf(node, units) {
    const before = new Range();
    before.setStart(this.root, 0);
    before.setEnd(node, units);
    return this.page.start + codePoints(before.toString());
  }
}
