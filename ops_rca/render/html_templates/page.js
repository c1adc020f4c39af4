// Only conveniences: the page reads whole without this.
document.documentElement.classList.add("scripted");

document.addEventListener("click", ({ target }) => {
  const button = target.closest("button.copy");
  if (!button) return;
  // navigator.clipboard does not exist on a page that is served over plain HTTP.
  document.addEventListener("copy", (event) => {
    event.clipboardData.setData("text/plain", button.dataset.text);
    event.preventDefault();
  }, { once: true });
  if (document.execCommand("copy")) {
    button.classList.add("done");
    setTimeout(() => button.classList.remove("done"), 1500);
  }
});

const tip = document.createElement("output");
tip.className = "tip";
tip.append(document.createElement("span"));

function showValue({ target, clientX }) {
  const plot = target.closest("[data-points]");
  if (!plot) return tip.remove();
  const box = plot.getBoundingClientRect();
  const at = (100 * (clientX - box.left)) / box.width;
  const [left, top, text] = JSON.parse(plot.dataset.points)
    .reduce((best, point) => (Math.abs(point[0] - at) < Math.abs(best[0] - at) ? point : best));
  tip.style.cssText = `left:${left}%;top:${top}%`;
  tip.classList.toggle("late", left > 50);
  tip.classList.toggle("low", top > 50);
  tip.firstChild.textContent = text;
  plot.append(tip);
}
document.addEventListener("pointermove", showValue);
document.addEventListener("pointerdown", showValue);
