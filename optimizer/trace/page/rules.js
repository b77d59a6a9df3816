
const outcomeStyles = { won: "good", rewrote: "good", lost: "warn", "out of budget": "warn" };
const outcomeTag = rule => tag(rule.outcome, outcomeStyles[rule.outcome]);
const ruleCounts = rule => `${rule.kind} · tried ${number(rule.tried)} · fired ${number(rule.fired)}`;

function guardRow(guard) {
  const examples = (guard.examples ?? []).map(example => h("div", { class: "op faint" }, "refused " + example));
  const doc = guard.refused > 0 && guard.doc && h("p", { class: "doc" }, guard.doc);
  return h("tr", {}, cell(operator({ text: [guard.text] }), doc, examples), figure(number(guard.passed)), figure(number(guard.refused)));
}

function ruleDetails(rule) {
  const searchLink = (tab, text, words) => h("a", { href: `#${tab}?q=${encodeURIComponent(words)}` }, text);
  const results = ["normalize", "phase", "pass"].includes(rule.kind) ? "rewrites" : "memo";
  const explored = explorations.some(step => step.rule === rule.name);
  return [
    h("h2", {}, rule.name, " ", outcomeTag(rule)),
    h("p", { class: "faint" }, `${ruleCounts(rule)} · ${rule.ms.toFixed(3)} ms`),
    rule.tags && h("p", {}, faint("Tags:"), spaced(rule.tags.map(name => searchLink("rules", name, name)))),
    h("p", {}, rule.reason.split(/\bG(\d+)\b/).map((part, i) => (i % 2 ? groupLink(part) : part))),
    h("p", { class: "stepper" },
      rule.fired > 0 && searchLink(results, "See what it made", rule.name),
      explored && searchLink("exploration", "Step through it", rule.name)),
    rule.guards && table(["guard", "#passed", "#refused"], rule.guards, guardRow),
    ruleSource(rule.name),
  ];
}

function rulesView() {
  const rules = trace.rules.toSorted((a, b) => b.ms - a.ms);
  return browser("rules", rules, {
    hint: "Find by name, tag, kind or outcome",
    key: rule => rule.name,
    words: rule => [ruleWords(rule.name), rule.kind, rule.outcome],
    row: rule => [
      h("div", {}, h("span", {}, rule.name), outcomeTag(rule)),
      h("div", { class: "faint" }, h("span", {}, ruleCounts(rule)), rule.ms.toFixed(3) + " ms"),
      h("span", { class: "bar", style: `width:${(100 * rule.ms) / (rules[0].ms || 1)}%` }),
    ],
    details: ruleDetails,
  });
}
