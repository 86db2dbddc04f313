import { clone, find, make, put, putState } from "./dom.js";
import { capitalized, count, toolName } from "./words.js";

/** @type {Record<string, string>} */
const tones = { running: "good", ready: "good", starting: "warn", draining: "warn", crashed: "bad", failed: "bad" };

/** @param {PluginState} plugin */
export function pluginRow(plugin) {
  const row = clone("plugin");
  const about = [count(plugin.tools.length, "tool"), `${plugin.scope} scope`];
  if (plugin.restarts > 0) about.push(count(plugin.restarts, "restart"));
  put(row, ".name", plugin.name);
  put(row, ".about", about.join(" · "));
  putState(row, capitalized(plugin.state), tones[plugin.state]);
  put(row, ".last-error", plugin.last_error && `Last error: ${plugin.last_error}`);
  put(row, ".warnings", plugin.warnings.join("\n"));
  for (const key of plugin.tools) {
    find(row, ".tools").append(Object.assign(make("li", toolName(key)), { title: key }));
  }
  return row;
}
