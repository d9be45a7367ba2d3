// Keeps one seat's socket open, for a person or for a bot's author. docs/reference/seats.md has its messages,
// and docs/reference/games.md those of the game's viewer.

const RETRY_MS = 700;
const LINES_KEPT = 60;
const NOTES_SHOWN = 100;

const root = document.querySelector("[data-seat]");
const part = (selector) => root.querySelector(selector);
const viewer = part("iframe");
const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
const toViewer = (message) => viewer.contentWindow.postMessage(message, "*");
const holder = crypto.getRandomValues(new Uint32Array(4)).join("-");

let socket, welcome, question, deadline, lastMove;
let attempt = 0, frames = [], lines = [], lineCount = 0, noteCount = 0, isOver = false, hasControls;

function say(text) {
  if (part("[data-status]").textContent !== text) part("[data-status]").textContent = text;
}

function send(message) {
  if (socket.readyState === WebSocket.OPEN) socket.send(JSON.stringify(message));
}

function move(text) {
  if (!question) return false;
  send((lastMove = { type: "move", question: question.number, lines: [text.replace(/[\r\n]+/g, " ")] }));
  setQuestion(null);
  return true;
}

function setQuestion(asked) {
  question = asked;
  deadline = asked && performance.now() + 1000 * asked.seconds;
  root.toggleAttribute("data-asked", Boolean(asked));
  if (!isOver) say(asked ? "Your move." : welcome.role === "player" ? "Waiting for the others." : "Following your bot.");
  toViewer({ type: "seat", seat: welcome.seat, lines, isAsked: Boolean(asked), plays: welcome.role === "player" && !isOver });
}

const handlers = {
  welcome(message) {
    welcome = message;
    part("[data-move]").hidden = part("[data-resign]").hidden = message.role !== "player";
    part("[data-advice]").hidden = message.role !== "advisor";
    part("[data-notes]").hidden = message.role === "player";
    toViewer({ type: "load", names: message.names, frames });
    setQuestion(null);
  },

  frames(message) {
    frames = [...(message.attempt === attempt ? frames.slice(0, message.first) : []), ...message.frames];
    attempt = message.attempt;
    toViewer({ type: "load", names: welcome.names, frames });
  },

  lines(message) {
    lineCount = message.first + message.lines.length;
    lines = [...lines, ...message.lines].slice(-LINES_KEPT);
    const shown = part("[data-text] pre"), text = message.prompt ?? lines.slice(-10).join("\n");
    part("[data-text]").hidden = !text;
    if (shown.textContent !== text) Object.assign(shown, { textContent: text }).scrollTop = shown.scrollHeight;
    part("#move").placeholder = message.question?.until ? `${message.question.until} …` : "";
    const wasLost = message.question && message.question.number === lastMove?.question;
    if (wasLost) send(lastMove);
    setQuestion(wasLost ? null : message.question);
  },

  notes(message) {
    noteCount = message.first + message.notes.length;
    const list = part("[data-notes] ol");
    for (const { step, text, isAdvice } of message.notes) {
      list.prepend(Object.assign(document.createElement("li"), { textContent: `Step ${step}${isAdvice ? ", your advice" : ""}: ${text}` }));
    }
    while (list.children.length > NOTES_SHOWN) list.lastChild.remove();
  },

  async end(message) {
    finish(message.message);
    const { replay } = await (await fetch(root.dataset.state)).json();
    if (replay) toViewer({ type: "load", names: welcome.names, replay: await (await fetch(replay)).text() });
    socket.close();
  },

  refusal(message) {
    finish(`${message.message} Reload this page to take the seat here.`);
  },
};

function finish(text) {
  isOver = true;
  if (welcome) setQuestion(null);
  for (const control of root.querySelectorAll("form, [data-resign]")) control.hidden = true;
  say(text);
}

async function ticket() {
  for (;;) {
    const reply = await fetch(root.dataset.ticket, { method: "POST", headers: { "X-CSRFToken": root.dataset.csrf ?? "" } }).catch(() => null);
    if (reply && reply.status < 500) return await reply.json().catch(() => ({ detail: "Sign in again." }));
    await sleep(RETRY_MS);
  }
}

async function stayConnected({ ticket, detail }) {
  if (!ticket) finish(detail);
  while (!isOver) {
    socket = new WebSocket(new URL(root.dataset.socket, location.href.replace(/^http/, "ws")));
    socket.onopen = () => send({ type: "join", ticket, holder, lines: lineCount, notes: noteCount, frames: true });
    socket.onmessage = ({ data }) => {
      const message = JSON.parse(data);
      handlers[message.type]?.(message);
    };
    await new Promise((resolve) => (socket.onclose = resolve));
    if (isOver) return;
    if (welcome) setQuestion(null);
    say("The connection is lost. Trying again.");
    await sleep(RETRY_MS);
  }
}

function onSubmit(selector, act) {
  part(selector).addEventListener("submit", (event) => {
    event.preventDefault();
    const input = event.target.querySelector("input");
    if (input.value.trim() && act(input.value.trim()) !== false) input.value = "";
  });
}

onSubmit("[data-move]", move);
onSubmit("[data-advice]", (text) => send({ type: "advice", text }));
part("[data-resign] button").addEventListener("click", () => confirm("Give up this game?") && send({ type: "resign" }));

addEventListener("message", ({ source, data }) => {
  if (source !== viewer.contentWindow) return;
  if (data?.type === "move" && typeof data.text === "string") move(data.text);
  if (data?.type !== "length") return;
  toViewer({ type: "show", step: data.steps });
  if (hasControls !== undefined || welcome?.role !== "player") return;
  hasControls = data.hasControls === true;
  part("[data-text]").open = !hasControls;
  (hasControls ? viewer : part("#move")).focus();
});

setInterval(() => {
  const seconds = question ? Math.floor((deadline - performance.now()) / 1000) : 0;
  part("[data-clock]").textContent = seconds > 0 ? `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}` : "";
}, 250);

await new Promise((resolve) => Object.assign(viewer, { onload: resolve, src: root.dataset.viewer }));
await stayConnected(await ticket());
