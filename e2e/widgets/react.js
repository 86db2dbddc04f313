import { useState } from "react";
import { flushSync } from "react-dom";
import { createRoot } from "react-dom/client";
import { root, state } from "./state.js";

// useModel is the state of a controlled form. set(key) is the handler that takes that key's new value.
export function useModel(initial) {
  const [model, setModel] = useState(initial);
  Object.assign(state, model);
  return [model, (key) => (value) => setModel((old) => ({ ...old, [key]: value }))];
}

export const show = (page) => flushSync(() => createRoot(root).render(page));
