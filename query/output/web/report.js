
// The views of a report. The address says which is shown, so that Back works.

const data = JSON.parse(document.getElementById("data").textContent);
const amount = data.isSeconds ? seconds : plainNumber;
const main = document.querySelector("main");
const heading = (text) => html("h1", { tabindex: -1 }, text);
const note = (...parts) => html("p", { class: "note" }, parts.filter(Boolean).join(" · "));
const sum = (numbers) => numbers.reduce((a, b) => a + b, 0);

// The tree of `paths`, which ascend from the root. `describe` gives a node's values by its index.
function treeOf(paths, describe, isInclusive = false) {
  const byPath = new Map();
  const nodes = paths.map((path, index) => {
    const parent = path === 0 ? undefined : byPath.get(data.paths[path][0]);
    const name = parent ? data.paths[path][1] : "all";
    const node = { index, name, parent, depth: parent ? parent.depth + 1 : 0, children: [], ...describe(index) };
    parent?.children.push(node);
    byPath.set(path, node);
    return Object.assign(node, { total: 0, baselineTotal: 0 });
  });
  for (const node of [...nodes].reverse()) {
    for (const [self, total] of [["self", "total"], ["baselineSelf", "baselineTotal"]]) {
      if (isInclusive) node[self] = Math.max(node[self] - node[total], 0);
      node[total] += node[self];
      if (node.parent) node.parent[total] += node[total];
    }
  }
  return nodes;
}

function pathText(node) {
  const names = [];
  for (; node.parent; node = node.parent) names.push(node.name);
  return names.reverse().join(" / ") || "All regions";
}

// One search box serves both.
function showFlameAndTree(nodes, columns, hasBaseline) {
  const tree = treeTable(nodes, columns);
  const graph = flameGraph(nodes[0], amount, hasBaseline);
  const status = html("p", { class: "note", "aria-live": "polite" }, flameHint);
  const search = searchBox("Search regions", (text) => [flame, tree].forEach((view) => view.search(text)));
  const legend = hasBaseline && note("Red is slower than before, blue is faster; the shades begin at 2%, 10% and 25%.");
  main.append(section("Flame graph", search, legend, graph, status), section("Call tree", tree.buttons, tree.element));
  const flame = animateFlame(graph, (text) => (status.textContent = text || flameHint));
}

// A section whose content follows a choice among `names`.
function choiceSection(title, label, names, draw) {
  const holder = html("div", {}, draw(0));
  const choose = (index) => holder.replaceChildren(...[draw(index)].flat());
  return section(title, names.length > 1 && chooser(label, names, choose), holder);
}

function ranksSection(run, nodes) {
  const largest = [...nodes].filter((node) => node.index < run.byRank[0].length).sort((a, b) => b.total - a.total).slice(0, 300);
  return choiceSection("Spread over ranks", "Region", largest.map(pathText), (choice) => {
    const values = run.byRank.map((totals) => totals[largest[choice].index]);
    const [[low, high], mean] = [extent(values), sum(values) / values.length];
    const points = run.ranks.map((rank, i) => ({ x: rank, y: values[i], label: `Rank ${rank}` }));
    return [
      plot(points, { kind: "bars", xTitle: "Rank", yTitle: data.metric, format: amount }),
      note(`Least ${amount(low)}`, `mean ${amount(mean)}`, `most ${amount(high)}`, mean > 0 && `the most is ${(high / mean).toFixed(2)} times the mean`),
    ];
  });
}

function loopsSection(loops) {
  const names = Object.keys(loops);
  return choiceSection(`${data.isSeconds ? "Time" : data.metric} per iteration`, "Loop", names, (choice) => {
    const { numbers, values, group } = loops[names[choice]];
    const points = numbers.map((x, i) => ({ x, y: values[i], label: `Iteration ${x}` }));
    const xTitle = `Iteration of ${names[choice]}${group > 1 ? ` (means of ${group})` : ""}`;
    return plot(points, { kind: "line", xTitle, yTitle: data.metric, format: amount });
  });
}

