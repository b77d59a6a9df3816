
// longList is a list of links, of which only those in sight exist. So it is one stop for Tab, and the
// arrow keys move within it.
function longList({ label, href, row, pick }) {
  const rowHeight = 46;
  const spacer = h("div", {});
  let items = [];
  let current;

  const drawRow = (item, at) => h("a", {
    class: "row", id: "row" + at, href: href(item), style: `top:${at * rowHeight}px`, tabindex: "-1",
    role: "option", "aria-selected": String(item === current),
  }, row(item));

  const draw = () => {
    spacer.style.height = items.length * rowHeight + "px";
    const first = Math.floor(element.scrollTop / rowHeight);
    const inSight = items.slice(first, first + Math.ceil(window.innerHeight / rowHeight) + 1);
    spacer.replaceChildren(...inSight.map((item, i) => drawRow(item, first + i)));
    if (!items.length) spacer.append(h("div", { class: "row faint" }, "Nothing here."));
  };

  const keydown = event => {
    const page = Math.floor(element.clientHeight / rowHeight);
    const move = { ArrowDown: 1, ArrowUp: -1, PageDown: page, PageUp: -page, End: Infinity, Home: -Infinity }[event.key];
    if (!move || event.altKey || !items.length) return;
    event.preventDefault();
    const at = Math.max(items.indexOf(current) + move, 0);
    pick(items[Math.min(at, items.length - 1)]);
  };

  // A row loses the focus when it is drawn again, so the list takes it.
  const focusin = () => element.focus({ preventScroll: true });
  const element = h("div", { class: "list", role: "listbox", "aria-label": label, tabindex: "0", scroll: draw, keydown, focusin }, spacer);

  return {
    element,
    // show scrolls to a position if it is given one, and otherwise to the picked item.
    show(shown, picked, position) {
      items = shown;
      current = picked;
      spacer.style.height = items.length * rowHeight + "px";
      const at = items.indexOf(current);
      const top = at * rowHeight - element.scrollTop;
      if (position !== undefined) element.scrollTop = position;
      else if (top < 0 || top + rowHeight > element.clientHeight) element.scrollTop += top - element.clientHeight / 2;
      element.setAttribute("aria-activedescendant", "row" + at);
      draw();
    },
  };
}
