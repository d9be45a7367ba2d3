// Drives a game's viewer, which sits in a sandbox and only draws. docs/reference/games.md has their messages.

// Where no WebSocket gets through, this is how often we ask instead.
const RETRY_MS = 1000;
const REPORT_MS = 2000;
const STEP_MS = 500;
const FRAME_MS = 20;
const MAX_MARKS = 2000;
const KEYS = { ArrowLeft: "back", ArrowRight: "next", Home: "first", End: "last" };

export const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

// Waits out a restart of the server. Null means that there is no such thing.
export async function fetchPatiently(url, read = (response) => response.json()) {
  for (;;) {
    try {
      const response = await fetch(url);
      if (response.ok) return await read(response);
      if (response.status < 500) return null;
    } catch { /* The network is away. */ }
    await sleep(3000);
  }
}

// A socket's messages until it closes, with null for each silent while.
async function* pushed(path) {
  const socket = new WebSocket(new URL(path, location.href.replace(/^http/, "ws"))), waiting = [], pause = sleep(RETRY_MS);
  let wake;
  socket.onmessage = ({ data }) => (waiting.push(JSON.parse(data)), wake?.());
  socket.onclose = () => wake?.();
  try {
    while (waiting.length || socket.readyState !== WebSocket.CLOSED) {
      if (!waiting.length) await Promise.race([new Promise((resolve) => (wake = resolve)), sleep(REPORT_MS)]);
      yield waiting.shift() ?? null;
    }
    await pause;
  } finally {
    socket.close();
  }
}

class Player {
  step = 0;
  length = 0;
  isPlaying = false;
  maxReplayMs = Infinity;
  #msAStep = STEP_MS;
  // Set while the view is behind a game that it has followed live, even once that game is over.
  isCatchingUp = false;
  #onLength = () => {};
  #notes = null;
  #gameSteps = null;

  constructor(root) {
    this.root = root;
    this.viewer = root.querySelector("iframe");
    this.slider = root.querySelector("input");
    this.speed = root.querySelector(".player-speed");
    this.jumps = root.querySelector(".player-jumps");
    this.jumps.addEventListener("change", () => this.seek(Number(this.jumps.value)));
    const actions = {
      first: () => this.seek(0),
      back: () => this.seek(this.step - 1),
      next: () => this.seek(this.step + 1),
      last: () => this.seek(this.length, "live" in root.dataset),
      play: () => this.seek(this.step === this.length && !("live" in root.dataset) ? 0 : this.step, !this.isPlaying),
    };
    root.addEventListener("click", ({ target }) => actions[target.closest("[data-do]")?.dataset.do]?.());
    this.slider.addEventListener("input", () => this.seek(this.slider.valueAsNumber));
    document.addEventListener("keydown", (event) => {
      const isOurs = root.contains(event.target) || (event.target === document.body && event.key.startsWith("Arrow"));
      if (KEYS[event.key] && isOurs && !event.target.matches("select") && !event.altKey && !event.ctrlKey && !event.metaKey) {
        event.preventDefault();
        actions[KEYS[event.key]]();
      }
    });
    // A click on the board moves the focus into the sandbox, whose keys we cannot hear.
    addEventListener("blur", () => setTimeout(() => document.activeElement === this.viewer && root.focus({ preventScroll: true })));
    addEventListener("message", ({ source, data }) => {
      if (source === this.viewer.contentWindow && data?.type === "length" && Number.isInteger(data.steps)) {
        this.length = Math.max(data.steps, 0);
        this.#msAStep = data.stepSeconds > 0 ? 1000 * data.stepSeconds : STEP_MS;
        this.#offerJumps(Array.isArray(data.marks) ? data.marks.slice(0, MAX_MARKS) : []);
        this.#gameSteps = Array.isArray(data.gameSteps) ? data.gameSteps : null;
        this.#onLength();
      }
    });
    this.#keepTime();
  }

  // Follows a match to its end, and gives its last state. If `onState` gives false, it stops there.
  async watch(source, onState = () => {}) {
    let frames = [], attempt = 0, state;
    const take = async (news) => {
      const wasLive = frames.length > 0;
      attempt = news.attempt;
      frames = frames.slice(0, news.first).concat(news.frames);
      if (news.frames.length && state.viewer) {
        await this.#load(state, { frames });
        if (!wasLive) this.seek(this.length, true);
      }
      this.root.toggleAttribute("data-live", frames.length > 0);
      this.#note(frames.length ? "Live" : state.status === "Queued" ? "Waiting for its turn." : "Being played.");
    };
    this.length = 0;
    this.#notes = null;
    this.seek(0);
    while ((state = await fetchPatiently(`${source}?attempt=${attempt}&frames=${frames.length}`))) {
      if (onState(state) === false) return null;
      if (state.status === "Finished") return await this.#showReplay(state, frames.length > 0);
      await take(state);
      for await (const news of pushed(state.socket)) {
        const known = news ?? { attempt, first: frames.length, frames: [] };
        if (onState({ ...state, ...known }) === false) return null;
        await take(known);
      }
    }
    return null;
  }

