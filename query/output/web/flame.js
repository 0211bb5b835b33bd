"use strict";

// Adds zoom, search and keys to a flame graph. Its frames are the children of `graph`, each before
// its own children, placed by `x` and `width` in percent and `y` in pixels. `say` shows a status.
function animateFlame(graph, say) {
  const frames = [];
  const byElement = new Map();
  const stack = [];
  for (const element of graph.children) {
    const [left, width, top] = ["x", "width", "y"].map((name) => parseFloat(element.getAttribute(name)));
    while (stack.length > 0 && stack.at(-1).top >= top) stack.pop();
    const name = element.querySelector("text").textContent.toLowerCase();
    const frame = { element, left, width, top, name, parent: stack.at(-1), children: [] };
    frame.parent?.children.push(frame);
    stack.push(frame);
    frames.push(frame);
    byElement.set(element, frame);
    element.setAttribute("role", "button");
    element.setAttribute("tabindex", frames.length === 1 ? 0 : -1);
  }
  let current = frames[0];
  let found = "";

  function zoom(target) {
    const above = new Set();
    for (let frame = target.parent; frame; frame = frame.parent) above.add(frame);
    const pixels = graph.parentNode.getBoundingClientRect().width;
    for (const frame of frames) {
      frame.isInside = frame === target || Boolean(frame.parent?.isInside);
      const share = frame.isInside ? frame.width / target.width : 1;
      const left = frame.isInside ? (frame.left - target.left) / target.width : 0;
      const { classList } = frame.element;
      classList.toggle("above", above.has(frame));
      classList.toggle("narrow", share * pixels < 24);
      if (classList.toggle("outside", !frame.isInside && !above.has(frame))) continue;
      frame.element.setAttribute("x", `${100 * left}%`);
      frame.element.setAttribute("width", `${100 * share}%`);
    }
  }

  function focus(frame) {
    if (!frame || frame.element.classList.contains("outside")) return;
    current.element.setAttribute("tabindex", -1);
    current = frame;
    frame.element.setAttribute("tabindex", 0);
    frame.element.focus({ preventScroll: true });
  }

  function search(text) {
    const wanted = text.toLowerCase();
    let share = 0;
    for (const frame of frames) {
      const matches = wanted !== "" && frame.parent !== undefined && frame.name.includes(wanted);
      frame.element.classList.toggle("match", matches);
      frame.isCounted = matches || Boolean(frame.parent?.isCounted);
      if (matches && !frame.parent.isCounted) share += frame.width;
    }
    found = wanted === "" ? "" : `Matched: ${share.toFixed(2)}%`;
    say(found);
  }

  const frameAt = (event) => byElement.get(event.target.closest(".frame"));
  function describe(event) {
    const title = frameAt(event)?.element.querySelector("title").textContent;
    say([found, title].filter(Boolean).join(" · "));
  }
  graph.addEventListener("mouseover", describe);
  graph.addEventListener("focusin", describe);
  graph.addEventListener("mouseleave", () => say(found));
  graph.addEventListener("click", (event) => {
    const frame = frameAt(event);
    if (!frame) return;
    zoom(frame);
    focus(frame);
  });
  graph.addEventListener("keydown", (event) => {
    const siblings = current.parent?.children ?? [];
    const action = {
      ArrowUp: () => focus(current.parent),
      ArrowDown: () => focus(current.children.find((child) => !child.element.classList.contains("outside"))),
      ArrowLeft: () => focus(siblings[siblings.indexOf(current) - 1]),
      ArrowRight: () => focus(siblings[siblings.indexOf(current) + 1]),
      Enter: () => zoom(current),
      " ": () => zoom(current),
      Escape: () => zoom(frames[0]),
    }[event.key];
    if (!action) return;
    event.preventDefault();
    action();
  });
  // A listener for focus would make the graph itself a tab stop.
  graph.setAttribute("tabindex", -1);
  if (current) zoom(current);
  return { search };
}

const flameHint = "Click a frame to zoom, and the top one to go back. Keys: arrows, Enter, Escape, and / to search.";

// The same for a file that is one graph. The search box is made here, so that an image has none.
function startFlamePage() {
  const status = document.getElementById("status");
  const say = (text) => (status.textContent = text || flameHint);
  const flame = animateFlame(document.getElementById("flame"), say);
  const box = document.createElementNS("http://www.w3.org/2000/svg", "foreignObject");
  for (const [name, value] of Object.entries({ x: "74%", y: 6, width: "25%", height: 32 })) {
    box.setAttribute(name, value);
  }
  const input = box.appendChild(document.createElementNS("http://www.w3.org/1999/xhtml", "input"));
  Object.assign(input, { type: "search", placeholder: "Search", ariaLabel: "Search" });
  input.addEventListener("input", () => flame.search(input.value));
  document.documentElement.append(box);
  document.addEventListener("keydown", (event) => {
    if (event.key !== "/" || event.target === input) return;
    event.preventDefault();
    input.focus();
  });
  say("");
}