function metadataSection(title, entries) {
  const value = { title: "Value", value: (entry) => entry[1], cell: (entry) => html("td", { class: "wrap" }, entry[1]) };
  const table = sortableTable([{ title: "Name", value: (entry) => entry[0] }, value], (sorted) => sorted(entries));
  return entries.length > 0 ? section(title, [], table.element) : "";
}

function showRun(run) {
  const nodes = treeOf(run.paths, (i) => ({ self: run.self[i], visits: run.visits[i] || undefined, low: run.low?.[i], high: run.high?.[i] }));
  const [root] = nodes;
  const column = (title, member, format = amount) => ({ title, value: (node) => node[member], format });
  const columns = [column("Total", "total"), shareColumn("Share", (node) => node.total / root.total), column("Self", "self")];
  if (run.visits.some(Boolean)) columns.push(column("Visits", "visits", wholeNumber));
  if (run.low) columns.push(column("Least on a rank", "low"), column("Most on a rank", "high"));

  if (data.runs.length > 1) main.append(html("a", { href: "#" }, `← All ${count(data.runs.length, "run")}`));
  main.append(
    heading(data.runs.length > 1 ? run.file : document.title),
    note(
      data.runs.length === 1 && run.file + (run.files > 1 ? ` and ${count(run.files - 1, "more file")}` : ""),
      `${data.metric} ${amount(root.total)}${run.ranks ? `, summed over ${count(run.ranks.length, "rank")}` : ""}`,
      count(nodes.length - 1, "region"),
    ),
  );
  showFlameAndTree(nodes, columns, false);
  if (run.ranks) main.append(ranksSection(run, nodes));
  if (Object.keys(run.loops).length > 0) main.append(loopsSection(run.loops));
  main.append(metadataSection("Metadata", Object.entries(run.globals)));
}

// A column for each global, of numbers if it has nothing else.
function globalColumns(runs) {
  const names = new Set(runs.flatMap((run) => [...run.globals.keys()]));
  return [...names].map((title) => {
    const texts = new Set(runs.map((run) => run.globals.get(title)));
    const isNumber = [...texts].every((text) => text === undefined || (text.trim() !== "" && Number.isFinite(Number(text))));
    const value = (run) => (isNumber ? Number(run.globals.get(title)) : run.globals.get(title));
    const cell = isNumber ? (run) => html("td", { class: "number" }, run.globals.get(title)) : undefined;
    return { title, value, cell, format: isNumber ? String : undefined, varies: texts.size > 1, kinds: texts.size };
  });
}

function sharedFolder(files) {
  let folder = files[0];
  do folder = folder.slice(0, folder.slice(0, -1).lastIndexOf("/") + 1);
  while (!files.every((file) => file.startsWith(folder)));
  return folder;
}

function buildRuns() {
  const folder = sharedFolder(data.runs.map((run) => run.file));
  const runs = data.runs.map((run, index) => ({
    file: run.file.slice(folder.length) || `Run ${index + 1}`,
    link: `#run=${index + 1}`,
    total: sum(run.self),
    globals: new Map(Object.entries({ ...run.globals, component: run.component })),
  }));
  const globals = globalColumns(runs);
  // Settings repeat, unlike dates and file names, and make the better axis.
  const isLabel = (column) => column.title.startsWith("starttime.") || (!column.format && column.kinds === runs.length && column.title !== "component");
  const varying = globals.filter((column) => column.varies).sort((a, b) => isLabel(a) - isLabel(b));
  const place = new Map(runs.map((run, index) => [run, index + 1]));
  const axes = varying.filter((column) => !isLabel(column)).sort((a, b) => !a.format - !b.format || b.kinds - a.kinds);
  axes.push({ title: "run", value: (run) => place.get(run) }, ...varying.filter(isLabel));

  const chart = choiceSection(`Total ${data.metric}`, "Against", axes.map((axis) => axis.title), (choice) => {
    const { title, value } = axes[choice];
    const points = runs.map((run) => ({ x: value(run), y: run.total, label: run.file, link: run.link }));
    return plot(points.filter((point) => !isMissing(point.x)), { kind: "dots", xTitle: title, yTitle: data.metric, format: amount });
  });

  let words = [];
  const textOf = (run) => [run.file, ...varying.map(({ title }) => `${title}=${run.globals.get(title)}`)].join(" ").toLowerCase();
  const columns = [
    { title: "Run", value: (run) => run.file, cell: (run) => html("td", {}, html("a", { href: run.link }, run.file)) },
    { title: data.metric, value: (run) => run.total, format: amount },
    ...varying,
  ];
  const table = sortableTable(columns, (sorted) => sorted(runs.filter((run) => words.every((word) => textOf(run).includes(word)))));
  const filter = searchBox("Filter, as in size=30", (text) => {
    words = text.toLowerCase().split(" ").filter(Boolean);
    table.refresh();
  });
  const shared = globals.filter((column) => !column.varies).map(({ title }) => [title, runs[0].globals.get(title)]);
  return [
    heading(document.title),
    note(count(runs.length, "run") + (folder && ` in ${folder}`), `globals that vary: ${varying.length}`, "choose a run to see its tree"),
    chart,
    section("Runs", filter, table.element),
    metadataSection("Metadata that all runs share", shared),
  ];
}

