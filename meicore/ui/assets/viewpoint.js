// What this tab asks the server to show. The server cannot speak first, so while re-linking is under way we ask again.

const POLL_MS = { page: 100, chapter: 300, story: 800, queue: 400 };

class Viewpoint {
  constructor(at, send) {
    this.view = { at, find: "", queue: false, editing: null };
    this.send = send;
    this.goal = null; // A place on another page, and what to do on arriving there.
  }

  ask(changes = {}) {
    Object.assign(this.view, changes);
    this.token = crypto.randomUUID();
    this.send({ ...this.view, token: this.token });
    this.askAfter(RETRY_MS);
  }

  travel(offset, arrive) {
    this.goal = { offset, arrive };
    this.ask({ at: offset });
  }

  // Returns what to do, if this is the page that was asked for.
  answered(data) {
    if (this.token && data.token !== this.token) return this.timer ? null : void this.askAfter(RETRY_MS);
    this.askAfter(data.problem ? RETRY_MS : POLL_MS[data.stage]);
    const arrive = this.goal?.arrive;
    this.goal = null;
    return arrive;
  }

  askAfter(delay) {
    clearTimeout(this.timer);
    this.timer = delay && setTimeout(() => this.ask(), delay);
  }
}
