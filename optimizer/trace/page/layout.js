
// assignColumns gives each node of a tree a column. The nodes come level by level. Subtrees are pushed
// apart only as far as their outlines need.
function assignColumns(nodes) {
  for (const node of nodes.toReversed()) {
    // An outline holds the least and the greatest column of each level.
    const left = [];
    const right = [];
    for (const input of node.inputs) {
      input.shift = input.left.reduce((most, edge, i) => (i < right.length ? Math.max(most, right[i] + 1 - edge) : most), 0);
      input.left.forEach((edge, i) => {
        left[i] ??= edge + input.shift;
        right[i] = input.right[i] + input.shift;
      });
      input.left = null;
      input.right = null;
    }
    const middle = (node.inputs.at(-1)?.shift ?? 0) / 2;
    for (const input of node.inputs) input.shift -= middle;
    node.left = [0, ...left.map(edge => edge - middle)];
    node.right = [0, ...right.map(edge => edge - middle)];
  }
  for (const node of nodes) node.column = node.parent ? node.parent.column + node.shift : -Math.min(...node.left);
}

const boxWidth = 250;
const gap = { across: 16, down: 28 };

// layOut gives each node its x, y and height in pixels, and returns the size of the whole.
function layOut(nodes, heightOf) {
  assignColumns(nodes);
  const tallest = [];
  for (const node of nodes) {
    node.height = heightOf(node);
    tallest[node.level] = Math.max(tallest[node.level] ?? 0, node.height);
  }
  const size = { width: 0, height: 0 };
  for (const node of nodes) {
    node.x = node.column * (boxWidth + gap.across);
    node.y = node.parent ? node.parent.y + tallest[node.parent.level] + gap.down : 0;
    size.width = Math.max(size.width, node.x + boxWidth);
    size.height = Math.max(size.height, node.y + node.height);
  }
  return size;
}
