
// The plan's operators, with what the page works out about them.
const timed = data.plan.time_ms !== undefined;

// listOperators numbers the operators level by level, and gives each its share of the time, or else of the cost.
function listOperators(root) {
  const nodes = [root];
  root.level = 0;
  for (const [id, node] of nodes.entries()) {
    node.id = id;
    node.own = Math.max(node.inputs.reduce((cost, input) => cost - input.cost, node.cost), 0);
    node.miss = missOf(node);
    for (const input of node.inputs) {
      input.parent = node;
      input.level = node.level + 1;
      nodes.push(input);
    }
  }
  const totalTime = nodes.reduce((sum, node) => sum + (node.time_ms ?? 0), 0);
  for (const node of nodes) {
    node.costShare = node.own / (root.cost || 1);
    node.share = timed ? node.time_ms / (totalTime || 1) : node.costShare;
  }
  return nodes;
}

// missOf returns the factor by which an estimate is known to be off, if any. Where something above dropped
// rows early, the actual rows are a lower bound, and can only prove an estimate too low.
function missOf({ rows, actual, unfiltered_rows }) {
  if (actual === undefined) return undefined;
  const ratio = Math.max(actual, 1) / Math.max(rows, 1);
  const exact = typeof unfiltered_rows === "number";
  if (ratio > 1) return { factor: ratio, direction: "low", exact };
  return exact ? { factor: 1 / ratio, direction: "high", exact } : undefined;
}

function missText({ factor, direction, exact }) {
  if (factor < 1.05) return exact ? "right" : "";
  const times = factor < 10 ? factor.toFixed(1) : number(factor);
  return `${exact ? "" : "≥"}${times}× ${direction}`;
}

function missTag({ miss }) {
  if (!miss || miss.factor < 10) return undefined;
  return tag(missText(miss), "miss " + (miss.factor >= 100 ? "bad" : "warn"));
}

function rowsText({ rows, actual }) {
  return [number(rows), " est.", actual !== undefined && [" · ", h("b", {}, number(actual)), " actual"]];
}

// cutText says what dropped an operator's rows early.
function cutText({ cut_by }) {
  if (!cut_by) return "";
  return cut_by[0] === "not run" ? "not run" : "cut by " + cut_by.join(", ");
}

const planOperators = listOperators(data.plan);
const publisherOf = filter => planOperators.find(node => node.publishes?.includes(filter));
const appliersOf = filter => planOperators.filter(node => node.applies?.includes(filter));
