"use strict";

const form = document.querySelector("form");
const findings = document.querySelectorAll(".finding");

function filter() {
  const { rule, file, rank, shown } = form.elements;
  let count = 0;
  for (const finding of findings) {
    const data = finding.dataset;
    finding.hidden =
      (rule.value !== "" && data.rule !== rule.value) ||
      (file.value !== "" && data.file !== file.value) ||
      Number(data.rank) < Number(rank.value);
    count += finding.hidden ? 0 : 1;
  }
  shown.value = `${count} of ${findings.length} shown`;
}

form.addEventListener("input", filter);
form.addEventListener("submit", (event) => event.preventDefault());
filter();
