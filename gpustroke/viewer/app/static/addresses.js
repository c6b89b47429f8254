// The addresses of the views, what each visit to one remembers, and calls to the server.

const MOST_MEMORIES = 30;
const memories = new Map(JSON.parse(sessionStorage.memories ?? "[]"));
let visit;

function query(parameters) {
  const given = Object.entries(parameters).filter(([, value]) => value != null && value !== "");
  return given.length ? `?${new URLSearchParams(given)}` : "";
}

export const address = (path, parameters = {}) => `/api/${path}${query(parameters)}`;
export const link = (view, parameters = {}) => `#${view}${query(parameters)}`;
export const go = (view, parameters) => (location.hash = link(view, parameters));
/** The part of a state that chooses pages of the collection. */
export const filterOf = ({ find, show, question, label, group }) => ({ find, show, question, label, group });

/** Begin with the present address. Returns its view's name and its state. */
export function enter() {
  visit = { id: history.state?.id ?? crypto.randomUUID(), hash: location.hash };
  history.replaceState({ id: visit.id }, "");
  memories.set(visit.id, memories.get(visit.id) ?? {});
  const [view, parameters] = location.hash.slice(1).split(/\?(.*)/);
  return [view, Object.fromEntries(new URLSearchParams(parameters))];
}

/** Keep the state in the address, for Back and for bookmarks, without drawing the view again. */
export function remember(view, parameters) {
  // The address changes a moment before its view does.
  if (location.hash !== visit.hash) return;
  history.replaceState({ id: visit.id }, "", link(view, parameters));
  visit.hash = location.hash;
}

/** What is too long for an address, such as ticks and typed text. Back and a reload find it again. */
export const memory = () => memories.get(visit.id);
export const keepMemories = () => (sessionStorage.memories = JSON.stringify([...memories].slice(-MOST_MEMORIES)));

export async function request(url, options) {
  const response = await fetch(url, options).catch(() => {
    dispatchEvent(new CustomEvent("cut-off", { detail: url }));
    throw new Error("The viewer has stopped. Start `gpustroke view` again; what was saved is safe.");
  });
  if (response.ok) return response;
  const { error } = await response.json();
  if (response.status === 409) dispatchEvent(new CustomEvent("outdated", { detail: error }));
  throw Object.assign(new Error(error), { isOutdated: response.status === 409 });
}

export const get = async (path, parameters) => (await request(address(path, parameters))).json();
export async function post(path, body = {}) {
  const options = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  return (await request(address(path), options)).json();
}

/** Wraps an async function so that only the answer to its latest call is used. */
export function latest(load, use) {
  let calls = 0;
  return async (...values) => {
    const call = ++calls;
    const answer = await load(...values);
    if (call === calls) return use(answer, ...values);
  };
}
