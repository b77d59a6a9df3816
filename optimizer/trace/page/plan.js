
const operatorLink = node => link("plan", node.id, node.brief[0]);
const operatorLinks = nodes => nodes.map((node, i) => [i > 0 && ", ", operatorLink(node)]);

// cause says where something that cut an operator's rows came from.
function cause(name) {
  if (name === "not run") return "It did not run.";
  if (name === "limit") return "A limit, or another operator above, did not need all its rows.";
  const source = publisherOf(name);
  return [`Runtime filter ${name}`, source && [", from ", operatorLink(source), " ", faint(source.brief.slice(1).join(", "))]];
}

// operatorDetails puts the figures before the fields, which can be very long.
function operatorDetails(node) {
  const paragraph = (...content) => h("p", {}, content);
  const causes = node.cut_by ?? (timed ? [] : node.applies ?? []);
  const built = node.inputs[node.build];
  return [
    h("h2", {}, node.brief[0]),
    timed && paragraph(`Time: ${milliseconds(node.time_ms)}, ${percent(node.share)} of all`),
    paragraph(`Cost: ${number(node.own)}, ${percent(node.costShare)} of all. With inputs: ${number(node.cost)}`),
    paragraph("Rows: ", rowsText(node), " ", missTag(node)),
    node.group !== undefined && paragraph("Alternatives: ", groupLink(node.group)),
    built && paragraph("Build side: ", operatorLink(built)),
    causes.length > 0 && [h("h3", {}, "The estimate counts rows that these may drop"), causes.map(name => paragraph(cause(name)))],
    node.publishes && [
      h("h3", {}, "Runtime filters that it makes"),
      node.publishes.map(name => paragraph(name, " for ", operatorLinks(appliersOf(name)))),
    ],
    h("h3", {}, "Fields"),
    operator(node),
  ];
}

function planKey() {
  const entry = (...content) => h("span", {}, content);
  return h("div", { class: "key" },
    entry(h("span", { class: "heat" }), timed ? " share of time" : " share of cost"),
    data.plan.actual !== undefined && entry(tag("10×", "warn"), tag("100×", "bad"), " estimate off"),
    entry(h("b", {}, "build"), " side held in memory"),
    entry(h("span", { class: "dashes" }), " runtime filter (rf)"),
    timed && entry(h("span", { class: "filtering" }, "cut"), " rows dropped early"));
}

function planView() {
  const nodes = planOperators;
  const costliest = nodes.reduce((most, node) => (node.share > most.share ? node : most));
  const drawing = diagram(nodes);
  const listing = operatorTable(nodes);
  const details = h("div", { id: "details" });
  let picked;

  const find = searcher(nodes, node => [node.text, node.cut_by, node.group !== undefined && "G" + node.group]);
  const narrow = () => {
    const found = new Set(find(search.value));
    drawing.dimAllBut(found);
    listing.narrow(found);
  };
  const search = searchBox("Find by operator, table or column", narrow);
  const notes = h("div", { class: "notes", tabindex: "0" }, details, h("h3", {}, "Query"), h("pre", { id: "sql" }, data.sql));
  const toolbar = h("div", { class: "toolbar" }, planKey(), drawing.buttons);

  return {
    parts: [h("aside", {}, search, notes), h("div", { class: "plan" }, toolbar, drawing.pane, listing.pane)],
    state: () => ({ item: picked.id, q: search.value, ...drawing.state(), ...listing.state(), notes: notes.scrollTop }),
    show(state) {
      picked = nodes.find(node => String(node.id) === state.item) ?? costliest;
      search.value = state.q ?? search.value;
      narrow();
      if (details.contains(document.activeElement)) notes.focus();
      details.replaceChildren(h("div", {}, operatorDetails(picked)));
      notes.scrollTop = state.notes ?? 0;
      drawing.show(picked, state);
      listing.show(picked, state);
    },
  };
}
