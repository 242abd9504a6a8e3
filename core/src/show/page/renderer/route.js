// A view's address is `#/name?parameters`, which needs no server and survives a reload.

/** @typedef {{ name: string, parameters: URLSearchParams }} Route */
/** @typedef {Record<string, string | number | null | undefined>} RouteValues */

/** @returns {Route} */
export function currentRoute() {
  const [, name = "", query = ""] = /^#\/?([^?]*)\??(.*)$/.exec(location.hash) ?? [];
  return { name: name || "overview", parameters: new URLSearchParams(query) };
}

/**
 * @param {string} name
 * @param {RouteValues} [values] An empty one is left out.
 */
export function address(name, values = {}) {
  const given = Object.entries(values).filter(([, value]) => value || value === 0);
  const query = String(new URLSearchParams(given.map(([key, value]) => [key, String(value)])));
  return `#/${name}${query && "?"}${query.replaceAll("%2F", "/")}`;
}

/**
 * The current address with some parameters changed.
 * @param {RouteValues} values
 */
export function amendedAddress(values) {
  const { name, parameters } = currentRoute();
  return address(name, { ...Object.fromEntries(parameters), ...values });
}
