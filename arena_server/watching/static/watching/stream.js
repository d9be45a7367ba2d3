// Plays match after match: the first of the playlist that it has not shown. Or it plays only one, for a video,
// and says on its body when that has begun and ended.

import { fetchPatiently, player, sleep } from "./player.js";

const REPLAY_MS = 45_000;
const OUTCOME_MS = 5000;
const OPENING_MS = 1500;
const STALL_MS = 8000;
const REMEMBERED = 200;
const { only, playlist } = document.body.dataset;
const part = (selector) => document.querySelector(`aside ${selector}`);

function describe({ names, title, status }) {
  document.querySelectorAll("h1 span").forEach((span, seat) => (span.textContent = names[seat]));
  part("h1 small").hidden = false;
  part(".title").textContent = title;
  part(".badge").textContent = status === "Finished" ? "Replay" : "Live";
  part(".badge").classList.toggle("live", status !== "Finished");
}

// A match whose client has died looks like one whose bot is thinking. Neither is worth showing.
const stalls = new Map();

async function hasMovedOn(source) {
  if (!stalls.has(source)) return true;
  const { attempt, frames } = stalls.get(source);
  const state = await fetchPatiently(`${source}?attempt=${attempt}&frames=${frames}`);
  return !state || state.status === "Finished" || state.frames.length > 0;
}

async function show(source) {
  part(".outcome").textContent = "";
  stalls.delete(source);
  let wasLive = false, movedAt = Date.now();
  const last = await player.watch(source, (state) => {
    describe(state);
    if (state.status === "Finished") return true;
    wasLive = true;
    if (state.frames.length) movedAt = Date.now();
    if (Date.now() - movedAt < STALL_MS) return true;
    stalls.set(source, { attempt: state.attempt, frames: state.first });
    return false;
  });
  if (!last) return;
  player.seek(wasLive ? player.step : 0, !only);
  if (only) {
    document.body.dataset.phase = "begun";
    await sleep(OPENING_MS);
    player.seek(player.step, true);
  }
  while (player.isPlaying) await sleep(200);
  part(".outcome").textContent = last.outcome;
  await sleep(OUTCOME_MS);
}

if (only) {
  await show(only);
  document.body.dataset.phase = "ended";
} else {
  player.maxReplayMs = REPLAY_MS;
}
for (let shown = []; !only; ) {
  const { matches: listed = [] } = (await fetchPatiently(playlist)) ?? {};
  for (const source of stalls.keys()) if (!listed.includes(source)) stalls.delete(source);
  const moving = await Promise.all(listed.map(hasMovedOn));
  const matches = listed.filter((_, index) => moving[index]);
  const next = matches.find((match) => !shown.includes(match)) ?? shown.find((match) => matches.includes(match));
  if (next) shown = [...shown.filter((match) => match !== next), next].slice(-REMEMBERED);
  await (next ? show(next) : sleep(3000));
}
