// Concordance lines: click one for its passage, or fix it from its menu.

const INDENT = "\n\u2003\u2003";
const SIGNS = {checked: "✓", doubtful: "?", suggested: ""};

function context(pieces, lineBreak = " ") {
  const [before, cue, after] = pieces.map((piece) => piece.replaceAll("\n", lineBreak));
  return [before, element("b", {}, cue), after];
}

function keyword(line) {
  const mark = element("mark", {}, line.mention);
  mark.style.setProperty("--own", line.colour);
  return mark;
}

function sureness(line) {
  if (line.look === "checked") return "Checked";
  return line.confidence === null ? "Not checked" : `The model is ${Math.round(100 * line.confidence)}% sure`;
}

function fixMenu(line, cast, send) {
  const fixes = [null];
  const option = ([label, fix]) => element("option", {value: fixes.push(fix) - 1}, label);
  const group = (label, choices) => element("optgroup", {label}, ...choices.map(option));
  const own = cast.find(({name}) => name === line.character);
  const others = cast.filter((character) => character !== own);
  const menu = element("select", {ariaLabel: `Fix “${line.mention}”`}, element("option", {value: 0}, "Fix"));
  menu.append(
    option([`✓ Right: it is ${own.name}`, {action: "assign", entity: own.id}]),
    group("No, it is", [...others.map(({id, name}) => [name, {action: "assign", entity: id}]), ...NOT_IN_CAST]),
  );
  if (line.speaker !== null) {
    const speakers = [...cast, {id: null, name: "someone else"}];
    menu.append(group("The speaker", speakers.map(({id, name}) => [`Spoken by ${name}`, {action: "speaker", entity: id}])));
  }
  menu.onchange = () => send({story: line.story, start: line.start, end: line.end, ...fixes[menu.value]});
  menu.onkeydown = (event) => {
    event.stopPropagation();
    // On a closed menu these keys would choose, and so save, whatever comes first.
    if (!["Tab", "Enter", " ", "Escape"].includes(event.key) && !menu.matches(":open")) event.preventDefault();
  };
  return menu;
}

function row(line, cast, send) {
  const passage = element("p", {className: "passage", hidden: true}, "…");
  passage.append(...context(line.left, INDENT), keyword(line), ...context(line.right, INDENT), "…");
  const words = element(
    "div",
    {className: "words", tabIndex: 0, role: "button", title: "Click to read the passage"},
    element("span", {className: "left", ariaHidden: "true"}, element("span", {}, ...context(line.left))),
    element("span", {className: "right"}, keyword(line), ...context(line.right)),
  );
  words.onclick = () => (passage.hidden = !passage.hidden);
  words.onkeydown = (event) => event.key === "Enter" && words.click();
  const link = {className: "place", href: line.address, target: "_blank", title: `${line.place}: open in Annotate`};
  return element(
    "div",
    {className: `line ${line.look}`},
    element("a", link, line.place),
    words,
    element("span", {className: "speaker", title: line.speaker ?? ""}, line.speaker ?? ""),
    element("span", {className: "sign", title: sureness(line)}, SIGNS[line.look]),
    fixMenu(line, cast, send),
    passage,
  );
}

export default function (component) {
  const {root, send} = redraw(component, "mei-lines"), {lines, casts} = component.data;
  const headings = ["Passage", "Click a line to read more", "Speaker"].map((text) => element("span", {}, text));
  root.append(element("div", {className: "heading"}, ...headings));
  root.append(...lines.map((line) => row(line, casts[line.story], send)));
}
