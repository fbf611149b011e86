// An audit's passage: click a tag or a word, or drag across words, and say who it is.

function wordsBetween(passage, one, other) {
  const words = [...passage.querySelectorAll("span[data-start]")];
  const [first, last] = [words.indexOf(one), words.indexOf(other)].sort((a, b) => a - b);
  return words.slice(first, last + 1);
}

function menuFor(chosen, cast, choose) {
  const button = ([label, fix], colour) => {
    const made = element("button", {type: "button", onclick: () => choose(fix)}, label);
    if (colour) made.style.setProperty("--own", colour);
    return made;
  };
  const people = cast.map(({id, name, colour}) => button([name, {action: "assign", entity: id}], colour));
  const others = chosen[0].matches("mark") ? NOT_IN_CAST.map((choice) => button(choice)) : [];
  return element("div", {className: "menu"}, element("p", {}, "Who is this?"), ...people, ...others);
}

export default function (component) {
  const {root, send} = redraw(component, "mei-audit"), {data} = component;
  // The server has escaped the story's words in these.
  const passage = element("div", {className: "passage", innerHTML: data.passage});
  const context = (html) => element("div", {className: "context", innerHTML: html});
  const link = element("a", {href: data.address, target: "_blank"}, "Read further around it");
  root.append(context(data.before), passage, context(data.after), link);

  let anchor = null, chosen = [];
  const select = (parts) => {
    root.querySelector(".menu")?.remove();
    for (const part of chosen) part.classList.remove("chosen");
    chosen = parts;
    for (const part of chosen) part.classList.add("chosen");
  };
  const wordAt = (event) => event.target.closest("span[data-start]");
  root.onpointerdown = (event) => {
    if (event.target.closest(".menu")) return;
    anchor = passage.contains(event.target) ? wordAt(event) : null;
    const mark = passage.contains(event.target) && event.target.closest("mark");
    select(mark || anchor ? [mark || anchor] : []);
    root.dataset.from = event.clientX;
  };
  passage.onpointermove = (event) => {
    const isDrag = anchor && event.buttons && Math.abs(event.clientX - root.dataset.from) > 6;
    if (isDrag && wordAt(event)) select(wordsBetween(passage, anchor, wordAt(event)));
  };
  root.onpointerup = (event) => {
    anchor = null;
    if (!chosen.length || event.target.closest(".menu")) return;
    const place = {story: data.story, start: +chosen[0].dataset.start, end: +chosen.at(-1).dataset.end};
    const menu = menuFor(chosen, data.cast, (fix) => send({...place, ...fix}));
    root.append(menu);
    const box = chosen.at(-1).getBoundingClientRect(), frame = root.getBoundingClientRect();
    menu.style.top = `${box.bottom - frame.top + 6}px`;
    menu.style.left = `${Math.max(0, Math.min(box.left - frame.left, frame.width - menu.offsetWidth))}px`;
  };
}
