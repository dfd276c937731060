// One plan's two panes: choosing a step lights its nodes, and choosing a node lights its step.

const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const levelOf = (node) => Number(node.getAttribute("aria-level"));
const isFolded = (node) => node.getAttribute("aria-expanded") === "false";
const sideBySide = matchMedia("(width >= 60rem)");

// Scrolls a box and never the page. Of the elements, the last is the surest to end up in sight.
function scrollWithin(box, ...elements) {
  for (const { offsetTop, offsetHeight } of elements) {
    const least = offsetTop + 1.5 * offsetHeight - box.clientHeight;
    box.scrollTop = Math.min(Math.max(box.scrollTop, least), offsetTop - offsetHeight / 2);
  }
}

// A list is one stop for Tab, at its current item; the arrow keys move within it.
class Roving {
  constructor(items) {
    for (const item of items) this.setStop(item, -1);
    this.moveTo(items[0]);
  }

  moveTo(item) {
    if (this.current) this.setStop(this.current, -1);
    this.setStop((this.current = item), 0);
  }

  setStop(item, index) {
    for (const stop of [item, ...all("a, .term", item)]) stop.tabIndex = index;
  }
}

// The nodes are a flat list in EXPLAIN's order; their levels give the nesting.
class Tree {
  constructor(box) {
    this.box = box;
    this.nodes = [...box.children];
    this.parents = new Map();
    const path = [];
    for (const node of this.nodes) {
      path[levelOf(node)] = node;
      this.parents.set(node, path[levelOf(node) - 1]);
    }
  }

  shown() {
    return this.nodes.filter((node) => !node.hidden);
  }

  // The node itself, or the folded line that hides it.
  standIn(node) {
    while (node.hidden) node = this.parents.get(node);
    return node;
  }

  toggle(folded) {
    folded.setAttribute("aria-expanded", isFolded(folded));
    for (const [node, parent] of this.parents) {
      const hidden = Boolean(parent) && (parent.hidden || isFolded(parent));
      if (node.hidden !== hidden) node.hidden = hidden;
    }
  }
}

class Plan {
  constructor(article) {
    this.article = article;
    this.steps = all(".step", article);
    this.tree = new Tree(article.querySelector(".tree"));
    this.inspector = article.querySelector(".inspector");
    this.stepStop = new Roving(this.steps);
    this.nodeStop = new Roving(this.tree.nodes);
    article.addEventListener("click", (event) => this.click(event.target));
    article.addEventListener("keydown", (event) => this.press(event));
  }

  chooseStep(step) {
    const nodes = this.nodesOf(step);
    this.choose(step, this.tree.standIn(nodes.find((it) => it.matches(".leads")) ?? nodes[0]), step);
    const lit = all(".lit", this.tree.box);
    scrollWithin(this.tree.box, lit.at(-1), lit[0], this.node);
    if (sideBySide.matches) this.uncoverNode();
  }

  chooseNode(node) {
    this.choose(this.steps[node.dataset.step - 1], node, node);
    if (sideBySide.matches) this.step.scrollIntoView({ block: "nearest" });
    scrollWithin(this.tree.box, node);
    if (sideBySide.matches) this.uncoverNode();
  }

  // Until the pane is wholly in sight, the details lie over the lower end of the tree.
  uncoverNode() {
    const { top, bottom } = this.node.getBoundingClientRect();
    scrollBy(0, Math.min(top, Math.max(0, bottom + this.inspector.offsetHeight - innerHeight)));
  }

  nodesOf(step) {
    return this.tree.nodes.filter((node) => node.dataset.step === step.dataset.step);
  }

  choose(step, node, origin) {
    this.letGo();
    Object.assign(this, { step, node, origin });
    const segments = all(`.strip [data-step="${step.dataset.step}"]`, this.article);
    const nodes = this.nodesOf(step).map((it) => this.tree.standIn(it));
    for (const element of [step, ...nodes, ...segments]) element.classList.add("lit");
    step.setAttribute("aria-current", "step");
    node.setAttribute("aria-selected", "true");
    this.stepStop.moveTo(step);
    this.nodeStop.moveTo(node);
    this.inspect();
  }

