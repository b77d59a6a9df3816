
// The address is #TAB/ITEM?NAME=VALUE&..., and holds a view's whole state, so that links, a reload and
// Back all restore it. A view keeps, or works out, what an address leaves out.
const numericState = ["zoom", "x", "y", "list", "notes"];

function parseAddress(hash) {
  const [, tab, item, query] = hash.match(/^#?([^/?]*)\/?([^?]*)\??(.*)$/);
  // Unlike decodeURIComponent, this accepts a stray %.
  const state = Object.fromEntries(new URLSearchParams(item ? `${query}&item=${item}` : query));
  for (const name of numericState) {
    const value = parseFloat(state[name]);
    if (Number.isFinite(value)) state[name] = value;
    else delete state[name];
  }
  return { tab, state };
}

function formatAddress(tab, { item, ...rest }) {
  const query = new URLSearchParams(Object.entries(rest).filter(([, value]) => value !== undefined));
  return `#${tab}/${encodeURIComponent(item ?? "")}?${query}`;
}
