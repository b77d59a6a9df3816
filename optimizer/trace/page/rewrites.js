
// tree draws one side of a step. Subplans that the other side has too, and very deep ones, start folded.
function tree(at, other, depth = 0) {
  const deepest = 25;
  const node = trace.nodes[at];
  const inputs = node.inputs ?? [];
  const below = from => inputs.map(input => tree(input, other, from));
  const folded = inputs.length > 0 && (other.has(at) || depth > deepest);
  return h("div", { class: "tree" },
    operator(node, [], other.has(at) ? "faint" : "changed"),
    folded ? expander("show inputs", () => below(0)) : below(depth + 1));
}

function subplans(root) {
  const found = new Set([root]);
  for (const at of found) {
    for (const input of trace.nodes[at].inputs ?? []) found.add(input);
  }
  return found;
}

// shapes numbers the nodes, alike for those that differ only in projections, lists of columns and
// filters without conditions. A node's inputs come before it.
function shapes() {
  const numbers = new Map();
  const shapeOf = [];
  for (const node of trace.nodes) {
    const inputs = (node.inputs ?? []).map(input => shapeOf[input]);
    const text = node.text.filter(line => !line.startsWith("cols:")).join("\n");
    const key = inputs + " " + text;
    if (!numbers.has(key)) numbers.set(key, numbers.size);
    const passesRows = node.text[0] === "Project" || node.text[0] === "Trim" || text === "Filter";
    shapeOf.push(passesRows ? inputs[0] : numbers.get(key));
  }
  return shapeOf;
}

// trivialRuns splits the steps into runs: several trivial ones, or any one alone.
function trivialRuns(steps) {
  const shapeOf = shapes();
  const firstOfRule = new Map(steps.toReversed().map(step => [step.rule, step]));
  const keepsShape = step => trace.nodes[step.before].scalar || shapeOf[step.before] === shapeOf[step.after];
  // The step that set it off shows its result already.
  const repeats = step => step.within && firstOfRule.get(step.rule) !== step;
  const isTrivial = step => step.exploring || keepsShape(step) || repeats(step);
  const runs = [];
  for (const [i, step] of steps.entries()) {
    if (i > 0 && isTrivial(step) && isTrivial(steps[i - 1])) runs.at(-1).push(step);
    else runs.push([step]);
  }
  return runs;
}

function stepRow(step) {
  return [
    h("div", {}, h("span", {}, faint(step.number), " ", step.rule), step.exploring && tag("exploring")),
    h("div", { class: "faint" }, h("span", {}, trace.nodes[step.before].text.join(" "))),
  ];
}

function foldRow({ run }) {
  const rules = new Set(run.map(step => step.rule));
  return [
    h("div", { class: "fold" }, faint(`▸ ${count(run.length, "trivial rewrite")}`)),
    h("div", { class: "faint" }, h("span", {}, [...rules].join(", "))),
  ];
}

function stepDetails(step) {
  return [
    h("h2", {}, `${step.number}. `, ruleLink(step.rule)),
    step.within && h("p", { class: "faint" }, "On what ", ruleLink(step.within), " built."),
    h("div", { class: "sides" },
      h("div", { class: "before" }, h("h3", {}, "Before"), tree(step.before, subplans(step.after))),
      h("div", { class: "after" }, h("h3", {}, "After, and normalized again"), tree(step.after, subplans(step.before)))),
    ruleSource(step.rule),
  ];
}

function rewritesView() {
  const steps = trace.steps.map((step, i) => ({ ...step, number: i + 1 }));
  const runs = trivialRuns(steps);
  // A fold leads to its first step, and the run that holds the picked step is open.
  const fold = picked => runs.flatMap(run => (run.length === 1 || run.includes(picked) ? run : { run, number: run[0].number }));
  const view = browser("rewrites", steps, {
    hint: "Find by rule, tag, operator or column",
    empty: "No rule rewrote this query.",
    key: step => step.number,
    words: step => [ruleWords(step.rule), step.exploring && "exploring", trace.nodes[step.before].text, trace.nodes[step.after].text],
    row: item => (item.run ? foldRow(item) : stepRow(item)),
    details: stepDetails,
    fold,
  });
  // Opening on a trivial step would unfold its run.
  const first = String(runs.find(run => run.length === 1)?.[0].number);
  return { ...view, show: state => view.show(state.item || state.q ? state : { ...state, item: first }) };
}
