const [words, outcome, domain] = ["words", "outcome", "domain"].map((id) => document.getElementById(id));
const questions = [...document.querySelectorAll("#questions .example")];
const texts = questions.map((element) => element.textContent.toLowerCase());

function applyFilters() {
  const wanted = words.value.trim().toLowerCase();
  questions.forEach((element, number) => {
    const isChosen = [outcome, domain].every(({ id, value }) => value === "" || element.dataset[id] === value);
    element.hidden = !(isChosen && texts[number].includes(wanted));
  });
  const shown = questions.filter((element) => !element.hidden).length;
  document.getElementById("shown").textContent = `${shown} of ${questions.length} questions`;
}

document.querySelector(".filters").addEventListener("input", applyFilters);
applyFilters();
