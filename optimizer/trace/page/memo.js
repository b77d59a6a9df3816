
// madeBy goes under its operator, since a column for the rules' long names would crowd a narrow window.
function madeBy(expr, label) {
  const step = expr.step > 0 && [faint(" in "), link("exploration", expr.step, "step " + expr.step)];
  return h("div", { class: "made" }, faint("by "), ruleLink(expr.rule), step, label && [" ", tag(label, "good")]);
}

function optionLabel(option, goal) {
  if (option.chosen) return "chosen";
  return option === goal.options[0] && !option.unusable && "winner";
}

function optionRow(option, goal) {
  const extra = Math.max(option.plan_cost - data.plan.cost, 0);
  const costs = option.unusable ? ["", "no plan", ""] : [number(option.own), number(option.cost), "+" + number(extra)];
  const label = optionLabel(option, goal);
  return h("tr", { class: option.chosen && "chosen" },
    cell(operator(option, option.inputs), madeBy(option, label)),
    costs.map(cost => figure(cost)));
}

// readers links to the groups that read one, starting with those that do so in the chosen plan.
function readers(group) {
  const mostShown = 40;
  const reads = expr => expr.inputs?.includes(group.id);
  const others = trace.groups.filter(other => other !== group);
  const chosen = others.filter(other => optionsOf(other).some(option => option.chosen && reads(option)));
  const rest = others.filter(other => !chosen.includes(other) && (other.logical.some(reads) || optionsOf(other).some(reads)));
  const links = groups => spaced(groups.map(other => groupLink(other.id)));
  const hidden = rest.slice(mostShown);
  return chosen.length + rest.length > 0 && h("p", { id: "readers" }, "Read by",
    chosen.map(other => [" ", groupLink(other.id), " ", tag("chosen", "good")]),
    links(rest.slice(0, mostShown)),
    hidden.length > 0 && [" ", expander(`and ${number(hidden.length)} more`, () => links(hidden))]);
}

function goalTable(goal) {
  return [
    h("h3", {}, goal.required ? "Plans that give " + goal.required : "Plans"),
    table(["operator", "#own cost", "#with inputs", "#whole plan"], goal.options, option => optionRow(option, goal)),
  ];
}

function groupDetails(group) {
  const inPlan = planOperators.filter(node => node.group === group.id);
  return [
    h("h2", {}, "G" + group.id, " ", faint(group.tables.join(" "))),
    h("p", {}, `${count(group.rows, "estimated row")}.`, inPlan.length > 0 && [" In the plan: ", operatorLinks(inPlan)]),
    readers(group),
    group.goals.map(goalTable),
    h("h3", {}, "Logical expressions"),
    table(["operator"], group.logical, e => h("tr", {}, cell(operator(e, e.inputs), madeBy(e)))),
  ];
}

function groupRow(group) {
  const name = h("span", {}, h("b", {}, "G" + group.id), " ", group.logical[0].text[0], " ", faint(group.tables.join(" ")));
  return [
    h("div", {}, name, optionsOf(group).some(option => option.chosen) && tag("chosen", "good")),
    h("div", { class: "faint" }, h("span", {}, `${number(group.rows)} rows · ${number(group.logical.length)} logical`)),
  ];
}

function memoView() {
  const exprWords = expr => [expr.text, ruleWords(expr.rule), expr.chosen && "chosen"];
  return browser("memo", trace.groups, {
    hint: "Find by group, table, column, rule or tag",
    key: group => group.id,
    words: group => ["G" + group.id, group.tables, group.logical.map(exprWords), optionsOf(group).map(exprWords)],
    row: groupRow,
    details: groupDetails,
  });
}
