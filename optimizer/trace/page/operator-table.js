
// operatorColumns lists the columns that the run has figures for. Each sorts by its value.
function operatorColumns() {
  const ran = data.plan.actual !== undefined;
  const name = node => [link("plan", node.id, node.brief[0]), " ", faint(node.brief[1])];
  const miss = node => missTag(node) ?? (node.miss && missText(node.miss));
  return [
    { name: "operator", isText: true, value: node => node.text[0], show: name },
    timed && { name: "time", value: node => node.time_ms, show: node => [milliseconds(node.time_ms), " · ", percent(node.share)] },
    { name: "cost", value: node => node.own, show: node => percent(node.costShare) },
    { name: "estimate", value: node => node.rows, show: node => number(node.rows) },
    ran && { name: "actual", value: node => node.actual, show: node => number(node.actual) },
    ran && { name: "miss", value: node => node.miss?.factor, show: node => miss(node) || faint(node.cut_by ? "cut" : "unknown") },
  ].filter(Boolean);
}

// operatorTable lists the operators that a search found, in the order of a column. A sort is that
// column's name, after a minus if it descends.
function operatorTable(nodes) {
  const columns = operatorColumns();
  const columnOf = sort => columns.find(column => column.name === sort?.replace(/^-/, ""));
  let sort = timed ? "-time" : "-cost";
  let found = new Set(nodes);

  const rows = nodes.map(node => h("tr", {}, columns.map(column => (column.isText ? cell : figure)(column.show(node)))));
  const body = h("tbody", {});
  const headings = columns.map(column => h("th", { class: !column.isText && "number" }, h("button", { click: () => sortBy(column) }, column.name)));
  const head = h("thead", {}, h("tr", {}, headings));
  const pane = h("div", { class: "operators" }, h("table", {}, head, body));

  function sortBy(column) {
    const descends = columnOf(sort) === column ? !sort.startsWith("-") : !column.isText;
    sort = (descends ? "-" : "") + column.name;
    draw();
    pane.scrollTop = 0;
  }

  function draw() {
    const { value } = columnOf(sort);
    const sign = sort.startsWith("-") ? -1 : 1;
    const known = [...found].filter(node => value(node) !== undefined);
    const unknown = [...found].filter(node => value(node) === undefined);
    known.sort((a, b) => sign * ((value(a) > value(b)) - (value(a) < value(b))));
    const wanted = [...known, ...unknown].map(node => rows[node.id]);
    // Moving a row would take the focus from its link.
    const unchanged = wanted.length === body.children.length && wanted.every((row, i) => row === body.children[i]);
    if (!unchanged) body.replaceChildren(...wanted);
    for (const heading of headings) heading.ariaSort = null;
    headings[columns.indexOf(columnOf(sort))].ariaSort = sign < 0 ? "descending" : "ascending";
  }

  return {
    pane,
    state: () => ({ sort, list: pane.scrollTop }),
    narrow(to) {
      found = to;
      draw();
    },
    show(picked, state) {
      if (columnOf(state.sort)) sort = state.sort;
      draw();
      for (const node of nodes) rows[node.id].ariaCurrent = node === picked ? "true" : null;
      if (state.list !== undefined) pane.scrollTop = state.list;
      else if (found.has(picked)) reveal(pane, rows[picked.id], head.offsetHeight);
    },
  };
}
