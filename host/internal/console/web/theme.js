import { find, put } from "./dom.js";
import { storage } from "./storage.js";

export function offerThemes() {
  const themes = ["auto", "light", "dark"];
  let theme = storage?.getItem("deskhost.theme") ?? "auto";
  const apply = () => {
    document.documentElement.dataset.theme = theme;
    put(document, "#theme", `Theme: ${theme}`);
  };
  find(document, "#theme").addEventListener("click", () => {
    theme = themes[(themes.indexOf(theme) + 1) % themes.length] ?? "auto";
    storage?.setItem("deskhost.theme", theme);
    apply();
  });
  apply();
}
