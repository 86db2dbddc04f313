/** A browser may refuse storage; then what would be kept there lasts as long as the page. */
export const storage = (() => {
  try {
    return localStorage;
  } catch {
    return undefined;
  }
})();
