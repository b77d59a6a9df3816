"use strict";

// h makes an element. Its children become text unless they are elements, so no data is ever parsed as HTML.
function h(tag, attributes, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name, value);
    else if (value) element.setAttribute(name, value);
  }
  for (const child of children.flat(Infinity)) {
    if (typeof child === "string") element.append(...isolated(child));
    else if (child || child === 0) element.append(child);
  }
  return element;
}

// These are the right-to-left scripts, and the characters that change direction.
const rightToLeft = /[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc\u200f\u202a-\u202e\u2066-\u2069\u{10800}-\u{10fff}\u{1e800}-\u{1efff}]/u;
const literalOrName = /((?<!\p{L})'(?:[^']|'')*'|"[^"]*"|[^\s.,:;()=<>+*/|'"#-]+)/u;

// isolated keeps each right-to-left name or literal from reordering its neighbours.
function isolated(text) {
  if (!rightToLeft.test(text)) return [text];
  return text.split(literalOrName).map(part => {
    if (!rightToLeft.test(part)) return part;
    const element = document.createElement("bdi");
    element.textContent = part;
    return element;
  });
}

const grouped = new Intl.NumberFormat("en", { maximumFractionDigits: 0 });
const number = n => (n >= 1e12 ? n.toExponential(2) : grouped.format(n));
const count = (n, noun) => `${number(n)} ${noun}${n === 1 ? "" : "s"}`;
const percent = share => (share > 0 && share < 0.01 ? "<1%" : Math.round(100 * share) + "%");
const milliseconds = ms => (ms >= 100 ? number(ms) : ms.toFixed(ms >= 1 ? 1 : 3)) + " ms";

const faint = (...content) => h("span", { class: "faint" }, content);
const tag = (text, style = "") => h("span", { class: "tag " + style }, text);
const cell = (...content) => h("td", {}, content);
const figure = (...content) => h("td", { class: "number" }, content);
const spaced = items => items.map(item => [" ", item]);
const link = (tab, item, ...content) => h("a", { href: `#${tab}/${encodeURIComponent(item)}` }, content);
const groupLink = id => link("memo", id, "G" + id);
const ruleLink = name => (name ? link("rules", name, name) : faint("the query"));

// operator shows a heading, the groups that it reads, and its other fields.
function operator({ text }, groups = [], style = "") {
  const fields = text.slice(1).map(line => h("div", { class: "faint" }, line));
  return h("div", { class: "op " + style }, h("b", {}, text[0]), spaced(groups.map(groupLink)), fields);
}

// expander is a button that gives way to what make returns.
function expander(label, make) {
  const expand = () => {
    const content = h("span", { tabindex: "-1" }, make());
    button.replaceWith(content);
    content.focus({ preventScroll: true });
  };
  const button = h("button", { class: "tag expander", click: expand }, label);
  return button;
}

// table shows a hundred rows at a time. A heading that starts with # is that of a column of numbers.
function table(headings, items, row) {
  const step = 100;
  const body = h("tbody", {});
  const add = () => {
    const shown = body.children.length;
    body.append(...items.slice(shown, shown + step).map(row));
    more.hidden = body.children.length >= items.length;
  };
  const more = h("button", { class: "expander", click: add }, `Show more of the ${number(items.length)}`);
  add();
  const heading = text => h("th", { class: text.startsWith("#") && "number" }, text.replace("#", ""));
  return h("div", {}, h("table", {}, h("thead", {}, h("tr", {}, headings.map(heading))), body), more);
}

// reveal scrolls a pane to put an element in its middle, unless that is in view already.
function reveal(pane, element, hiddenAtTop = 0) {
  const outer = pane.getBoundingClientRect();
  const inner = element.getBoundingClientRect();
  const left = inner.left - outer.left;
  const top = inner.top - outer.top;
  if (left < 0 || left + inner.width > pane.clientWidth) pane.scrollLeft += left - (pane.clientWidth - inner.width) / 2;
  if (top < hiddenAtTop || top + inner.height > pane.clientHeight) pane.scrollTop += top - (pane.clientHeight - inner.height) / 2;
}

// markCurrent makes one element the only picked one in its container.
function markCurrent(container, element) {
  container.querySelector("[aria-current]")?.removeAttribute("aria-current");
  element?.setAttribute("aria-current", "true");
}
