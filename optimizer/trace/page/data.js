
// What page.go wrote, and the look-ups that several tabs share.
const data = JSON.parse(document.getElementById("data").textContent);
const trace = data.trace;
const explorations = trace.explorations ?? [];
const rulesByName = new Map(trace.rules.map(rule => [rule.name, rule]));

const optionsOf = group => group.goals.flatMap(goal => goal.options);

// ruleWords are the words by which a search finds what a rule made.
const ruleWords = name => [name, rulesByName.get(name)?.tags];

function ruleSource(name) {
  const source = rulesByName.get(name)?.source;
  return source && [h("h3", {}, "Rule"), h("pre", {}, source)];
}
