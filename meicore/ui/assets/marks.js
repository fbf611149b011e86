// The page's mentions as they are shown: the server's, with the edits that are still in the outbox laid over them, so
// that nothing waits for a round trip. An "untagged" one is no mention, but a place that is worth a look.

// A change that is younger than this came too late for the annotator to have acted on it.
const REACTION_MS = 300;

const isTagged = (mention) => mention.look !== "untagged";
const isSuggested = (mention) => mention.look === "suggested" || mention.look === "doubtful";

class Marks {
  constructor() {
    this.all = [];
    this.recent = new Map();
    this.overruled = new Set(); // What the outbox hides. When the server follows, that is no news to the annotator.
  }

  noteChanges(oldPage, newPage) {
    if (oldPage?.number !== newPage.number) return this.recent.clear();
    const tagged = (page) => new Map(page.mentions.filter(isTagged).map((mention) => [keyOf(mention), mention]));
    const [before, after, now] = [tagged(oldPage), tagged(newPage), performance.now()];
    for (const key of new Set([...before.keys(), ...after.keys()])) {
      const [was, is] = [before.get(key), after.get(key)];
      if (was?.look === "checked" || is?.look === "checked" || this.overruled.has(key)) this.recent.delete(key);
      else if (was?.entity !== is?.entity) this.recent.set(key, { was, at: now });
    }
  }

  compose(page, edits, doubts) {
    let mentions = page.mentions;
    for (const verdict of edits.flatMap((edit) => edit.verdicts ?? []).filter((v) => overlaps(v, page))) {
      const isKept = verdict.status !== "rejected";
      mentions = mentions.filter((m) => keyOf(m) !== keyOf(verdict) && !(isKept && crosses(m, verdict)));
      if (isKept) mentions.push({ ...verdict, look: "checked" });
    }
    this.overruled = new Set(page.mentions.filter((m) => !mentions.includes(m)).map(keyOf));
    for (const key of this.overruled) this.recent.delete(key);
    const places = doubts.filter((doubt) => contains(page, doubt));
    this.all = mentions.filter(isTagged);
    for (const place of [...mentions.filter((m) => !isTagged(m)), ...places]) {
      const isFree = !this.all.some((m) => keyOf(m) === keyOf(place) || crosses(m, place));
      if (isFree) this.all.push({ ...spanOf(place), entity: null, look: "untagged", changed: place.changed });
    }
    this.all.sort(readingOrder);
  }

  at(span) {
    return this.all.find((mention) => keyOf(mention) === keyOf(span));
  }

  // The marks as the annotator last had time to see them.
  seen() {
    const fresh = [...this.recent].filter(([, change]) => performance.now() - change.at < REACTION_MS);
    const seen = new Map(this.all.map((mention) => [keyOf(mention), mention]));
    for (const [key, { was }] of fresh.filter(([key]) => seen.get(key)?.look !== "checked")) {
      if (was) seen.set(key, was);
      else seen.delete(key);
    }
    return [...seen.values()];
  }
}

function paintMark(desk, mention, isSelected) {
  const mark = desk.passage.marks.get(keyOf(mention));
  const member = desk.member(mention.entity);
  const isDimmed = Boolean(desk.member(desk.focused)) && mention.entity !== desk.focused;
  const [title, colour] = [describeMention(desk, mention), desk.colourOf(member)];
  const painted = [title, colour, mention.look, member?.number, isSelected, isDimmed].join();
  if (mark.painted === painted) return;
  Object.assign(mark, { painted, title });
  Object.assign(mark.dataset, { look: mention.look, label: member?.number ?? 0, entity: member?.name ?? "" });
  mark.style.setProperty("--colour", colour);
  mark.classList.toggle("mei-selected", isSelected);
  mark.classList.toggle("mei-dimmed", isDimmed);
  mark.classList.toggle("mei-changed", Boolean(mention.changed));
}

function describeMention(desk, mention) {
  const change = mention.changed ? " · just re-tagged" : "";
  if (!isTagged(mention)) return `untagged${change}`;
  if (mention.look === "checked") return `${desk.nameOf(mention.entity)} · checked`;
  const sureness = mention.confidence == null ? "" : `, ${Math.round(100 * mention.confidence)}% sure`;
  return `${desk.nameOf(mention.entity)} · suggested${sureness}${change}`;
}
