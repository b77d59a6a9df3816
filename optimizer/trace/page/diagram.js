
function svg(name, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", name);
  for (const [key, value] of Object.entries(attributes)) element.setAttribute(key, value);
  element.append(...children);
  return element;
}

const centreOf = node => node.x + boxWidth / 2;

// rowEdge joins a node to its parent. It is thicker for more rows.
function rowEdge(node) {
  const { parent } = node;
  const path = `M${centreOf(parent)} ${parent.y + parent.height}V${node.y - gap.down * 0.65}H${centreOf(node)}V${node.y}`;
  const thickness = 1 + Math.min(Math.log10(1 + (node.actual ?? node.rows)), 7);
  const edge = svg("g", {}, svg("path", { d: path, "stroke-width": thickness }));
  if (parent.inputs[parent.build] === node) {
    edge.append(svg("text", { class: "build", x: centreOf(node) + 8, y: node.y - 3, "data-node": node.id }, "build"));
  }
  return edge;
}

// filterEdges join each operator that publishes runtime filters to the scans that apply them.
function filterEdges(source) {
  const targets = new Set((source.publishes ?? []).flatMap(appliersOf));
  return [...targets].map(target => {
    const side = target.x > source.x ? 1 : -1;
    const from = { x: centreOf(source) + (side * boxWidth) / 2, y: source.y + source.height / 2 };
    const to = { x: centreOf(target) + side * boxWidth * 0.3, y: target.y };
    const path = `M${from.x} ${from.y}C${from.x + side * 40} ${from.y} ${to.x} ${to.y - 60} ${to.x} ${to.y}m-4 -7l4 7l4 -7`;
    return svg("path", { class: "filter", d: path, "data-from": source.id, "data-to": target.id });
  });
}

// boxLines returns the lines of an operator's box. A line's first part is cut if it is long, and never its second.
function boxLines(node) {
  const mostFields = 4;
  const line = (style, first, second) => h("div", { class: style }, h("span", {}, first), second && h("span", {}, second));
  const [heading, ...fields] = node.brief.map(text => text.replace(/[\r\n]/g, "↵"));
  const hidden = fields.length - mostFields;
  const more = i => i === mostFields - 1 && hidden > 0 && `+${hidden} more`;
  const miss = missTag(node);
  const cut = cutText(node) || (!timed && node.applies && "applies " + node.applies.join(", "));
  return [
    line("heading", h("b", {}, heading), h("b", {}, percent(node.share))),
    ...fields.slice(0, mostFields).map((field, i) => line("faint", field, more(i))),
    line("", rowsText(node)),
    (timed || miss) && line("", timed && milliseconds(node.time_ms), miss),
    cut && line("filtering", cut),
    node.publishes && line("filtering", "makes " + node.publishes.join(", ")),
  ].filter(Boolean);
}

// diagram draws the plan in a pane that scrolls and zooms.
function diagram(nodes) {
  const lineHeight = 17;
  const boxPadding = 10;
  const lines = nodes.map(boxLines);
  const size = layOut(nodes, node => lines[node.id].length * lineHeight + boxPadding);
  const boxes = nodes.map(node => h("a", {
    class: "box", href: "#plan/" + node.id,
    style: `left:${node.x}px;top:${node.y}px;width:${boxWidth}px;height:${node.height}px;--share:${node.share.toFixed(4)}`,
  }, lines[node.id]));
  const filters = nodes.flatMap(filterEdges);
  const edges = svg("svg", size, ...nodes.slice(1).map(rowEdge), ...filters);
  const canvas = h("div", { class: "canvas", style: `width:${size.width}px;height:${size.height}px` }, edges, boxes);
  const pane = h("div", { class: "diagram" }, canvas);

  let scale;
  const margin = 32;
  const fitting = () => Math.min((pane.clientWidth - margin) / size.width, (pane.clientHeight - margin) / size.height, 1);
  const setScale = to => {
    scale = Number(Math.min(Math.max(to, 0.05), 2).toFixed(3));
    canvas.style.zoom = scale;
  };
  // zoom keeps the middle of the pane where it is.
  const zoom = to => {
    const x = (pane.scrollLeft + pane.clientWidth / 2) / scale;
    const y = (pane.scrollTop + pane.clientHeight / 2) / scale;
    setScale(to);
    pane.scrollTo(x * scale - pane.clientWidth / 2, y * scale - pane.clientHeight / 2);
  };
  const buttons = h("div", { class: "zoom" },
    h("button", { click: () => zoom(scale / 1.25), "aria-label": "Zoom out" }, "−"),
    h("button", { click: () => zoom(scale * 1.25), "aria-label": "Zoom in" }, "+"),
    h("button", { click: () => zoom(fitting()) }, "Fit"));

  return {
    pane,
    buttons,
    state: () => ({ zoom: scale, x: pane.scrollLeft, y: pane.scrollTop }),
    dimAllBut(found) {
      for (const node of nodes) boxes[node.id].classList.toggle("dim", !found.has(node));
    },
    show(picked, state) {
      const smallestLegible = 0.75;
      setScale(state.zoom ?? scale ?? Math.max(fitting(), smallestLegible));
      markCurrent(canvas, boxes[picked.id]);
      for (const edge of filters) edge.classList.toggle("picked", [edge.dataset.from, edge.dataset.to].includes(String(picked.id)));
      if (state.y === undefined) reveal(pane, boxes[picked.id]);
      else pane.scrollTo(state.x ?? 0, state.y);
    },
  };
}
