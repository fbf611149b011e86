// Beside the text: the cast, the voices that have been chosen, and the review queue.

function labelled(button, label) {
  return Object.assign(button, { title: label, ariaLabel: label, className: "mei-aside" });
}

function drawLegend(desk) {
  const { cast, run } = desk.data;
  const isCounted = Boolean(run) || cast.some((member) => member.count);
  const row = (member) => {
    const role = member.narrator ? [element("small", "", "narrator")] : [];
    const count = element("span", "mei-count", isCounted ? member.count.toLocaleString("en") : "–");
    const button = memberButton(desk, member, "focus", member.id === desk.focused, ...role, count);
    return element("div", "mei-row", button, labelled(commandButton("edit", member.id, "⋯"), `Edit ${member.name}`));
  };
  const rows = () => (cast.length ? cast.map(row) : [element("p", "", "Nobody yet.")]);
  redraw(desk.find(".mei-legend"), [cast, desk.focused, isCounted], rows);
}

function drawVoices(desk) {
  const { page, cast } = desk.data;
  const voices = page.voices.filter((voice) => voice.checked);
  const row = (voice) => {
    const part = { ...spanOf(voice), role: voice.role };
    const name = element("span", "mei-name", desk.nameOf(voice.entity));
    const button = commandButton("showVoice", part, badge(desk, desk.member(voice.entity)), name, element("small", "", voice.role));
    Object.assign(button, { className: "mei-member", title: oneLine(desk.passage.textOf(voice)).slice(0, 120) });
    return element("div", "mei-row", button, labelled(commandButton("clearVoice", part, "×"), `Clear this ${voice.role}`));
  };
  desk.find(".mei-voices").hidden = !voices.length;
  redraw(desk.find(".mei-voices div"), [page.number, voices, cast.map((m) => [m.name, m.colour])], () => voices.map(row));
}

function drawQueue(desk) {
  const { find, data, selected } = desk;
  const isOpen = desk.viewpoint.view.queue;
  const queue = desk.queue();
  desk.root.classList.toggle("mei-queueing", isOpen);
  Object.assign(find("[data-do=toggleQueue]"), { hidden: !data.run, ariaExpanded: isOpen });
  find(".mei-guide").hidden = isOpen || !desk.marks.all.length;
  find(".mei-queue").hidden = !isOpen;
  const cards = () => (queue.length ? queue.map((doubt) => doubtCard(desk, doubt)) : [element("p", "", queueNote(data))]);
  redraw(find(".mei-queue"), [queue, queue.length || queueNote(data), data.cast.map((m) => [m.name, m.colour])], cards);
  find(".mei-queue").querySelectorAll("button").forEach((card, index) => {
    const isCurrent = selected.among(queue.slice(index, index + 1)).length > 0;
    if (isCurrent && card.ariaPressed !== "true") card.scrollIntoView({ block: "nearest" });
    pressed(card, isCurrent);
  });
}

function doubtCard(desk, doubt) {
  const member = desk.member(doubt.entity);
  const excerpt = element("span", "mei-context", doubt.before, element("b", "", doubt.words), doubt.after);
  const gain = element("span", "mei-count", `fixes ≈ ${doubt.gain.toFixed(1)}`);
  gain.title = "How many tags checking this is expected to put right, its own included";
  const guess = element("span", "mei-guess", badge(desk, member), element("span", "mei-name", member?.name ?? "Untagged"), gain);
  const card = commandButton("visit", spanOf(doubt), excerpt, guess);
  card.style.setProperty("--colour", desk.colourOf(member));
  return card;
}

function queueNote({ stage, queue }) {
  if (stage === "unavailable") return "The queue needs MEIRa’s reading of the story. Choose MEIRa, and then “Find mentions again”.";
  return queue && stage === "done" ? "Nothing is left in doubt." : "Working out what is most worth checking…";
}
