// The menu under a selection: who it is, and what else can be done with it.

const MENU_MARGIN = 10;
const MORE = ["wording", "inside", "firstPerson", "acceptParagraph", "newEntity", "speaker", "narrator", "link"];
const ROLES = ["narrator", "speaker", "addressee"];

const searchable = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();

function memberButton(desk, member, action, isPressed, ...extras) {
  const button = commandButton(action, member.id, badge(desk, member), element("span", "mei-name", member.name), ...extras);
  button.className = "mei-member";
  button.style.setProperty("--colour", desk.colourOf(member));
  button.title = member.name;
  return pressed(button, isPressed);
}

function badge(desk, member) {
  const made = element("i", "mei-badge", member?.number ?? "–");
  made.style.setProperty("--colour", desk.colourOf(member));
  return made;
}

function pressed(button, isPressed) {
  button.setAttribute("aria-pressed", Boolean(isPressed));
  return button;
}

// A member's number or very name comes first, then names with a word that begins so, then any that hold the letters.
function membersLike(cast, typed) {
  const wanted = searchable(typed);
  const rank = (member) => {
    const names = [member.name, ...member.aliases].map(searchable);
    const fits = [
      String(member.number) === wanted || names.includes(wanted),
      names.some((name) => ` ${name}`.includes(` ${wanted}`)),
      names.some((name) => name.includes(wanted)),
    ];
    return fits.indexOf(true);
  };
  return cast.filter((member) => rank(member) >= 0).sort((a, b) => rank(a) - rank(b));
}

function openTypeAhead(desk, text, isNaming = false) {
  const input = desk.find(".mei-typed");
  Object.assign(desk, { choice: 0, isNaming });
  desk.selected.isAsking = true;
  input.value = text;
  desk.draw();
  input.focus({ preventScroll: true });
  input.select();
}

function openNaming(desk) {
  desk.selected.voice = null;
  openTypeAhead(desk, oneLine(desk.passage.textOf(desk.selected.lead)), true);
}

function drawMenu(desk) {
  const { find, selected } = desk;
  const menu = find(".mei-menu");
  const isOpen = selected.isAsking && Boolean(selected.lead);
  if (!isOpen) {
    if (menu.contains(document.activeElement)) desk.focusText();
    Object.assign(desk, { choice: 0, isNaming: false });
    find(".mei-typed").value = "";
  }
  const wasOpenAt = !menu.hidden && menu.dataset.at;
  menu.hidden = !isOpen;
  if (!isOpen) return;
  write(find(".mei-question"), desk.isNaming ? "Name the new entity" : describeSelection(desk));
  drawChoices(desk);
  drawExtents(desk);
  drawOptions(desk);
  menu.dataset.at = `${selected.lead.start} ${desk.showsMore} ${Boolean(selected.voice)}`;
  placeMenu(menu, desk.passage, selected.lead);
  if (menu.dataset.at !== wasOpenAt) revealMenu(menu, desk.passage.scroll);
}

function drawChoices(desk) {
  const { find, selected, isNaming } = desk;
  const typed = oneLine(find(".mei-typed").value);
  const members = isNaming ? [] : membersLike(desk.data.cast, typed);
  const holder = selected.voice ? selected.voiceAt(selected.voice.role) : hasOne(desk) && desk.marks.at(selected.lead);
  const current = holder?.entity;
  const newcomer = typed && !selected.voice ? [typed] : [];
  redraw(find(".mei-choices"), [members.map((m) => [m.id, m.name, m.number, m.colour]), current, newcomer], () => [
    ...members.map((member) => memberButton(desk, member, "assign", member.id === current)),
    ...newcomer.map((name) => commandButton("found", name, element("span", "mei-name", `＋ New entity “${name}”`))),
  ]);
  const buttons = [...find(".mei-choices").children];
  desk.choice = Math.max(0, Math.min(desk.choice, buttons.length - 1));
  buttons.forEach((button, index) => button.classList.toggle("mei-active", index === desk.choice));
  find(".mei-who").hidden = selected.isTooLong && !selected.voice;
}

function drawExtents({ find, selected }) {
  const { voice } = selected;
  find(".mei-extents").hidden = !voice;
  if (!voice) return;
  const extents = selected.extents(voice.role);
  const chosen = extents.find(([, span]) => keyOf(span) === keyOf(voice));
  const role = (name) => pressed(commandButton("role", name, name), name === voice.role);
  const extent = (option) => pressed(commandButton("extent", option[1], option[0]), option === chosen);
  redraw(find(".mei-extents"), [voice, extents], () => [
    element("div", "", ...ROLES.map(role)),
    element("div", "", ...extents.map(extent), commandButton("anchor", undefined, "From here to…")),
  ]);
}

function drawOptions(desk) {
  const { find, selected } = desk;
  const chosen = selected.voice ? [] : selected.among(desk.marks.all);
  const offered = MORE.filter((name) => COMMANDS[name].when(desk));
  find(".mei-verdicts").hidden = find(".mei-who").hidden || desk.isNaming;
  find(".mei-verdicts [data-do=accept]").hidden = !chosen.some(isSuggested);
  find(".mei-verdicts [data-do=reject]").hidden = !chosen.length;
  Object.assign(find("[data-do=more]"), { hidden: Boolean(selected.voice), ariaExpanded: Boolean(desk.showsMore) });
  find(".mei-more").hidden = Boolean(selected.voice) || desk.isNaming || !(desk.showsMore || selected.isTooLong);
  find(".mei-edges").hidden = !hasOne(desk);
  redraw(find(".mei-options"), offered, () => offered.map(commandRow));
  const wording = find(".mei-options [data-do=wording] span");
  const scope = selected.isEverywhere ? "On this page only" : "In the whole story";
  if (wording) write(wording, selected.alike ? scope : COMMANDS.wording.label);
}

// Always below the words, because who it is depends on the lines above.
function placeMenu(menu, passage, span) {
  const { scroll } = passage;
  const frame = scroll.getBoundingClientRect();
  const line = [...passage.rangeOf(span).getClientRects()].at(-1) ?? frame;
  const left = Math.min(line.left - frame.left - 16, scroll.clientWidth - menu.offsetWidth - MENU_MARGIN);
  menu.style.top = `${line.bottom + MENU_MARGIN - frame.top + scroll.scrollTop}px`;
  menu.style.left = `${Math.max(MENU_MARGIN, left)}px`;
}

function revealMenu(menu, scroll) {
  const overflow = menu.getBoundingClientRect().bottom + MENU_MARGIN - scroll.getBoundingClientRect().bottom;
  if (overflow > 0) scroll.scrollBy({ top: overflow, behavior: "smooth" });
}
