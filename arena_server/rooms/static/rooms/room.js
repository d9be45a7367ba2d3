// Shows that this visitor is still there, and goes on to the game once it starts.

const POLL_MS = 1000;
let shown = JSON.stringify(JSON.parse(document.getElementById("state").textContent));

for (;;) {
  await new Promise((resolve) => setTimeout(resolve, POLL_MS));
  const reply = await fetch("?as=json").catch(() => null);
  const state = reply?.ok ? await reply.json().catch(() => null) : null;
  if (reply?.status === 404 || ["playing", "finished"].includes(state?.status)) break;
  if (state && JSON.stringify(state) !== shown) {
    shown = JSON.stringify(state);
    document.dispatchEvent(new Event("arena:changed"));
  }
}
location.reload();
