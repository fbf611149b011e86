// Streamlit drops values that follow each other quickly. So edits wait here, numbered, until the server says that
// they are stored. One batch is in flight at a time, and a copy in sessionStorage outlasts a reload.

const RETRY_MS = 4000;
const IGNORED_TRIES = 3;
const PREFIX = "mei-outbox-";

// Closing the tab would lose the copy. This outlives the desk, whose edits wait for it while another page is open.
let isReloading = false;
addEventListener("beforeunload", (event) => {
  if (!isReloading && Object.keys(sessionStorage).some((key) => key.startsWith(PREFIX))) event.preventDefault();
});

class Outbox {
  constructor(name, send, changed) {
    Object.assign(this, { key: PREFIX + name, send, changed });
    this.edits = JSON.parse(sessionStorage.getItem(this.key) ?? "[]");
    this.client = crypto.randomUUID();
    this.number = 0;
    this.tokens = new Set();
    this.failure = null;
    this.ignored = 0;
  }

  add(edit) {
    this.edits.push({ ...edit, client: this.client, number: ++this.number });
    this.mirror();
    this.flush();
  }

  // Returns the reasons why any edits were refused for good.
  acknowledge(receipt) {
    if (!this.tokens.has(receipt?.token)) return [];
    this.pause();
    this.edits.splice(0, receipt.settled);
    this.failure = receipt.failure;
    this.mirror();
    if (this.failure) this.timer = setTimeout(() => this.transmit(), RETRY_MS);
    return receipt.refusals;
  }

  flush() {
    if (this.edits.length && !this.timer) this.transmit();
  }

  // Every batch since the last receipt begins with the same edit, so a late receipt for any of them will do.
  transmit() {
    const token = crypto.randomUUID();
    this.tokens.add(token);
    this.send({ token, edits: [...this.edits] });
    this.timer = setTimeout(() => {
      this.failure ??= "The app is not answering. If it has stopped, start it again.";
      this.transmit();
      this.changed();
      this.reloadIfIgnored();
    }, RETRY_MS);
  }

  // A restarted server may not know this page, and then drops all that it sends. The edits outlast the reload.
  async reloadIfIgnored() {
    const isUp = await fetch("/_stcore/health").then((response) => response.ok, () => false);
    this.ignored = isUp && this.timer ? this.ignored + 1 : 0;
    if (this.ignored < IGNORED_TRIES) return;
    isReloading = true;
    location.reload();
  }

  pause() {
    clearTimeout(this.timer);
    this.timer = null;
    this.ignored = 0;
    this.tokens.clear();
  }

  mirror() {
    if (this.edits.length) sessionStorage.setItem(this.key, JSON.stringify(this.edits));
    else sessionStorage.removeItem(this.key);
  }
}
