
const data = JSON.parse(document.getElementById("data").textContent), trace = data.trace;
const ruleLink = name => (name ? h("a", { href: "#rules/" + encodeURIComponent(name) }, name) : faint("the query"));
const cell = (...content) => h("td", {}, content);
const figure = text => h("td", { class: "number" }, text);
const options = group => group.goals.flatMap(goal => goal.options);

// browser is a list that can be searched, beside the details of one item. Only the rows in sight exist.
function browser(tab, items, { key, row, words, details, hint }) {
  const rowHeight = 46, spacer = h("div", {}), section = h("section", {});
  let shown = items, current;
  const draw = () => {
    const first = Math.floor(list.scrollTop / rowHeight), count = Math.ceil(window.innerHeight / rowHeight) + 1;
    spacer.style.height = shown.length * rowHeight + "px";
    spacer.replaceChildren(...shown.slice(first, first + count).map((item, i) => h("a", {
      class: "row", href: `#${tab}/${encodeURIComponent(key(item))}`, style: `top:${(first + i) * rowHeight}px`, "aria-current": item === current && "true",
    }, row(item))));
    if (!shown.length) spacer.append(h("div", { class: "row faint" }, "Nothing here."));
  };
  const list = h("div", { class: "list", scroll: draw }, spacer);
  const search = h("input", { type: "search", placeholder: hint, "aria-label": hint, input: () => narrow(search.value) });
  const narrow = text => {
    const wanted = (search.value = text).toLowerCase().split(/\s+/);
    shown = items.filter(item => wanted.every(word => !word || (item.words ??= words(item).join(" ").toLowerCase()).includes(word)));
    list.scrollTop = 0;
    draw();
  };
  return {
    parts: [h("aside", {}, search, list), section],
    show(chosen, filter) {
      if (filter) narrow(filter);
      current = items.find(item => String(key(item)) === chosen) ?? shown[0];
      if (current && !shown.includes(current)) narrow("");
      draw();
      const top = shown.indexOf(current) * rowHeight;
      if (top < list.scrollTop || top + rowHeight > list.scrollTop + list.clientHeight) list.scrollTop = top - list.clientHeight / 2;
      draw();
      section.replaceChildren(h("div", {}, current && details(current)));
      section.scrollTop = 0;
    },
  };
}

// table shows a hundred rows at a time.
function table(headings, items, row) {
  const step = 100, body = h("tbody", {});
  const add = () => {
    body.append(...items.slice(body.children.length, body.children.length + step).map(row));
    more.hidden = body.children.length >= items.length;
  };
  const more = h("button", { click: add }, `Show more of the ${number(items.length)}`);
  add();
  const heading = text => h("th", { class: text.startsWith("#") && "number" }, text.replace("#", ""));
  return h("div", {}, h("table", {}, h("thead", {}, h("tr", {}, headings.map(heading))), body), more);
}

// tree draws one side of a step. Subplans that the other side has too, and very deep ones, start folded.
function tree(at, other, depth = 0) {
  const deepest = 25, node = trace.nodes[at], inputs = node.inputs ?? [];
  const element = h("div", { class: "tree" }, operator(node, [], other.has(at) ? "faint" : "changed"));
  const below = from => inputs.map(input => tree(input, other, from));
  if (inputs.length && (other.has(at) || depth > deepest)) {
    element.append(h("button", { class: "tag", click: event => event.target.replaceWith(...below(0)) }, "show inputs"));
  } else {
    element.append(...below(depth + 1));
  }
  return element;
}

function subplans(root) {
  const found = new Set([root]);
  for (const at of found) for (const input of trace.nodes[at].inputs ?? []) found.add(input);
  return found;
}

function rewritesView() {
  trace.steps.forEach((step, i) => (step.number = i + 1));
  const source = name => trace.rules.find(rule => rule.name === name).source;
  return browser("rewrites", trace.steps, {
    hint: "Find by rule or operator", key: step => step.number,
    words: step => [step.rule, ...trace.nodes[step.before].text],
    row: step => [h("div", {}, h("span", {}, faint(step.number), " ", step.rule), step.exploring && h("span", { class: "tag" }, "exploring")),
      h("div", { class: "faint" }, h("span", {}, trace.nodes[step.before].text.join(" ")))],
    details: step => [h("h2", {}, `${step.number}. `, ruleLink(step.rule)),
      step.within && h("p", { class: "faint" }, "On what ", ruleLink(step.within), " built."),
      h("div", { class: "sides" },
        h("div", { class: "before" }, h("h3", {}, "Before"), tree(step.before, subplans(step.after))),
        h("div", { class: "after" }, h("h3", {}, "After, and normalized again"), tree(step.after, subplans(step.before)))),
      source(step.rule) && [h("h3", {}, "Rule"), h("pre", {}, source(step.rule))]],
  });
}

function optionRow(option, best) {
  const costs = option.unusable ? ["", "no plan", ""] : [number(option.own), number(option.cost), "+" + number(Math.max(option.plan_cost - data.plan.cost, 0))];
  const tag = option.chosen ? "chosen" : option === best && !option.unusable && "winner";
  return h("tr", { class: option.chosen && "chosen" }, cell(operator(option, option.inputs)), cell(ruleLink(option.rule)),
    costs.map(figure), cell(tag && h("span", { class: "tag good" }, tag)));
}

