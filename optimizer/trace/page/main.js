
const makers = new Map([["plan", planView], ["rewrites", rewritesView], ["exploration", explorationView], ["memo", memoView], ["rules", rulesView]]);
const views = {};
// shown is the tab in sight, and the address that it was last in step with.
const shown = {};

function route() {
  const { tab: name, state } = parseAddress(location.hash);
  const tab = makers.has(name) ? name : "plan";
  views[tab] ??= makers.get(tab)();
  if (tab !== shown.tab) document.getElementById("view").replaceChildren(...views[tab].parts);
  shown.tab = tab;
  shown.hash = location.hash;
  markCurrent(document.querySelector("nav"), tabLink(tab));
  views[tab].show(state);
  saveState();
}

const tabLink = tab => document.querySelector(`nav a[href^="#${tab}"]`);

// saveState writes the view's state to the address, and to its tab's link.
function saveState() {
  // The address may have moved on, with route yet to be called.
  if (location.hash !== shown.hash) return;
  const address = formatAddress(shown.tab, views[shown.tab].state());
  tabLink(shown.tab).href = address;
  if (address !== location.hash) history.replaceState(null, "", address);
  shown.hash = location.hash;
}

// Browsers limit how often the address may change, so wait for a pause in scrolling or typing.
let saveTimer;
function saveSoon() {
  clearTimeout(saveTimer);
  saveTimer = setTimeout(saveState, 150);
}

function summary() {
  const expressions = trace.groups.reduce((sum, group) => sum + group.logical.length, 0);
  return [
    timed && milliseconds(planOperators.reduce((sum, node) => sum + node.time_ms, 0)) + " in operators",
    "cost " + number(data.plan.cost),
    count(trace.groups.length, "group"),
    count(expressions, "expression"),
    count(trace.steps.length + (trace.omitted_steps ?? 0), "rewrite"),
    trace.exhausted ? "every rule was tried" : `the budget of ${number(trace.budget)} ran out`,
  ].filter(Boolean).join(" · ");
}

document.getElementById("summary").textContent = summary();
document.getElementById("warnings").append(...(data.warnings ?? []).map(warning => h("p", {}, warning)));
document.getElementById("reoptimizations").append(...(data.reoptimizations ?? []).map(text => {
  const [heading, ...plan] = text.split("\n");
  return h("details", {}, h("summary", {}, heading), h("pre", {}, plan.join("\n")));
}));
for (const type of ["scroll", "input", "click", "keydown"]) document.addEventListener(type, saveSoon, { capture: true });
// A click may follow a link, and Back must find this view as it was left.
document.addEventListener("click", saveState, { capture: true });
window.addEventListener("hashchange", route);
route();
