// Active time: the page is in view, and was last touched a short while ago.

const LONGEST_PAUSE_MS = 30_000;
let active = 0;
let since = performance.now();

function tick(counts) {
  const now = performance.now();
  if (counts) active += Math.min(now - since, LONGEST_PAUSE_MS);
  since = now;
}

for (const type of ["keydown", "pointerdown", "wheel"]) addEventListener(type, () => tick(true), { capture: true, passive: true });
document.addEventListener("visibilitychange", () => tick(document.hidden));

/** Leave out the time since the last touch, which went on waiting for xlal. */
export const skipWait = () => tick(false);

/** The active seconds since this was last called. */
export function takeSeconds() {
  tick(true);
  const seconds = Math.round(active) / 1000;
  active = 0;
  return seconds;
}
