"use strict";

// h makes an element. Its children become text unless they are elements, so no data is ever parsed as HTML.
function h(tag, attributes, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name, value);
    else if (value) element.setAttribute(name, value);
  }
  for (const child of children.flat(3)) if (child || child === 0) element.append(child);
  return element;
}

const grouped = new Intl.NumberFormat("en", { maximumFractionDigits: 0 });
const number = n => (n >= 1e12 ? n.toExponential(2) : grouped.format(n));
const faint = (...text) => h("span", { class: "faint" }, text);
const groupLink = id => h("a", { href: "#memo/" + id }, "G" + id);

// operator shows a heading, the groups that it reads, and its other fields.
const operator = ({ text }, groups = [], style = "") =>
  h("div", { class: "op " + style }, h("b", {}, text[0]), groups.map(id => [" ", groupLink(id)]),
    text.slice(1).map(line => h("div", { class: "faint" }, line)));

const box = { width: 236, height: 62, across: 250, down: 78 };

// layOut gives each node a column and a level. Subtrees are pushed apart only as far as their outlines need.
function layOut(root) {
  const nodes = [root];
  root.level = 0;
  for (const node of nodes) for (const input of node.inputs) nodes.push(Object.assign(input, { parent: node, level: node.level + 1 }));
  for (const node of nodes.toReversed()) {
    const left = [], right = [];
    for (const input of node.inputs) {
      input.shift = input.left.reduce((most, edge, i) => (i < right.length ? Math.max(most, right[i] + 1 - edge) : most), 0);
      input.left.forEach((edge, i) => {
        left[i] ??= edge + input.shift;
        right[i] = input.right[i] + input.shift;
      });
      input.left = input.right = null;
    }
    const middle = (node.inputs.at(-1)?.shift ?? 0) / 2;
    for (const input of node.inputs) input.shift -= middle;
    node.left = [0, ...left.map(edge => edge - middle)];
    node.right = [0, ...right.map(edge => edge - middle)];
  }
  for (const node of nodes) node.column = node.parent ? node.parent.column + node.shift : -Math.min(...root.left);
  return nodes;
}

// qError is the factor by which an estimate is off. A scan with runtime filters is meant to give fewer rows.
function qError({ rows, actual, text, inputs }) {
  const ratio = Math.max(rows, 1) / Math.max(actual ?? rows, 1);
  const filtered = !inputs.length && text.some(line => line.startsWith("filters:"));
  return Math.max(filtered ? 1 : ratio, 1 / ratio);
}

function edges(nodes, width, height) {
  const svg = "http://www.w3.org/2000/svg", drawing = document.createElementNS(svg, "svg");
  drawing.setAttribute("width", width);
  drawing.setAttribute("height", height);
  const centre = node => node.column * box.across + box.width / 2;
  for (const node of nodes.slice(1)) {
    const path = document.createElementNS(svg, "path"), top = node.parent.level * box.down + box.height, bottom = node.level * box.down;
    path.setAttribute("d", `M${centre(node.parent)} ${top}V${(top + bottom) / 2}H${centre(node)}V${bottom}`);
    path.setAttribute("stroke-width", 1 + Math.min(Math.log10(1 + (node.actual ?? node.rows)), 7));
    drawing.append(path);
  }
  return drawing;
}

function planView({ plan, sql }) {
  const nodes = layOut(plan), details = h("div", {}, h("p", { class: "faint" }, "Click an operator for its fields and its alternatives."));
  const width = nodes.reduce((most, node) => Math.max(most, node.column), 0) * box.across + box.width;
  const height = nodes.at(-1).level * box.down + box.height;
  const rows = node => [number(node.rows), " est.", node.actual !== undefined && [" · ", h("b", {}, number(node.actual)), " actual"]];
  const own = node => Math.max(node.inputs.reduce((cost, input) => cost - input.cost, node.cost), 0);
  const pick = (node, element) => {
    canvas.querySelector("[aria-current]")?.removeAttribute("aria-current");
    element.setAttribute("aria-current", "true");
    details.replaceChildren(operator(node), h("p", {}, "Rows: ", rows(node)),
      h("p", {}, `Cost: ${number(node.cost)}, of which its own is ${number(own(node))}`),
      h("p", {}, node.group !== undefined && ["Alternatives: ", groupLink(node.group)]));
  };
  const canvas = h("div", { class: "canvas", style: `width:${width}px;height:${height}px` }, edges(nodes, width, height), nodes.map(node =>
    h("button", {
      class: "box " + (qError(node) >= 100 ? "bad" : qError(node) >= 10 ? "warn" : ""),
      style: `left:${node.column * box.across}px;top:${node.level * box.down}px;width:${box.width}px;height:${box.height}px`,
      click: event => pick(node, event.currentTarget),
    }, h("div", {}, h("b", {}, node.text[0]), faint(` ${Math.round((100 * own(node)) / (plan.cost || 1))}%`)),
    h("div", { class: "faint" }, node.text.slice(1).find(line => !line.startsWith("cols:")) ?? node.text[1] ?? "\u00a0"), h("div", {}, rows(node)))));

  let scale = 1;
  const zoom = to => (canvas.style.zoom = scale = Math.min(Math.max(to, 0.05), 2));
  const fitting = () => Math.min((section.clientWidth - 32) / width, (section.clientHeight - 32) / height, 1);
  const section = h("section", {}, h("div", { class: "zoom" },
    h("button", { click: () => zoom(scale / 1.25), "aria-label": "Zoom out" }, "−"), " ",
    h("button", { click: () => zoom(scale * 1.25), "aria-label": "Zoom in" }, "+"), " ",
    h("button", { click: () => zoom(fitting()) }, "Fit")), canvas);
  const legend = "Percentages are shares of the cost. An estimate that is off by 10 times is amber, and by 100 red. " +
    "A runtime filter (rf) or a limit drops rows that the estimate still counts.";
  return {
    parts: [h("aside", { class: "notes" }, h("h3", {}, "Operator"), details, h("h3", {}, "Query"), h("pre", { id: "sql" }, sql),
      h("h3", {}, "Key"), h("p", { class: "faint" }, legend)), section],
    show() {
      const smallestLegible = 0.75;
      zoom(Math.max(fitting(), smallestLegible));
      section.scrollLeft = (plan.column * box.across + box.width / 2) * scale - section.clientWidth / 2;
    },
  };
}
