// The page's addresses. All is in the fragment, which reaches no proxy's log.

/** @returns {Place | undefined} nothing for the overview */
export function currentPlace() {
  const fields = new URLSearchParams(location.hash.slice(1));
  if (!fields.has("session") && !fields.has("recording")) return undefined;
  return {
    id: fields.get("session") ?? "",
    owner: fields.get("owner") ?? "local",
    born: Number(fields.get("born")) || 0,
    recording: fields.get("recording") ?? "",
    step: Number(fields.get("step")) || 0,
  };
}

/**
 * Names the recording if there is one, since that address outlasts the session and the host.
 * @param {Place} place
 */
export function addressOf({ id, owner, born, recording, step }) {
  const fields = new URLSearchParams(recording ? { recording } : { session: id, owner });
  if (born && !recording) fields.set("born", String(born));
  if (step) fields.set("step", String(step));
  return `#${fields}`;
}

/** @type {(s: Session) => Place} */
export const placeOf = (s) => ({ id: s.id, owner: s.owner, born: s.created_at, recording: s.recording ?? "", step: 0 });
