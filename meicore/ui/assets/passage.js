// One page of the story as DOM. Offsets count code points from the start of the story, as Python does.

const CLITIC = "['’](?:s|ll|d|m|ve|re)(?![\\p{L}\\p{N}])";
const LETTERS = "[\\p{L}\\p{N}\\p{M}]+";
// A closing 's is matched so that it can be left out of any mention.
const WORD = new RegExp(
  `(?<=[\\p{L}.])(${CLITIC})|${LETTERS}(?:(?!${CLITIC})['’]${LETTERS})*|\\p{Extended_Pictographic}`,
  "giu",
);

// The first five follow Okabe and Ito's set for colour-blind readers. Past that, a mark's number must do the work.
const COLOURS = [
  "#e69f00", "#3d9be0", "#009e73", "#cc79a7", "#d55e00", "#7a68d6",
  "#b5b021", "#33c2d1", "#b03a63", "#8c6d4f", "#2f66b3", "#6fa83c",
];
const GREY = "#8a8a8a";

const colourOf = (member) => (member ? COLOURS[(member.number - 1) % COLOURS.length] : GREY);
const keyOf = (span) => `${span.start}:${span.end}`;
const readingOrder = (a, b) => a.start - b.start || b.end - a.end;
const contains = (outer, inner) => outer.start <= inner.start && inner.end <= outer.end;
const crosses = (a, b) => a.start < b.end && b.start < a.end && !contains(a, b) && !contains(b, a);
const codePoints = (text) => [...text].length;

// Text only ever enters the page as text nodes, never as HTML.
function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children);
  return made;
}

class Passage {
  constructor(root) {
    this.root = root;
    this.marks = new Map();
  }

  // The DOM is rebuilt only when the spans change, which would lose a selection that is being made.
  show(page, spans) {
    const shape = `${page.number}|${spans.map(keyOf)}`;
    if (shape === this.shape) return;
    this.shape = shape;
    this.page = page;
    this.characters = [...page.text];
    this.build(spans);
  }

  textOf(span) {
    return this.characters.slice(span.start - this.page.start, span.end - this.page.start).join("");
  }

  build(spans) {
    const { start } = this.page;
    const whole = { start, end: start + this.characters.length };
    const breaks = this.page.breaks.map(([from, to, kind]) => ({ start: start + from, end: start + to, kind }));
    const open = [{ ...whole, node: document.createDocumentFragment() }];
    let position = start;
    const writeTo = (end) => {
      if (end > position) open.at(-1).node.append(this.textOf({ start: position, end }));
      position = Math.max(position, end);
    };
    const close = () => {
      writeTo(open.at(-1).end);
      return open.pop().node;
    };
    this.marks.clear();
    for (const span of [...spans, ...breaks].sort(readingOrder)) {
      while (open.length > 1 && open.at(-1).end <= span.start) close();
      writeTo(span.start);
      const node = span.kind ? element("span", `mei-${span.kind}`) : this.mark(span, open);
      open.at(-1).node.append(node);
      open.push({ end: Math.min(span.end, open.at(-1).end), node });
    }
    while (open.length > 1) close();
    this.root.replaceChildren(close());
  }

  // A mark grows with the depth of those inside it, so that each has an edge of its own to see and click.
  mark(span, open) {
    const node = element("mark");
    node.dataset.span = keyOf(span);
    this.marks.set(keyOf(span), node);
    open.slice(1).forEach((outer, index) => {
      outer.height = Math.max(outer.height ?? 0, Math.min(3, open.length - 1 - index));
      outer.node.style.setProperty("--height", outer.height);
    });
    return node;
  }

  // The whole words that the browser's selection touches, or null.
  selectedWords() {
    const selection = getSelection();
    if (selection.isCollapsed || !selection.getRangeAt(0).intersectsNode(this.root)) return null;
    const range = selection.getRangeAt(0);
    const from = this.unitsBefore(range.startContainer, range.startOffset);
    const to = this.unitsBefore(range.endContainer, range.endOffset);
    const words = [...this.page.text.matchAll(WORD)].filter(
      (word) => !word[1] && word.index < to && from < word.index + word[0].length,
    );
    if (!words.length) return null;
    const offset = (units) => this.page.start + codePoints(this.page.text.slice(0, units));
    return { start: offset(words[0].index), end: offset(words.at(-1).index + words.at(-1)[0].length) };
  }

  // In UTF-16 units, as the browser counts.
  unitsBefore(node, offset) {
    const before = document.createRange();
    before.setStart(this.root, 0);
    before.setEnd(node, offset);
    return before.toString().length;
  }
}
