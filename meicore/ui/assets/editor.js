// The dialog for one entity: rename, recolour, aliases, merge, split and remove. Each is an edit like any other.

class Editor {
  constructor(desk) {
    this.desk = desk;
    this.dialog = desk.find(".mei-editor");
    this.forms = Object.fromEntries([...this.dialog.querySelectorAll("form")].map((form) => [form.dataset.kind, form]));
    this.dialog.addEventListener("submit", (event) => this.submit(event));
    this.dialog.addEventListener("close", () => this.dialog.open || desk.viewpoint.ask({ editing: null }));
  }

  open(id) {
    const { cast, colours } = this.desk.data;
    const { editEntity, merge, split } = this.forms;
    const others = cast.filter((other) => other.id !== id);
    this.member = this.desk.member(id);
    this.dialog.querySelector("h3").textContent = this.member.name;
    this.dialog.querySelectorAll("details").forEach((details) => (details.open = false));
    this.dialog.querySelector(".mei-swatches").replaceChildren(...colours.map((_, index) => this.swatch(index, others)));
    editEntity.elements.name.value = this.member.name;
    editEntity.elements.aliases.value = this.member.aliases.join("\n");
    merge.elements.into.replaceChildren(...others.map((other) => new Option(`${other.number} · ${other.name}`, other.id)));
    merge.closest("details").hidden = !others.length;
    split.reset();
    this.dialog.showModal();
    this.desk.viewpoint.ask({ editing: id });
  }

  swatch(index, others) {
    const owner = others.find((other) => other.colour === index);
    const input = Object.assign(element("input"), { type: "radio", name: "colour", value: index });
    Object.assign(input, { checked: index === this.member.colour, ariaLabel: `Colour ${index + 1}` });
    const label = element("label", "", input, element("span", "", owner?.number ?? ""));
    label.style.setProperty("--colour", this.desk.data.colours[index]);
    return Object.assign(label, { title: owner ? `${owner.name} has this colour` : "" });
  }

  draw() {
    if (!this.dialog.open) return;
    const { wordings } = this.desk.data;
    const counts = wordings?.entity === this.member.id ? wordings.counts : null;
    const row = ([text, count]) => {
      const box = Object.assign(element("input"), { type: "checkbox", name: "wordings", value: text });
      return element("label", "", box, element("span", "mei-name", text), element("span", "mei-count", count));
    };
    // Drawn once, or re-tagging would clear the boxes that have been ticked.
    redraw(this.dialog.querySelector(".mei-wordings"), [this.member.id, Boolean(counts)], () => (counts ?? []).map(row));
  }

  submit(event) {
    event.preventDefault();
    const { kind } = event.target.dataset;
    const form = new FormData(event.target);
    const details = {
      editEntity: () => ({ name: form.get("name"), aliases: form.get("aliases").split("\n"), colour: Number(form.get("colour")) }),
      merge: () => ({ into: form.get("into") }),
      split: () => ({ wordings: form.getAll("wordings"), name: form.get("name").trim() || form.get("wordings") || "" }),
      remove: () => ({}),
    };
    this.desk.outbox.add({ kind, entity: this.member.id, ...details[kind]() });
    this.dialog.close();
    this.desk.focusText();
    this.desk.draw();
  }
}
