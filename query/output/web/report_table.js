
// Elements, numbers and tables. Text goes in as text nodes, never as markup.

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value !== undefined) element.setAttribute(name, value);
  }
  for (const child of children.flat()) if (child || child === 0) element.append(child);
  return element;
}
const html = (tag, attributes = {}, ...children) => fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

const plainNumber = new Intl.NumberFormat("en", { maximumSignificantDigits: 4 }).format;
const wholeNumber = new Intl.NumberFormat("en").format;
const count = (number, noun) => `${wholeNumber(number)} ${noun}${number === 1 ? "" : "s"}`;
const percent = (share) => `${(100 * share).toFixed(1)}%`;
const signedPercent = (share) => (share > 0 ? "+" : "") + percent(share);
const isMissing = (value) => value === undefined || value === null || Number.isNaN(value);
const naturally = new Intl.Collator("en", { numeric: true }).compare;

function seconds(value) {
  const size = Math.abs(value);
  const [scale, unit] = size >= 1 || size === 0 ? [1, "s"] : size >= 1e-3 ? [1e3, "ms"] : [1e6, "µs"];
  return `${plainNumber(value * scale)} ${unit}`;
}

const section = (title, controls, ...content) =>
  html("section", {}, html("header", {}, html("h2", {}, title), controls), ...content);

const searchBox = (label, search) =>
  html("input", { type: "search", placeholder: label, "aria-label": label, oninput: (event) => search(event.target.value) });

function chooser(label, names, choose) {
  const options = names.map((name) => html("option", {}, name));
  const select = html("select", { onchange: () => choose(select.selectedIndex) }, options);
  return html("label", {}, `${label} `, select);
}

// A column has a `title` and a `value` of a row, and perhaps a `format` for numbers or a `cell` of
// its own. `listRows` gets a function that sorts a list as the reader has chosen.
function sortableTable(columns, listRows, firstKey) {
  const pageRows = 200;
  const body = html("tbody");
  const more = html("button", { class: "more", onclick: () => showMore(5 * pageRows) });
  let rows = [];
  let key = firstKey;
  let direction = -1;

  function compare(left, right) {
    const [a, b] = [key.value(left), key.value(right)];
    if (isMissing(a) || isMissing(b)) return isMissing(a) - isMissing(b);
    return direction * (typeof a === "number" ? a - b : naturally(a, b));
  }

  function cell(column, row) {
    const value = column.value(row);
    if (isMissing(value)) return html("td");
    if (column.cell) return column.cell(row, value);
    return column.format ? html("td", { class: "number" }, column.format(value)) : html("td", { title: value }, value);
  }

  function showMore(number) {
    for (const row of rows.slice(body.rows.length, body.rows.length + number)) {
      body.append(html("tr", {}, columns.map((column) => cell(column, row))));
    }
    more.hidden = body.rows.length === rows.length;
    more.textContent = `Show more (${wholeNumber(rows.length - body.rows.length)} left)`;
  }

  function refresh() {
    const shown = Math.max(body.rows.length, pageRows);
    rows = listRows((list) => (key ? [...list].sort(compare) : list));
    body.replaceChildren();
    showMore(shown);
  }

  const heads = columns.map((column) => {
    const sort = () => {
      direction = key === column ? -direction : column.format ? -1 : 1;
      key = column;
      for (const other of heads) other.removeAttribute("aria-sort");
      head.setAttribute("aria-sort", direction > 0 ? "ascending" : "descending");
      refresh();
    };
    const head = html("th", { scope: "col", class: column.format && "number" }, html("button", { onclick: sort }, column.title));
    if (column === key) head.setAttribute("aria-sort", "descending");
    return head;
  });
  refresh();
  const table = html("table", {}, html("thead", {}, html("tr", {}, heads)), body);
  return { refresh, element: html("div", { class: "scroll" }, table, more) };
}

const shareColumn = (title, value) => ({
  title,
  value,
  format: percent,
  cell: (row, share) => html("td", { class: "number share", style: `--share: ${percent(share)}` }, percent(share)),
});

// `nodes` are a tree, each before its children, from the root at depth 0.
function treeTable(nodes, columns) {
  const [root] = nodes;
  const outside = { name: "(no region)", depth: 1, children: [], self: root.self, total: root.self };
  const closed = new Set(nodes.length > 200 ? nodes.filter((node) => node.total < root.total / 100) : []);
  const twists = new Map();
  let wanted = "";
  let kept;

  function nameCell(node) {
    const toggle = () => {
      if (!closed.delete(node)) closed.add(node);
      table.refresh();
      twists.get(node).focus();
    };
    const attributes = { class: "twist", "aria-expanded": !closed.has(node), "aria-label": node.name, onclick: toggle };
    twists.set(node, node.children.length > 0 ? html("button", attributes) : html("span", { class: "twist" }));
    const name = wanted && node.name.toLowerCase().includes(wanted) ? html("mark", {}, node.name) : node.name;
    return html("td", { class: "region", title: node.name, style: `padding-left: ${Math.min(node.depth, 30) * 16 - 6}px` }, twists.get(node), name);
  }

  const table = sortableTable([{ title: "Region", value: (node) => node.name, cell: nameCell }, ...columns], (sorted) => {
    const rows = [];
    for (const waiting = [root]; waiting.length > 0; ) {
      const node = waiting.pop();
      if (kept && !kept.has(node)) continue;
      if (node !== root) rows.push(node);
      if (node !== root && closed.has(node)) continue;
      for (const child of [...sorted(node.children)].reverse()) waiting.push(child);
    }
    return root.self > 0 && !kept ? [...rows, outside] : rows;
  }, columns[0]);

  function search(text) {
    wanted = text.toLowerCase();
    kept = wanted ? new Set() : undefined;
    for (const match of wanted ? nodes.filter((node) => node.name.toLowerCase().includes(wanted)) : []) {
      for (let node = match; node && !kept.has(node); node = node.parent) {
        kept.add(node);
        closed.delete(node.parent);
      }
    }
    table.refresh();
  }

  function setAll(isClosed) {
    for (const node of nodes) isClosed ? closed.add(node) : closed.delete(node);
    table.refresh();
  }
  const buttons = [
    html("button", { onclick: () => setAll(false) }, "Expand all"),
    html("button", { onclick: () => setAll(true) }, "Collapse all"),
  ];
  return { element: table.element, buttons, search };
}
