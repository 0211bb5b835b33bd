
// Plots, and the flame graph of a tree.

// Round numbers that cover the range.
function ticks(low, high, isWhole) {
  const rough = (high - low || Math.abs(high) || 1) / 6;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = Math.max([1, 2, 5, 10].find((factor) => factor * power >= rough) * power, isWhole ? 1 : 0);
  const first = Math.floor(low / step);
  const length = Math.min(Math.max(Math.ceil(high / step) - first, 1) + 1, 20);
  return Array.from({ length }, (_, i) => Number(((first + i) * step).toPrecision(15)));
}

const extent = (numbers) => numbers.reduce(([low, high], x) => [Math.min(low, x), Math.max(high, x)], [Infinity, -Infinity]);

// `points` have `x`, `y`, a `label` and perhaps a `link`. Where `x` is text, each value gets a place.
// `kind` is "dots", "line" or "bars".
function plot(points, { kind, xTitle, yTitle, format }) {
  const [width, height, left, right, top, bottom] = [1200, 290, 84, 30, 12, 46];
  const names = points.some((point) => typeof point.x === "string") && [...new Set(points.map((point) => point.x))].sort(naturally);
  const places = new Map(names ? names.map((name, i) => [name, i]) : []);
  const xOf = (point) => (names ? places.get(point.x) : point.x);
  let [xLow, xHigh] = extent(points.map(xOf));
  const xTicks = ticks(xLow, xHigh, points.every((point) => Number.isInteger(xOf(point)))).filter((x) => x >= xLow && x <= xHigh);
  const margin = names || kind === "bars" ? 0.6 : (xHigh - xLow) / 50 || 1;
  [xLow, xHigh] = [xLow - margin, xHigh + margin];
  const [yLow, yHigh] = extent(points.map((point) => point.y));
  const yTicks = ticks(Math.min(yLow, 0), Math.max(yHigh, 0));
  const toX = (x) => left + ((x - xLow) / (xHigh - xLow)) * (width - left - right);
  const toY = (y) => height - bottom - ((y - yTicks[0]) / (yTicks.at(-1) - yTicks[0])) * (height - top - bottom);
  const tickText = (x) => (!names ? String(x) : names[x].length > 24 ? `…${names[x].slice(-23)}` : names[x]);

  function mark(point) {
    const [x, y, title] = [toX(xOf(point)), toY(point.y), svg("title", {}, `${point.label}: ${format(point.y)}`)];
    const barWidth = Math.max(0.8 * (toX(1) - toX(0)), 1);
    const shape =
      kind === "bars"
        ? svg("rect", { x: x - barWidth / 2, y: Math.min(y, toY(0)), width: barWidth, height: Math.abs(toY(0) - y) }, title)
        : svg("circle", { cx: x, cy: y, r: kind === "line" ? 2 : 4 }, title);
    // The table has the same links, for the keyboard.
    return point.link ? svg("a", { href: point.link, tabindex: -1 }, shape) : shape;
  }

  return svg(
    "svg",
    { class: "chart", viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": `${yTitle} against ${xTitle}` },
    yTicks.map((y) => svg("line", { x1: left, x2: width - right, y1: toY(y), y2: toY(y) })),
    yTicks.map((y) => svg("text", { x: left - 8, y: toY(y) + 4, "text-anchor": "end" }, format(y))),
    xTicks.map((x) => svg("text", { x: toX(x), y: height - bottom + 18, "text-anchor": "middle" }, tickText(x))),
    svg("text", { x: (left + width - right) / 2, y: height - 6, "text-anchor": "middle" }, xTitle),
    kind === "line" && svg("polyline", { points: points.map((point) => `${toX(point.x)},${toY(point.y)}`).join(" ") }),
    points.map(mark),
  );
}

// The same classes as in a flame graph file; see flame_graph.cpp.
function frameColour(node, hasBaseline) {
  if (!hasBaseline) return `h${new TextEncoder().encode(node.name).reduce((hash, byte) => (hash * 31 + byte) % 65521, 0) % 8}`;
  if (!node.baselineTotal) return "slower3";
  const change = node.total / node.baselineTotal - 1;
  const size = Math.abs(change);
  return size < 0.02 ? "same" : (change > 0 ? "slower" : "faster") + (size < 0.1 ? 1 : size < 0.25 ? 2 : 3);
}

function flameGraph(root, format, hasBaseline) {
  const graph = svg("svg", { class: "flame", width: "100%" });
  let rows = 0;
  for (const waiting = root.total > 0 ? [[root, 0]] : []; waiting.length > 0; ) {
    const [node, left] = waiting.pop();
    const share = node.total / root.total;
    const change = !hasBaseline ? "" : node.baselineTotal ? `, ${signedPercent(node.total / node.baselineTotal - 1)}` : ", new";
    const place = { x: `${100 * left}%`, y: 20 * node.depth, width: `${100 * share}%`, height: 19 };
    graph.append(
      svg(
        "svg",
        { class: `frame ${frameColour(node, hasBaseline)}`, ...place },
        svg("title", {}, `${node.name}: ${format(node.total)} (${percent(share)}), self ${format(node.self)}${change}`),
        svg("rect", { width: "100%", height: 19 }),
        svg("text", { x: 4, y: 14 }, node.name),
      ),
    );
    rows = Math.max(rows, node.depth + 1);
    let end = left + (node.total - node.self) / root.total;
    for (const child of [...node.children].reverse()) {
      end -= child.total / root.total;
      if (child.total >= root.total * 1e-4) waiting.push([child, Math.max(end, 0)]);
    }
  }
  graph.setAttribute("height", 20 * rows);
  return graph;
}
