// The theme, the copy buttons, and definitions on hover and focus.

document.getElementById("theme").addEventListener("click", () => {
  const root = document.documentElement;
  const preferred = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  root.dataset.theme = (root.dataset.theme ?? preferred) === "dark" ? "light" : "dark";
});

for (const button of document.querySelectorAll(".copyable button")) {
  const [label, code] = [button.textContent, button.previousElementSibling];
  button.addEventListener("click", async () => {
    try {
      await navigator.clipboard.writeText(code.textContent);
      button.textContent = button.dataset.done;
    } catch {
      // Browsers keep the clipboard from a page that is served over plain HTTP.
      getSelection().selectAllChildren(code);
      button.textContent = button.dataset.selected;
    }
    setTimeout(() => (button.textContent = label), 2000);
  });
}

const tip = document.getElementById("tip");

function define(target) {
  const term = target?.closest?.(".term, .node:not([aria-selected]) b");
  const described = term?.closest("[aria-describedby]");
  tip.hidden = !described;
  if (!described) return;
  tip.textContent = meaningOf(described);
  const box = term.getBoundingClientRect();
  const room = document.documentElement.clientWidth - tip.offsetWidth - 8;
  const above = box.top - tip.offsetHeight - 6;
  tip.style.left = `${Math.max(8, Math.min(box.left, room))}px`;
  tip.style.top = `${above > 0 ? above : box.bottom + 6}px`;
}

document.addEventListener("mouseover", (event) => define(event.target));
document.addEventListener("focusin", (event) => define(event.target));
document.addEventListener("click", (event) => define(event.target));
document.addEventListener("scroll", () => define(document.activeElement), true);
document.addEventListener("keydown", (event) => event.key === "Escape" && define(null));