function showComparison(rows) {
  const byPath = new Map(rows.map((row) => [row.path, row]));
  const values = (path) => ({ self: byPath.get(path)?.new ?? 0, baselineSelf: byPath.get(path)?.old ?? 0 });
  const nodes = treeOf([...data.paths.keys()], values, data.isInclusive);
  const [root] = nodes;
  const changeOf = (node) => (node.baselineTotal > 0 ? node.total / node.baselineTotal - 1 : undefined);
  const tone = { regression: "slower", slower: "slower", faster: "faster" };
  const interval = (row) => `${signedPercent(row.low / 100)} to ${signedPercent(row.high / 100)}`;
  const columns = [
    { title: "Region", value: (row) => pathText(nodes[row.path]), cell: (row, text) => html("td", { class: "region tail", title: text }, html("bdi", {}, text)) },
    { title: "Before", value: (row) => row.old, format: amount },
    { title: "After", value: (row) => row.new, format: amount },
    { title: "Change", value: (row) => row.change / 100, format: signedPercent },
    { title: "Interval", value: (row) => row.low, format: String, cell: (row) => html("td", { class: "number" }, interval(row)) },
    { title: "Status", value: (row) => row.status, cell: (row) => html("td", { class: tone[row.status] }, row.status) },
  ].filter((column) => rows.some((row) => !isMissing(column.value(row))));
  const regressions = rows.filter((row) => row.status === "regression").length;
  main.append(
    heading(document.title),
    note(
      `${data.metric} ${amount(root.baselineTotal)} before and ${amount(root.total)} after`,
      root.baselineTotal > 0 && signedPercent(changeOf(root)),
      regressions > 0 && count(regressions, "regression"),
    ),
    ...(data.runs[0]?.globals.notes?.split("\n") ?? []).map((text) => note(text[0].toUpperCase() + text.slice(1) + ".")),
    section("Medians by region", [], sortableTable(columns, (sorted) => sorted(rows)).element),
  );
  const totals = [
    { title: "Total after", value: (node) => node.total, format: amount },
    { title: "Total before", value: (node) => node.baselineTotal, format: amount },
    { title: "Change", value: changeOf, format: signedPercent },
  ];
  showFlameAndTree(nodes, totals, true);
}

// Kept, so that its order and filter are still there on the way back.
let runsView;

function show() {
  const run = data.runs.length === 1 ? data.runs[0] : data.runs[location.hash.replace("#run=", "") - 1];
  main.replaceChildren();
  if (data.comparison) showComparison(data.comparison);
  else if (run) showRun(run);
  else if (data.runs.length > 0) main.append(...(runsView ??= buildRuns()));
  else main.append(heading(document.title), note("The query left no records."));
}

addEventListener("hashchange", () => {
  show();
  main.querySelector("h1").focus();
});
addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.target.matches("input, select")) return;
  event.preventDefault();
  main.querySelector("input")?.focus();
});
show();
