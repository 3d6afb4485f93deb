/** Browsers may refuse storage, and then a change is only kept while its page is open. */
export function stored(action) {
  try { return action(); } catch { return null; }
}
