// Everything that a key or a button can do. Keys, the menu and the help are all made from this table.

const hasSelection = ({ selected }) => Boolean(selected.lead);
const hasOne = ({ selected }) => selected.spans.length === 1;
const hasCast = (desk) => hasSelection(desk) && desk.data.cast.length > 0;
const canBeMention = ({ selected }) => selected.canBeMention;

const command = (keys, label, run, when = () => true) => ({ keys, label, run, when });
const resizing = (key, label, edge, direction) => command([key], label, (d) => resize(d, edge, direction), hasOne);

const HELP = {
  Move: {
    next: command(["→"], "Next mention", (d) => step(d, 1)),
    previous: command(["←"], "Previous mention", (d) => step(d, -1)),
    nextDoubtful: command(["N"], "Next doubtful one", (d) => step(d, 1, "doubtful")),
    nextChanged: command(["C"], "Next re-tagged one", (d) => step(d, 1, "changed")),
    nextInQueue: command(["Q"], "Next in the review queue", nextInQueue),
    previousPage: command(["["], "Previous page", (d) => turnTo(d, d.data.page.number - 1)),
    nextPage: command(["]"], "Next page", (d) => turnTo(d, d.data.page.number + 1)),
    find: command(["F", "/"], "Find text", openFind),
    link: command(["L"], "Copy a link to here", copyLink),
  },
  Decide: {
    typeAhead: command(["Space"], "Type a name", (d) => openTypeAhead(d, ""), (d) => canBeMention(d) || d.selected.voice),
    accept: command(["↵"], "Accept, and go on", accept, hasSelection),
    acceptParagraph: command(["A"], "Accept the paragraph", acceptParagraph, hasSelection),
    someoneElse: command(["0"], "Someone else", (d) => assign(d, null), hasSelection),
    reject: command(["Del", "Backspace"], "Not a mention", reject, hasSelection),
    newEntity: command(["E"], "Make a new entity", openNaming, canBeMention),
    undo: command(["Z"], "Undo", (d) => travel(d, "undo")),
    redo: command(["Y"], "Redo", (d) => travel(d, "redo")),
  },
  "Select, then give a digit": {
    wording: command(["W"], "All with this wording", (d) => d.selected.takeWording(), canBeMention),
    inside: command(["M"], "All in the selection", (d) => d.selected.widen(d.selected.inside()), (d) => d.selected.inside().length),
    firstPerson: command(["I"], "All “I” in this speech", (d) => d.selected.takeFirstPersons(), (d) => d.selected.firstPersons().length),
    speaker: command(["S"], "Speaker", (d) => d.selected.askVoice("speaker"), hasCast),
    narrator: command(["T"], "Narrator", (d) => d.selected.askVoice("narrator"), hasCast),
    anchor: command(["B"], "Begin a long range here", dropAnchor, hasSelection),
  },
  Resize: {
    growEnd: resizing("⇧→", "Add a word at the end", "end", 1),
    shrinkEnd: resizing("⇧←", "Drop the last word", "end", -1),
    growStart: resizing("⇧↑", "Add a word at the start", "start", -1),
    shrinkStart: resizing("⇧↓", "Drop the first word", "start", 1),
  },
};

const COMMANDS = {
  ...Object.assign({}, ...Object.values(HELP)),
  help: command(["?"], "Help", (d) => d.find(".mei-help").showModal()),
  deselect: command(["Escape"], "Deselect", deselect),
  assign: command([], "", assign, hasSelection),
  assignNumber: command([], "", assignNumber, hasSelection),
  found: command([], "", found, canBeMention),
  review: command([], "", review),
  copy: command([], "", (d) => navigator.clipboard.writeText(d.passage.textOf(d.selected.lead)), hasSelection),
  focus: command([], "", (d, entity) => (d.focused = d.focused === entity ? null : entity)),
  edit: command([], "", (d, entity) => d.editor.open(entity)),
  more: command([], "", (d) => (d.showsMore = !d.showsMore)),
  extent: command([], "", (d, span) => Object.assign(d.selected.voice, span), (d) => d.selected.voice),
  role: command([], "", (d, role) => d.selected.askVoice(role), hasCast),
  showVoice: command([], "", (d, voice) => showVoice(d, voice)),
  clearVoice: command([], "", (d, voice) => d.outbox.add({ kind: "clearVoice", voice })),
  visit: command([], "", visit),
  turnTo: command([], "", turnTo),
  toggleQueue: command([], "", toggleQueue),
  match: command([], "", stepToMatch),
  closeFind: command([], "", closeFind),
};

function assignNumber(desk, number) {
  const member = desk.data.cast.find((candidate) => candidate.number === number);
  if (member) assign(desk, member.id);
  else desk.say(`Nobody in the cast has the number ${number}.`);
}

function deselect({ selected }) {
  if (!selected.spans.length) selected.anchor = null;
  selected.set([]);
}

function dropAnchor(desk) {
  desk.selected.anchor = desk.selected.lead;
  desk.selected.set([]);
}

function showVoice(desk, voice) {
  const { page } = desk.data;
  visit(desk, { start: Math.max(voice.start, page.start), end: voice.end });
  desk.selected.voice = voice;
}

function commandRow(name) {
  const { label, keys } = COMMANDS[name];
  return commandButton(name, undefined, element("span", "", label), element("kbd", "", keys[0]));
}

function drawHelp(groups) {
  const group = ([title, commands]) => element("div", "", element("h4", "", title), ...Object.keys(commands).map(commandRow));
  groups.replaceChildren(...Object.entries(HELP).map(group));
}
