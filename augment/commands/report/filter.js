const [words, domain, op] = ["words", "domain", "op"].map((id) => document.getElementById(id));
const examples = [...document.querySelectorAll(".example")].map((element) => ({
  element,
  text: element.textContent.toLowerCase(),
}));

function applyFilters() {
  const wanted = words.value.trim().toLowerCase();
  let shown = 0;
  for (const { element, text } of examples) {
    const pairs = [...element.querySelectorAll(".pair")];
    for (const pair of pairs) pair.hidden = op.value !== "" && pair.dataset.op !== op.value;
    element.hidden =
      pairs.every((pair) => pair.hidden) ||
      (domain.value !== "" && element.dataset.domain !== domain.value) ||
      !text.includes(wanted);
    if (!element.hidden) shown += 1;
  }
  document.getElementById("shown").textContent = `${shown} of ${examples.length} passages`;
}

for (const control of [words, domain, op]) {
  control.addEventListener("input", applyFilters);
  control.addEventListener("change", applyFilters);
}
applyFilters();
