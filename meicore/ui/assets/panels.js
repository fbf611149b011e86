// The parts around the text. Each function draws one from the desk's state, and keeps none of its own.

const MENU_MARGIN = 10;

// Redrawing a control between mouse-down and mouse-up would swallow the click.
function redraw(parent, state, children) {
  const drawn = JSON.stringify(state);
  if (parent.drawn !== drawn) parent.replaceChildren(...children());
  parent.drawn = drawn;
}

function memberButton(member, action, isPressed, ...extras) {
  const name = element("span", "mei-name", member.name);
  const button = element("button", "", element("i", "mei-badge", member.number), name, ...extras);
  Object.assign(button.dataset, { do: action, entity: member.id });
  button.style.setProperty("--colour", colourOf(member));
  button.setAttribute("aria-pressed", isPressed);
  button.title = member.name;
  return button;
}

function drawLegend(legend, { cast, run }, focused) {
  const isCounted = Boolean(run) || cast.some((member) => member.count);
  const row = (member) => {
    const role = member.narrator ? [element("small", "", "narrator")] : [];
    const count = element("span", "mei-count", isCounted ? member.count.toLocaleString("en") : "–");
    return memberButton(member, "focus", member.id === focused, ...role, count);
  };
  redraw(legend, [cast, focused, isCounted], () => (cast.length ? cast.map(row) : [element("p", "", "Nobody yet.")]));
}

function drawBar(find, data, isBusy) {
  const { number } = data.page;
  const pages = data.reviewed.length;
  const option = (done, index) => new Option(`Page ${index + 1} of ${pages}${done ? " ✓" : ""}`, index);
  redraw(find("select"), data.reviewed, () => data.reviewed.map(option));
  find("select").value = number;
  find(".mei-pager").hidden = pages === 1;
  find("[data-do=previousPage]").disabled = number === 0;
  find("[data-do=nextPage]").disabled = number === pages - 1;
  for (const [action, verb] of [["undo", "Undo"], ["redo", "Redo"]]) {
    const title = data[action] ? `${verb} ${data[action]}` : `Nothing to ${action}`;
    Object.assign(find(`[data-do=${action}]`), { disabled: !data[action] && !isBusy, title });
  }
  const review = find(".mei-review");
  const isReviewed = data.reviewed[number];
  review.textContent = isReviewed ? "✓ Reviewed" : `Mark ${pages === 1 ? "story" : "page"} as reviewed`;
  review.disabled = isReviewed || !data.cast.length;
  review.classList.toggle("mei-done", isReviewed);
}

function drawSaving(find, outbox, notice) {
  const count = outbox.edits.length;
  const state = !count ? "saved" : outbox.failure ? "unsaved" : "saving";
  find(".mei-saved").dataset.state = state;
  find(".mei-saved").textContent = { saved: "Saved", saving: "Saving…", unsaved: "Not saved" }[state];
  const waiting = `${count === 1 ? "1 edit is" : `${count} edits are`} not saved. Keep this tab open: it keeps trying.`;
  const problem = state === "unsaved" ? `${waiting} ${outbox.failure}` : notice;
  Object.assign(find(".mei-problem"), { hidden: !problem, textContent: problem ?? "" });
}

function drawMenu(find, question, cast, mentions) {
  const current = mentions.length === 1 ? mentions[0].entity : undefined;
  const choices = () => cast.map((member) => memberButton(member, "assign", member.id === current));
  find(".mei-question").textContent = question;
  redraw(find(".mei-choices"), [cast.map((member) => [member.number, member.name]), current], choices);
  find("[data-do=accept]").hidden = mentions.every((mention) => mention.look === "checked");
  find("[data-do=reject]").hidden = !mentions.length;
}

// Always below the mark, because who it is depends on the lines above.
function placeMenu(menu, scroll, mark) {
  const frame = scroll.getBoundingClientRect();
  const line = [...mark.getClientRects()].at(-1);
  const left = Math.min(line.left - frame.left - 16, scroll.clientWidth - menu.offsetWidth - MENU_MARGIN);
  menu.style.top = `${line.bottom + MENU_MARGIN - frame.top + scroll.scrollTop}px`;
  menu.style.left = `${Math.max(MENU_MARGIN, left)}px`;
}

function revealMenu(menu, scroll) {
  const overflow = menu.getBoundingClientRect().bottom + MENU_MARGIN - scroll.getBoundingClientRect().bottom;
  if (!menu.hidden && overflow > 0) scroll.scrollBy({ top: overflow, behavior: "smooth" });
}