  letGo() {
    for (const element of all(".lit", this.article)) element.classList.remove("lit");
    this.step?.removeAttribute("aria-current");
    this.node?.removeAttribute("aria-selected");
    this.step = this.node = null;
    this.inspector.hidden = true;
  }

  inspect() {
    const part = (selector) => this.inspector.querySelector(selector);
    const fromTree = this.origin === this.node;
    part("h3").replaceChildren(this.node.querySelector(".name").cloneNode(true));
    part("dl").replaceChildren(this.node.querySelector("template").content.cloneNode(true));
    part(".meaning").textContent = meaningOf(this.node);
    const told = this.step.querySelector(".told p");
    part(".retold").textContent = fromTree ? `${told.dataset.spoken} ${told.textContent}` : "";
    part(".cross").textContent = part(".cross").dataset[fromTree ? "stepLabel" : "nodeLabel"];
    this.inspector.hidden = false;
    this.inspector.scrollTop = 0;
  }

  // Chooses a step or a node, and takes the keyboard and the eye there.
  go(item) {
    if (!item) return;
    if (item.matches(".step")) this.chooseStep(item);
    else this.chooseNode(item);
    item.focus({ preventScroll: true });
    item.scrollIntoView({ block: "nearest" });
  }

  cross() {
    this.go(this.origin === this.node ? this.step : this.node);
  }

  toggle(node) {
    this.tree.toggle(node);
    this.go(node);
  }

  click(target) {
    const item = target.closest(".step, .node");
    if (target.closest(".close")) this.close();
    else if (target.closest(".cross")) this.cross();
    else if (!item || target.closest("a")) return;
    else if (target.closest("[aria-expanded] .track")) this.toggle(item);
    else if (item === this.node && isFolded(item)) this.toggle(item);
    else this.go(item);
  }

  close() {
    if (this.inspector.contains(document.activeElement)) this.origin.focus({ preventScroll: true });
    this.letGo();
  }

  press(event) {
    if (event.altKey || event.ctrlKey || event.metaKey) return;
    const item = event.target;
    if (event.key === "Escape") return this.close();
    if (!item.matches(".step, .node")) return;
    const action = this.actions(item)[event.key];
    if (action) {
      event.preventDefault();
      action();
    }
  }

  actions(item) {
    const items = item.matches(".step") ? this.steps : this.tree.shown();
    const next = (by) => () => this.go(items[items.indexOf(item) + by]);
    const isOpen = item.getAttribute("aria-expanded") === "true";
    return {
      ArrowDown: next(1),
      ArrowUp: next(-1),
      Home: () => this.go(items[0]),
      End: () => this.go(items.at(-1)),
      " ": () => this.go(item),
      Enter: () => (this.go(item), this.cross()),
      ArrowRight: isFolded(item) ? () => this.toggle(item) : isOpen && next(1),
      ArrowLeft: () => (isOpen ? this.toggle(item) : this.go(this.tree.parents.get(item))),
    };
  }
}

function meaningOf(element) {
  return document.getElementById(element.getAttribute("aria-describedby"))?.textContent ?? "";
}

// Plans are set up when first shown, since a log may hold hundreds.
const plans = new Map();
let openPlan;

function show(article) {
  if (!plans.has(article)) plans.set(article, new Plan(article));
  openPlan?.article.classList.remove("open");
  openPlan = plans.get(article);
  article.classList.add("open");
  for (const link of all(".contents a")) {
    link.ariaCurrent = link.hash === `#${article.id}` ? "page" : null;
    if (link.ariaCurrent) scrollWithin(link.parentElement, link);
  }
}

function follow(hash) {
  const target = document.getElementById(hash.slice(1));
  show(target?.closest(".plan") ?? document.querySelector(".plan"));
  if (target?.matches(".step")) openPlan.go(target);
}

document.addEventListener("click", (event) => {
  const link = event.target.closest("a[href]");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  follow(link.hash);
  history.replaceState(null, "", link.hash);
});
addEventListener("beforeprint", () => plans.forEach((plan) => plan.letGo()));
addEventListener("hashchange", () => follow(location.hash));
follow(location.hash);
