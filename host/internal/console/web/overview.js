import { clone, copy, find, put } from "./dom.js";
import { pluginRow } from "./plugins.js";
import { Sessions } from "./sessions.js";

/** @returns {View} */
export function overviewView() {
  const element = clone("overview-view");
  const list = new Sessions(element);
  let pluginsShown = "";
  element.querySelectorAll(".command").forEach(offerCopy);
  put(element, ".endpoint", `${location.origin}/mcp`);

  return {
    element,
    update({ owner, sessions, all_sessions, max_sessions, pool, plugins, version, program }) {
      /** @type {(name: string, text: string | number) => HTMLElement} */
      const figure = (name, text) => put(element, `[data-figure="${name}"]`, text);
      // The commands make sessions that a named token would not see.
      const named = owner !== "" && owner !== "local";
      const own = sessions.filter((s) => !s.ended_at).length;
      const partial = named || (owner !== "" && own !== all_sessions);
      figure("sessions", all_sessions);
      figure("sessions-max", partial ? `of ${max_sessions} on the host, ${own} yours` : `of ${max_sessions}`);
      figure("in-use", pool.in_use);
      figure("pool-max", partial ? `of ${pool.max} on the host` : `of ${pool.max}`);
      figure("warm", pool.warm);
      figure("waiting", pool.waiting).classList.toggle("pressing", pool.waiting > 0);
      find(element, ".meter i").style.width = `${(100 * pool.in_use) / pool.max}%`;
      put(element, ".version", `Deskhost ${version}`);
      element.querySelectorAll(".for-operator .command").forEach((command) => put(command, ".program", program));
      find(element, ".for-token").hidden = !named;
      find(element, ".for-operator").hidden = named;
      if (pluginsShown !== JSON.stringify(plugins)) {
        pluginsShown = JSON.stringify(plugins);
        find(element, ".plugins").replaceChildren(...plugins.map(pluginRow));
        find(element, ".no-plugins").hidden = plugins.length > 0;
      }
      list.update(sessions); // last, since it scrolls
    },
    close: () => list.close(),
  };
}

/** @param {Element} command */
function offerCopy(command) {
  const [text, button] = [find(command, "pre"), find(command, "button")];
  button.addEventListener("click", async () => {
    if (!(await copy(button, text.textContent ?? ""))) getSelection()?.selectAllChildren(text);
  });
}