  seek(step, isPlaying = false) {
    this.step = Math.min(Math.max(step, 0), this.length);
    this.isPlaying = isPlaying;
    this.isCatchingUp &&= isPlaying;
    this.viewer.contentWindow?.postMessage({ type: "show", step: this.step }, "*");
    Object.assign(this.slider, { max: this.length, value: this.step });
    this.jumps.selectedIndex = [...this.jumps.options].findLastIndex(({ value }) => value <= this.step);
    this.root.querySelector(".player-position").textContent = `${this.step} / ${this.length}`;
    this.root.querySelector("[data-do=play]").setAttribute("aria-pressed", isPlaying);
    this.#showNotes();
  }

  // Each seat's latest note and advice. Unless a viewer says otherwise, its last step is the game's last.
  #showNotes() {
    const list = this.root.querySelector(".player-notes"), { steps, seats = [], names } = this.#notes ?? {};
    const reached = this.#gameSteps?.[this.step] ?? this.step - (this.length - steps);
    const texts = seats.flatMap((notes, seat) => [true, false].flatMap((isAdvice) => {
      const note = notes.findLast((each) => each.step <= reached && Boolean(each.isAdvice) === isAdvice);
      return note ? `${names[seat]}${isAdvice ? " was advised" : ""} at step ${note.step}${note.text ? `: ${note.text}` : "."}` : [];
    }));
    list.replaceChildren(...texts.map((textContent) => Object.assign(document.createElement("li"), { textContent })));
  }

  #offerJumps(marks) {
    if (marks.length !== this.jumps.length) this.jumps.replaceChildren(...marks.map((mark) => new Option(mark?.label, Number(mark?.step) || 0)));
    this.jumps.hidden = marks.length < 2;
  }

  async #showReplay(state, wasLive) {
    const replay = state.viewer && state.replay && (await fetchPatiently(state.replay, (response) => response.text()));
    if (state.notes) this.#notes = { ...(await fetchPatiently(state.notes)), names: state.names };
    if (replay) await this.#load(state, { replay });
    this.root.toggleAttribute("data-live", false);
    this.isCatchingUp = wasLive && this.isPlaying;
    if (!wasLive) this.seek(this.length);
    this.#note(replay ? "" : state.viewer ? "There is no replay to show." : "This game's replays open in the game itself.");
    return state;
  }

  async #load({ viewer, names }, content) {
    if (this.viewer.getAttribute("src") !== viewer) {
      await new Promise((resolve) => Object.assign(this.viewer, { onload: resolve, src: viewer }));
    }
    this.viewer.hidden = this.root.querySelector(".player-controls").hidden = false;
    const answered = new Promise((resolve) => (this.#onLength = resolve));
    this.viewer.contentWindow.postMessage({ type: "load", names, ...content }, "*");
    await Promise.race([answered, sleep(5000)]);
    this.seek(this.step, this.isPlaying);
  }

  async #keepTime() {
    for (;;) {
      // Bots are often quicker than the eye. The further behind a live game we are, the faster we go.
      const isLive = "live" in this.root.dataset || this.isCatchingUp;
      const pace = isLive ? Math.min(250, 2000 / (this.length - this.step + 1)) : this.maxReplayMs / (this.length + 1);
      const ms = Math.min(pace, this.#msAStep) / this.speed.value, stride = Math.ceil(FRAME_MS / ms);
      await sleep(stride * ms);
      if (this.isPlaying) this.seek(this.step + stride, "live" in this.root.dataset || this.step + stride < this.length);
    }
  }

  #note(text) {
    const note = this.root.querySelector(".player-note");
    if (note.textContent !== text) note.textContent = text;
  }
}

export const player = new Player(document.querySelector("[data-player]"));

if (player.root.dataset.source) {
  const tell = () => document.dispatchEvent(new Event("arena:changed"));
  let status, hasWaited = false;
  player.watch(player.root.dataset.source, (state) => {
    if (status && status !== state.status && state.status !== "Finished") tell();
    status = state.status;
    hasWaited ||= status !== "Finished";
  }).then(async () => {
    while (player.isCatchingUp) await sleep(100);  // The verdict would spoil the end.
    if (hasWaited) tell();
  });
}
