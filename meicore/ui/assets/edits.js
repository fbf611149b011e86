// Turn what the annotator does into edits for the outbox. Each edit is one step to undo.

const confirming = ({ start, end, entity }) => ({ start, end, entity });
const rejecting = (span) => ({ ...spanOf(span), status: "rejected" });

// `verdict` is what holds for the same wording on other pages, if those were selected too.
function decide(desk, verdicts, { verdict, voice } = {}) {
  const { selected } = desk;
  const everywhere = selected.isEverywhere && verdict ? { ...selected.alike, ...verdict } : null;
  if (verdicts.length || voice) desk.outbox.add({ kind: "decide", verdicts, voice, everywhere });
  selected.set(selected.spans);
}

// New words that share an edge with a mention of the same entity resize it.
function assign(desk, entity) {
  const { selected } = desk;
  if (selected.voice) return assignVoice(desk, entity);
  if (!selected.canBeMention) return;
  const { words, speech } = selected;
  const isResized = (m) => words && isTagged(m) && m.entity === entity && (m.start === words.start || m.end === words.end);
  const verdicts = [...desk.marks.all.filter(isResized).map(rejecting), ...selected.spans.map((s) => ({ ...s, entity }))];
  thenGoOn(desk, () => decide(desk, verdicts, { verdict: { entity }, voice: speech && { ...speech, entity } }));
}

function assignVoice(desk, entity) {
  const { selected } = desk;
  desk.say(`The ${selected.voice.role} there is now ${desk.nameOf(entity)}.`);
  decide(desk, [], { voice: { ...selected.voice, entity } });
  selected.anchor = null;
}

function accept(desk) {
  const { selected, marks } = desk;
  if (selected.voice || !selected.among(marks.all).length) return;
  const verdicts = selected.among(marks.seen()).map(confirming);
  const entity = selected.isEverywhere ? marks.at(selected.alike)?.entity : undefined;
  const verdict = entity === undefined ? null : { entity };
  if (!thenGoOn(desk, () => decide(desk, verdicts, { verdict }))) stepOnPage(desk, 1);
}

function acceptParagraph(desk) {
  const paragraph = desk.passage.paragraphAt(desk.selected.lead);
  const shown = desk.marks.seen().filter((mention) => isSuggested(mention) && contains(paragraph, mention));
  decide(desk, shown.map(confirming));
  desk.selected.cursor = { start: paragraph.end - 1, end: paragraph.end };
  if (!stepOnPage(desk, 1)) desk.selected.set([]);
}

function reject(desk) {
  const chosen = desk.selected.among(desk.marks.all);
  if (!chosen.length) return;
  const rejectAll = () => decide(desk, chosen.map(rejecting), { verdict: { status: "rejected" } });
  if (!thenGoOn(desk, rejectAll)) desk.selected.set([]);
}

function resize(desk, edge, direction) {
  const { selected, marks } = desk;
  const [span, mention, { isAsking }] = [selected.resized(edge, direction), marks.at(selected.lead), selected];
  if (!span) return;
  if (mention && isTagged(mention)) {
    if (marks.at(span) && isTagged(marks.at(span))) return desk.say("Those words are another mention already.");
    if (span.end - span.start > desk.data.longestMention) return desk.say("A mention cannot be any longer.");
    decide(desk, [rejecting(mention), { ...span, entity: mention.entity }]);
  }
  selected.set([span], isAsking);
}

function found(desk, name) {
  const { selected } = desk;
  const everywhere = selected.isEverywhere ? selected.alike : null;
  thenGoOn(desk, () => {
    desk.outbox.add({ kind: "found", name, spans: selected.spans, everywhere });
    selected.set(selected.spans);
  });
}

function review(desk) {
  const { page, cast } = desk.data;
  // The checked ones too: an undo that is still in the outbox may yet make suggestions of them.
  const verdicts = desk.marks.seen().filter(isTagged).map(confirming);
  desk.outbox.add({ kind: "review", passage: spanOf(page), verdicts, cast: cast.map((member) => member.id) });
}

// It says what it did, which may be out of sight.
function travel(desk, kind) {
  const step = desk.outbox.edits.length ? "one step" : desk.data[kind];
  desk.say(step ? `${kind === "undo" ? "Undid" : "Redid"} ${step}.` : `There is nothing to ${kind}.`);
  desk.outbox.add({ kind });
  desk.selected.set(desk.selected.spans);
}

// In the review queue, a decision leads to the next question. Returns whether it did.
function thenGoOn(desk, edit) {
  const queue = desk.queue();
  const index = queue.findIndex((doubt) => desk.selected.among([doubt]).length);
  edit();
  const open = new Set(desk.queue().map(keyOf));
  const next = index >= 0 && [...queue.slice(index + 1), ...queue].find((doubt) => open.has(keyOf(doubt)));
  if (next) visit(desk, next);
  return Boolean(next);
}
