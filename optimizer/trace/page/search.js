
// searcher returns a function that gives the items whose words hold every term of a search.
function searcher(items, words) {
  const texts = new Map();
  const textOf = item => {
    if (!texts.has(item)) {
      const distinct = new Set(words(item).flat(Infinity).filter(Boolean));
      texts.set(item, [...distinct].join(" ").toLowerCase());
    }
    return texts.get(item);
  };
  return search => {
    const tests = search.toLowerCase().split(/\s+/).filter(Boolean).map(termTest);
    return items.filter(item => tests.every(test => test(textOf(item))));
  };
}

// termTest matches a part of a word, but a group's name only whole: G12 is not G120.
function termTest(term) {
  if (!/^g\d+$/.test(term)) return text => text.includes(term);
  const whole = new RegExp(`\\b${term}\\b`);
  return text => whole.test(text);
}

const searchBox = (hint, input) => h("input", { type: "search", placeholder: hint, "aria-label": hint, input });
