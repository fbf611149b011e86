// What every part of the desk uses. Offsets count code points from the start of the story, as Python does.

const keyOf = (span) => `${span.start}:${span.end}`;
const spanOf = ({ start, end }) => ({ start, end });
const readingOrder = (a, b) => a.start - b.start || b.end - a.end;
const contains = (outer, inner) => outer.start <= inner.start && inner.end <= outer.end;
const overlaps = (a, b) => a.start < b.end && b.start < a.end;
const crosses = (a, b) => overlaps(a, b) && !contains(a, b) && !contains(b, a);
const hull = (...spans) => ({ start: Math.min(...spans.map((s) => s.start)), end: Math.max(...spans.map((s) => s.end)) });
const innermost = (spans) => spans.toSorted((a, b) => a.end - a.start - (b.end - b.start))[0];
const codePoints = (text) => [...text].length;
const oneLine = (text) => text.replace(/\s+/g, " ").trim();
const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

// Text only ever enters the page as text nodes, never as HTML.
function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children);
  return made;
}

// A click on it performs the command, with the value if there is one.
function commandButton(command, value, ...children) {
  const button = element("button", "", ...children);
  Object.assign(button, { type: "button" }).dataset.do = command;
  if (value !== undefined) button.dataset.value = JSON.stringify(value);
  return button;
}

// Redrawing a control between mouse-down and mouse-up would swallow the click.
function redraw(parent, state, children) {
  const drawn = JSON.stringify(state);
  parent.catchUp = () => {
    if (parent.drawn !== drawn) parent.replaceChildren(...children());
    parent.drawn = drawn;
  };
  // Replacing a button while the mouse holds it down would lose the click.
  if (parent.matches(":active")) addEventListener("mouseup", () => setTimeout(() => parent.catchUp()), { once: true });
  else parent.catchUp();
}

function write(node, text) {
  if (node.textContent !== text) node.textContent = text;
}
