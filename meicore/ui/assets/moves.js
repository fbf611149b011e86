// Getting about: by mention, page, match, link and the review queue.

const STOPS = {
  mentions: isTagged,
  doubtful: (mention) => mention.look === "doubtful",
  changed: (mention) => mention.changed,
};

// `arrive` runs once the page that holds the offset is on show.
function goTo(desk, offset, arrive) {
  const { page } = desk.data;
  if (page.start <= offset && offset < page.end) return arrive();
  desk.selected.set([]);
  desk.viewpoint.travel(offset, arrive);
}

function turnTo(desk, number) {
  const page = desk.data.pages[number];
  if (page) goTo(desk, page.start, () => desk.passage.scrollToLine(page.start));
}

function visit(desk, span) {
  goTo(desk, span.start, () => {
    desk.selected.set([{ start: span.start, end: Math.min(span.end, desk.data.page.end) }]);
    desk.passage.reveal(span, { centred: true });
  });
}

// With an entity in focus, only its mentions are visited. Returns whether there was one to go to.
function stepOnPage(desk, direction, stop = "mentions") {
  const { selected, passage } = desk;
  const from = selected.cursor ?? { start: passage.firstWordInView().start, end: Infinity };
  const isInFocus = (mention) => !desk.member(desk.focused) || mention.entity === desk.focused;
  const ahead = desk.marks.all.filter((m) => direction * readingOrder(m, from) > 0 && isInFocus(m) && STOPS[stop](m));
  const mention = ahead.at(direction > 0 ? 0 : -1);
  selected.isAsking = false;
  if (mention) {
    selected.set([mention]);
    passage.reveal(mention);
  }
  return Boolean(mention);
}

// Arrow keys stop at the ends of the story. A search for doubtful or changed mentions goes round, once.
function step(desk, direction, stop = "mentions", tried = new Set()) {
  if (stepOnPage(desk, direction, stop)) return;
  const { pages, page } = desk.data;
  const [before, after] = [pages.slice(0, page.number), pages.slice(page.number + 1)];
  const round = stop === "mentions" ? [] : [...before, pages[page.number]];
  const next = (direction > 0 ? [...after, ...round] : before.reverse()).find((p) => p[stop] && !tried.has(p.start));
  if (!next) return desk.say(stop === "mentions" ? "There are no more mentions that way." : `No mention is ${stop}.`);
  goTo(desk, next.start, () => {
    desk.selected.cursor = direction > 0 ? { start: -1, end: 0 } : { start: next.end, end: next.end };
    step(desk, direction, stop, tried.add(next.start));
  });
}

function openFind(desk) {
  desk.find(".mei-find").hidden = false;
  desk.find(".mei-find input").focus();
  desk.find(".mei-find input").select();
}

function closeFind(desk) {
  desk.find(".mei-find").hidden = true;
  desk.find(".mei-find input").value = "";
  desk.viewpoint.ask({ find: "" });
  desk.focusText();
}

function stepToMatch(desk, direction) {
  const { found } = desk.data;
  if (found.query !== desk.viewpoint.view.find) {
    return desk.viewpoint.travel(desk.viewpoint.view.at, () => stepToMatch(desk, direction));
  }
  const from = desk.selected.lead?.start ?? desk.passage.firstWordInView().start - direction;
  const ahead = found.here.filter((match) => direction * (match.start - from) > 0);
  const match = ahead.at(direction > 0 ? 0 : -1) ?? (direction > 0 ? found.next : found.previous);
  if (match) visit(desk, match);
}

function copyLink(desk) {
  const { spans } = desk.selected;
  const { start, end } = spans.length ? hull(...spans) : desk.passage.firstWordInView();
  const link = new URL(location);
  link.searchParams.set("at", `${start}-${end}`);
  desk.say(`Link copied: ${link}`);
  navigator.clipboard.writeText(link.href).catch(() => prompt("Copy this link", link.href));
}

function toggleQueue(desk) {
  const isOpening = !desk.viewpoint.view.queue;
  desk.viewpoint.ask({ queue: isOpening });
  desk.awaitsQueue = isOpening;
}

function nextInQueue(desk) {
  if (!desk.viewpoint.view.queue) return toggleQueue(desk);
  const queue = desk.queue();
  const next = queue[(queue.findIndex((doubt) => desk.selected.among([doubt]).length) + 1) % queue.length];
  if (next) visit(desk, next);
}