function memoView() {
  const users = id => trace.groups.filter(group => group.logical.some(e => e.inputs?.includes(id))).slice(0, 40);
  return browser("memo", trace.groups, {
    hint: "Find by table, operator, rule, or “chosen”", key: group => group.id,
    words: group => ["g" + group.id, ...group.tables, ...new Set([...group.logical, ...options(group)].flatMap(e => [e.text[0], e.rule, e.chosen && "chosen"]).filter(Boolean))],
    row: group => [h("div", {}, h("span", {}, h("b", {}, "G" + group.id), " ", group.logical[0].text[0], " ", faint(group.tables.join(" "))),
      options(group).some(option => option.chosen) && h("span", { class: "tag good" }, "chosen")),
    h("div", { class: "faint" }, h("span", {}, `${number(group.rows)} rows · ${number(group.logical.length)} logical`))],
    details: group => [h("h2", {}, "G" + group.id, " ", faint(group.tables.join(" "))),
      h("p", {}, `${number(group.rows)} estimated rows.`, group !== trace.groups[0] && [" Read by", users(group.id).map(user => [" ", groupLink(user.id)])]),
      group.goals.map(goal => [h("h3", {}, goal.required ? "Plans that give " + goal.required : "Plans"),
        table(["operator", "made by", "#own cost", "#with inputs", "#whole plan", ""], goal.options, option => optionRow(option, goal.options[0]))]),
      h("h3", {}, "Logical expressions"),
      table(["operator", "made by"], group.logical, e => h("tr", {}, cell(operator(e, e.inputs)), cell(ruleLink(e.rule))))],
  });
}

function rulesView() {
  const rules = trace.rules.toSorted((a, b) => b.ms - a.ms);
  const outcome = rule => h("span", { class: "tag " + ({ won: "good", rewrote: "good", lost: "warn", "out of budget": "warn" }[rule.outcome] ?? "") }, rule.outcome);
  const counts = rule => `${rule.kind} · tried ${number(rule.tried)} · fired ${number(rule.fired)}`;
  const results = rule => (["normalize", "phase", "pass"].includes(rule.kind) ? "rewrites" : "memo");
  return browser("rules", rules, {
    hint: "Find by name, tag, kind or outcome", key: rule => rule.name,
    words: rule => [rule.name, rule.kind, rule.outcome, ...(rule.tags ?? [])],
    row: rule => [h("div", {}, h("span", {}, rule.name), outcome(rule)),
      h("div", { class: "faint" }, h("span", {}, counts(rule)), rule.ms.toFixed(3) + " ms"),
      h("span", { class: "bar", style: `width:${(100 * rule.ms) / (rules[0].ms || 1)}%` })],
    details: rule => [h("h2", {}, rule.name, " ", outcome(rule)), h("p", { class: "faint" }, `${counts(rule)} · ${rule.ms.toFixed(3)} ms`),
      h("p", {}, rule.reason.split(/\bG(\d+)\b/).map((part, i) => (i % 2 ? groupLink(part) : part))),
      rule.fired > 0 && h("p", {}, h("a", { href: `#${results(rule)}//${encodeURIComponent(rule.name)}` }, "See what it made")),
      rule.guards && table(["guard", "#passed", "#refused"], rule.guards, guard => h("tr", {},
        cell(operator({ text: [guard.text, ...(guard.examples ?? []).map(example => "refused " + example)] })), figure(number(guard.passed)), figure(number(guard.refused)))),
      rule.source && [h("h3", {}, "Rule"), h("pre", {}, rule.source)]],
  });
}

// The address is #TAB/ITEM/FILTER, so links and the Back button work.
const makers = new Map([["plan", () => planView(data)], ["rewrites", rewritesView], ["memo", memoView], ["rules", rulesView]]), views = {};
function route() {
  const [name, item, filter] = location.hash.slice(1).split("/").map(decodeURIComponent), tab = makers.has(name) ? name : "plan";
  const main = document.getElementById("view"), view = (views[tab] ??= makers.get(tab)());
  if (main.firstChild !== view.parts[0]) main.replaceChildren(...view.parts);
  for (const link of document.querySelectorAll("nav a")) link.ariaCurrent = link.hash === "#" + tab ? "page" : null;
  view.show(item, filter);
}

document.getElementById("summary").textContent = [
  "cost " + number(data.plan.cost), number(trace.groups.length) + " groups",
  number(trace.groups.reduce((sum, group) => sum + group.logical.length, 0)) + " expressions",
  number(trace.steps.length + (trace.omitted_steps ?? 0)) + " rewrites",
  trace.exhausted ? "every rule was tried" : `the budget of ${number(trace.budget)} ran out`,
].join(" · ");
document.getElementById("warnings").append(...(data.warnings ?? []).map(warning => h("p", {}, warning)));
window.addEventListener("hashchange", route);
route();
