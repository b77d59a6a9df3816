
// browser is a view with a list that can be searched, beside the details of one item. Fold, if given,
// returns what to list when there is no search.
function browser(tab, items, { key, row, words, details, hint, fold, empty }) {
  const find = searcher(items, words);
  let current;
  // opened lists the expanders that were clicked in the details, so that an address can click them again.
  let opened = [];

  const listed = () => (fold && !search.value.trim() ? fold(current) : find(search.value));
  const search = searchBox(hint, () => list.show(listed(), current, 0));
  const list = longList({
    label: tab,
    href: item => `#${tab}/${encodeURIComponent(key(item))}`,
    row,
    pick: item => show({ item: String(key(item)) }),
  });

  const section = h("section", { tabindex: "0", "aria-label": "Details" });
  const expanders = () => [...section.querySelectorAll(".expander")];
  const noteOpened = event => {
    const at = expanders().indexOf(event.target);
    if (at >= 0) opened.push(at);
  };
  section.addEventListener("click", noteOpened, { capture: true });

  function show(state) {
    search.value = state.q ?? search.value;
    const found = find(search.value);
    current = items.find(item => String(key(item)) === state.item) ?? found[0];
    // A link may lead to an item that the last search left out.
    if (state.q === undefined && current && !found.includes(current)) search.value = "";
    list.show(listed(), current, state.list);

    // Keep the focus in the details when one of their links replaces them.
    if (section.contains(document.activeElement)) section.focus();
    section.replaceChildren(h("div", {}, current ? details(current) : !items.length && empty));
    opened = [];
    for (const at of state.open?.match(/\d+/g) ?? []) expanders()[at]?.click();
    section.scrollTop = state.y ?? 0;
  }

  const state = () => ({
    item: current && key(current),
    q: search.value,
    list: list.element.scrollTop,
    y: section.scrollTop,
    open: opened.join(".") || undefined,
  });
  return { parts: [h("aside", {}, search, list.element), section], show, state };
}
