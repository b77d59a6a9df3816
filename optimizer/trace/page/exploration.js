
// explorationSteps gives each step the expressions that it added, and the memo's size after it.
function explorationSteps() {
  const start = { added: [], newGroups: 0 };
  const steps = explorations.map((step, i) => ({ ...step, number: i + 1, added: [], newGroups: 0 }));
  const stepOf = number => steps[number - 1] ?? start;
  for (const group of trace.groups) {
    const born = group.logical.reduce((first, e) => Math.min(first, e.step ?? 0), Infinity);
    stepOf(born).newGroups++;
    for (const expr of group.logical) stepOf(expr.step).added.push({ group, expr, isNewGroup: (expr.step ?? 0) === born });
  }
  let groups = start.newGroups;
  let expressions = start.added.length;
  for (const step of steps) {
    groups += step.newGroups;
    expressions += step.added.length;
    step.size = `${count(groups, "group")} and ${count(expressions, "expression")}`;
  }
  return steps;
}

// grownGroup shows a group as it was after a step.
function grownGroup(group, step) {
  const added = step.added.filter(entry => entry.group === group);
  const earlier = group.logical.filter(e => (e.step ?? 0) < step.number);
  const show = (e, style) => h("div", { class: "tree" }, operator(e, e.inputs, style));
  return h("div", { class: "after" },
    h("h3", {}, "Added to ", groupLink(group.id), " ", group.tables.join(" "), " ", added[0].isNewGroup && tag("new group", "good")),
    added.map(({ expr }) => show(expr, "changed")),
    earlier.length > 0 && expander(`show the ${number(earlier.length)} that it had`, () => earlier.map(e => show(e, "faint"))));
}

function explorationDetails(step, steps) {
  const sameRule = steps.filter(other => other.rule === step.rule);
  const go = (to, text) => (to ? link("exploration", to.number, text) : faint(text));
  const groups = new Set(step.added.map(entry => entry.group));
  return [
    h("h2", {}, `${step.number}. `, ruleLink(step.rule), " ", step.chosen && tag("chosen", "good")),
    h("p", { class: "stepper" },
      go(steps[step.number - 2], "← Previous"),
      go(steps[step.number], "Next →"),
      go(sameRule[sameRule.indexOf(step) + 1], "Next by this rule →")),
    h("p", { id: "size" }, `After step ${number(step.number)} of ${number(steps.length)}, the memo has ${step.size}.`),
    step.matched
      ? [h("h3", {}, "Matched in ", groupLink(step.group)), h("div", { class: "tree matched" }, operator(step.matched, step.matched.inputs))]
      : h("p", {}, "This phase suggested alternatives to the search."),
    [...groups].map(group => grownGroup(group, step)),
    ruleSource(step.rule),
  ];
}

function explorationRow(step) {
  const where = step.matched ? `G${step.group} ${step.matched.text[0]} · ` : "";
  return [
    h("div", {}, h("span", {}, faint(step.number), " ", step.rule), step.chosen && tag("chosen", "good")),
    h("div", { class: "faint" }, h("span", {}, `${where}added ${number(step.added.length)}`)),
  ];
}

function explorationView() {
  const steps = explorationSteps();
  const addedWords = ({ group, expr }) => ["G" + group.id, group.tables, expr.text];
  return browser("exploration", steps, {
    hint: "Find by rule, tag, group or column",
    empty: "Exploration added nothing to the memo.",
    key: step => step.number,
    words: step => [ruleWords(step.rule), step.chosen && "chosen", step.matched && "G" + step.group, step.added.map(addedWords)],
    row: explorationRow,
    details: step => explorationDetails(step, steps),
  });
}
