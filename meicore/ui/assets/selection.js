// What the next decision is about. It is held as offsets, so it outlasts any change to the marks.

const wordingOf = (text) => oneLine(text).replaceAll("’", "'").toLowerCase();

class Selected {
  constructor(desk) {
    this.desk = desk;
    this.cursor = null; // Where the arrow keys go on from.
    this.anchor = null; // Where a range of several pages begins.
    this.set([]);
  }

  set(spans, isAsking = false) {
    this.spans = spans.map(spanOf);
    this.cursor = this.spans.at(-1) ?? this.cursor;
    this.isAsking = isAsking;
    this.voice = null; // A range and a role, if the question is who has it.
    this.speech = null; // The speech whose speaker goes with these mentions.
    this.alike = null; // The mention whose wording these share.
    this.isEverywhere = false;
    this.doubt = null; // The review queue's question, if that is what is selected.
  }

  // The last one to be picked.
  get lead() {
    return this.cursor && this.spans.find((span) => keyOf(span) === keyOf(this.cursor));
  }

  // Selected words that are not yet a mention.
  get words() {
    return this.spans.length === 1 && !this.desk.marks.at(this.spans[0]) ? this.spans[0] : null;
  }

  get isTooLong() {
    return this.spans.some((span) => span.end - span.start > this.desk.data.longestMention);
  }

  get canBeMention() {
    return this.spans.length > 0 && !this.isTooLong;
  }

  among(mentions) {
    const keys = new Set(this.spans.map(keyOf));
    return mentions.filter((mention) => keys.has(keyOf(mention)));
  }

  toggle(mention) {
    const chosen = this.among(this.desk.marks.all);
    this.set(chosen.includes(mention) ? chosen.filter((other) => other !== mention) : [...chosen, mention], true);
  }

  // The lead stays last, so that the menu stays where it is.
  widen(spans) {
    const { lead, isAsking } = this;
    const isLead = (span) => keyOf(span) === keyOf(lead);
    this.set([...spans.filter((span) => !isLead(span)), ...spans.filter(isLead)], isAsking);
  }

  // With an entity in focus, only its mentions.
  inside() {
    const { marks, focused } = this.desk;
    const isWanted = (mention) => isTagged(mention) && (!this.desk.member(focused) || mention.entity === focused);
    return this.words ? marks.all.filter((mention) => contains(this.words, mention) && isWanted(mention)) : [];
  }

  // First on this page, and the second time throughout the story. Other checked mentions are left out.
  takeWording() {
    if (this.alike) return void (this.isEverywhere = !this.isEverywhere);
    const { lead, desk } = this;
    const isAlike = (span) => wordingOf(desk.passage.textOf(span)) === wordingOf(desk.passage.textOf(lead));
    const untagged = this.words ? this.untaggedRuns(lead) : [];
    const others = [...desk.marks.all.filter(isSuggested), ...untagged].filter((span) => keyOf(span) !== keyOf(lead));
    this.widen([...others.filter((span) => isAlike(span) && !overlaps(span, lead)), lead]);
    this.alike = lead;
  }

  // Every run of as many words as the span has that touches no mark.
  untaggedRuns(span) {
    const { words } = this.desk.passage;
    const length = words.filter((word) => contains(span, word)).length;
    const runs = words.slice(length - 1).map((last, index) => hull(words[index], last));
    return runs.filter((run) => !this.desk.marks.all.some((mention) => overlaps(mention, run)));
  }

  voiceAt(role) {
    const { lead } = this;
    return lead && innermost(this.desk.data.page.voices.filter((voice) => voice.role === role && contains(voice, lead)));
  }

  firstPersons() {
    const { passage, marks, data } = this.desk;
    const speech = this.voiceAt("speaker");
    const isWanted = (word) => contains(speech, word) && data.page.firstPerson.includes(word.text);
    return speech ? passage.words.filter(isWanted).filter((word) => !marks.all.some((m) => crosses(m, word))) : [];
  }

  takeFirstPersons() {
    const speech = this.voiceAt("speaker");
    this.widen(this.firstPersons());
    this.speech = { ...spanOf(speech), role: "speaker" };
  }

  // The ranges that a narrator or speaker could be chosen for, the likeliest first.
  extents(role) {
    const { lead, anchor, desk } = this;
    const speech = role !== "narrator" && this.voiceAt("speaker");
    const extents = [
      ["From the start mark", anchor && hull(anchor, lead)],
      ["Selection", this.words],
      ["Speech", speech && spanOf(speech)],
      ["Paragraph", desk.passage.paragraphAt(lead)],
      [desk.data.chapters.length ? "Chapter" : "Story", chapterAround(desk.data, lead.start)],
    ];
    return extents.filter(([, span]) => span);
  }

  askVoice(role) {
    this.voice = { ...(this.voice ?? this.extents(role)[0][1]), role };
    this.isAsking = true;
  }

  // The lead with one edge moved by a word, or null if it cannot move.
  resized(edge, direction) {
    const { lead } = this;
    const edges = this.desk.passage.words.map((word) => word[edge]);
    const moved = direction > 0 ? edges.find((at) => at > lead[edge]) : edges.findLast((at) => at < lead[edge]);
    const span = { ...lead, [edge]: moved };
    return span.start < span.end ? span : null;
  }
}

function chapterAround({ chapters, pages }, offset) {
  return {
    start: chapters.findLast((chapter) => chapter.start <= offset)?.start ?? pages[0].start,
    end: chapters.find((chapter) => chapter.start > offset)?.start ?? pages.at(-1).end,
  };
}
