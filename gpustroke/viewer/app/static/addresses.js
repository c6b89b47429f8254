// The addresses of the views, and calls to the server.

function query(parameters) {
  const given = Object.entries(parameters).filter(([, value]) => value != null && value !== "");
  return given.length ? `?${new URLSearchParams(given)}` : "";
}

export const address = (path, parameters = {}) => `/api/${path}${query(parameters)}`;
export const link = (view, parameters = {}) => `#${view}${query(parameters)}`;
export const go = (view, parameters) => (location.hash = link(view, parameters));
/** Keep the state in the address, for Back and for bookmarks, without drawing the view again. */
export const remember = (view, parameters) => history.replaceState(null, "", link(view, parameters));

export async function request(url, options) {
  const response = await fetch(url, options).catch(() => {
    throw new Error("The viewer has stopped. Start `gpustroke view` again; what was saved is safe.");
  });
  if (!response.ok) throw new Error((await response.json()).error);
  return response;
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
