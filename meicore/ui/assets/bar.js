// The strips above and below the text. Each function draws from the desk's state, and keeps none of its own.

const LINKING_STAGES = ["page", "chapter", "story"];

function drawPager({ find, data }) {
  const { pages, chapters, page } = data;
  const numberAt = (offset) => Math.max(0, pages.findLastIndex((other) => other.start <= offset));
  const pageOption = ({ reviewed }, n) => new Option(`Page ${n + 1} of ${pages.length}${reviewed ? " ✓" : ""}`, n);
  const chapterOptions = () => [
    ...(chapters.length && numberAt(chapters[0].start) ? [new Option("Opening", 0)] : []),
    ...chapters.map((chapter) => new Option(chapter.title, numberAt(chapter.start))),
  ];
  redraw(find(".mei-pages"), pages.map((other) => other.reviewed), () => pages.map(pageOption));
  redraw(find(".mei-chapters"), chapters.length, chapterOptions);
  choose(find(".mei-pages"), page.number);
  choose(find(".mei-chapters"), numberAt(chapterAround(data, page.start).start));
  find(".mei-pager").hidden = pages.length === 1;
  find(".mei-chapters").hidden = !chapters.length;
  find(".mei-pager [data-do=previousPage]").disabled = page.number === 0;
  find(".mei-pager [data-do=nextPage]").disabled = page.number === pages.length - 1;
}

// Setting a list's value disturbs it while it is open.
function choose(select, value) {
  if (select.value !== String(value)) select.value = value;
}

function drawBar({ find, data, outbox }) {
  for (const [action, verb] of [["undo", "Undo"], ["redo", "Redo"]]) {
    const title = data[action] ? `${verb} ${data[action]}` : `Nothing to ${action}`;
    Object.assign(find(`.mei-bar [data-do=${action}]`), { disabled: !data[action] && !outbox.edits.length, title });
  }
  const button = find(".mei-review");
  const { reviewed } = data.pages[data.page.number];
  write(button, reviewed ? "✓ Reviewed" : `Mark ${data.pages.length === 1 ? "story" : "page"} as reviewed`);
  button.disabled = reviewed || !data.cast.length;
  button.classList.toggle("mei-done", reviewed);
}

function drawSaving({ find, outbox, waiting, refusal, data }) {
  const count = outbox.edits.length;
  const state = count && outbox.failure ? "unsaved" : count || waiting.length ? "saving" : "saved";
  find(".mei-saved").dataset.state = state;
  write(find(".mei-saved"), { saved: "Saved", saving: "Saving…", unsaved: "Not saved" }[state]);
  const unsaved = `${count === 1 ? "1 edit is" : `${count} edits are`} not saved. Keep this tab open: it keeps trying.`;
  const stalled = data.problem && `Re-tagging has stopped. ${data.problem}`;
  const problem = state === "unsaved" ? `${unsaved} ${outbox.failure}` : (refusal ?? stalled);
  find(".mei-problem").hidden = !problem;
  write(find(".mei-problem"), problem ?? "");
}

function drawFind({ find, data, selected, passage }) {
  const { query, total, before, here } = data.found;
  const index = here.findIndex((match) => selected.among([match]).length);
  const place = index < 0 ? `${total.toLocaleString("en")} found` : `${before + index + 1} of ${total}`;
  write(find(".mei-find output"), query ? place : "");
  passage.highlight("match", here);
}

function drawFoot(desk) {
  const { find, data } = desk;
  const changed = data.pages.reduce((sum, page) => sum + page.changed, 0);
  const changedHere = data.pages[data.page.number].changed;
  const here = changedHere < changed ? `, ${changedHere} here` : "";
  write(find(".mei-status"), desk.message ?? statusOf(desk));
  write(find(".mei-retagged"), `↻ ${changed.toLocaleString("en")} re-tagged${here}`);
  find(".mei-retagged").hidden = !changed;
  write(find(".mei-linking"), !data.isLinked && LINKING_STAGES.includes(data.stage) ? "Re-tagging…" : "");
  find(".mei-steps").hidden = !data.pages.some((page) => page.mentions);
}

function statusOf(desk) {
  const { data, selected, viewpoint } = desk;
  if (viewpoint.goal) return "Turning the page…";
  if (selected.spans.length) return describeSelection(desk) + describeVoice(desk);
  if (selected.anchor) return "Select where the range ends, on any page. Then press T for its narrator or S for its speaker.";
  if (!data.cast.length) return "Begin on the left: choose the cast, then find its mentions.";
  if (!data.run && !desk.marks.all.length) return "Next, choose “Find mentions” on the left.";
  if (data.isPartial && !desk.marks.all.length) return "No mentions here yet. The story is tagged from its beginning onwards.";
  if (data.run && !data.isPartial && !data.isLinked && data.stage === "unavailable") return "Choose “Find mentions again” to re-tag with your edits.";
  return "Click a mention to correct it, or select words to add one.";
}

function describeSelection(desk) {
  const { spans, voice, isEverywhere, lead, isTooLong } = desk.selected;
  const words = `“${oneLine(desk.passage.textOf(lead))}”`;
  if (voice) return { narrator: "Who narrates this?", speaker: "Who says this?", addressee: "Who is spoken to?" }[voice.role];
  if (isEverywhere) return `Who is every unchecked ${words} in the story?`;
  if (spans.length > 1) return describeSeveral(desk);
  if (isTooLong) return `A passage of ${counted(oneLine(words).split(" ").length, "word")}`;
  const mention = desk.marks.at(lead);
  return mention ? `${words} is ${describeMention(desk, mention)}` : `Who is ${words}?`;
}

function describeSeveral(desk) {
  const { spans } = desk.selected;
  const checked = desk.selected.among(desk.marks.all).filter((mention) => mention.look === "checked");
  const isSettled = checked.length === spans.length && new Set(checked.map((mention) => mention.entity)).size === 1;
  return isSettled ? `These ${spans.length} are ${desk.nameOf(checked[0].entity)} · checked` : `Who are these ${spans.length} mentions?`;
}

function describeVoice(desk) {
  const speech = !desk.selected.voice && desk.selected.voiceAt("speaker");
  return speech ? ` · ${speech.checked ? "said" : "probably said"} by ${desk.nameOf(speech.entity)}` : "";
}
