// Turns clicks on the copy of a page into picks. The copy itself runs no script.
"use strict";

const frame = document.getElementById("copy");
const picks = () => document.getElementById("picks");
let latest = 0;

function markCopy() {
  const copy = frame.contentDocument;
  const numbered = new Map(all("[data-n]", copy).map((element) => [Number(element.dataset.n), element]));
  for (const element of all("[data-part]", copy)) delete element.dataset.part;
  const added = picks().dataset.added.split(" ");
  for (const [name, numbers] of Object.entries(JSON.parse(picks().dataset.marks))) {
    const part = added.includes(name) ? `${name} added` : name;
    for (const element of numbers.map((number) => numbered.get(number)).filter(Boolean)) {
      element.dataset.part = `${element.dataset.part ?? ""} ${part}`.trim();
    }
  }
}

async function update() {
  const turn = ++latest;
  const address = `?${new URLSearchParams(new FormData(picks()))}`;
  picks().setAttribute("aria-busy", "true");
  const response = await fetch(address).catch(() => null);
  const fresh = new DOMParser().parseFromString((await response?.text()) ?? "", "text/html");
  if (turn !== latest) return;
  if (!fresh.getElementById("picks")) return location.assign(address);
  const focused = document.activeElement.id;
  for (const id of ["picks", "sample"]) document.getElementById(id).replaceWith(fresh.getElementById(id));
  document.getElementById("refresh").hidden = true;
  if (focused) document.getElementById(focused)?.focus();
  history.pushState(null, "", address);
  markCopy();
}

function pick(event) {
  const element = event.target.closest("[data-n]");
  if (!element) return;
  event.preventDefault();
  const select = picks().elements[picks().elements.pointing.value];
  select.add(new Option(element.textContent.slice(0, 90), element.dataset.n, true, true));
  update();
}

function watchCopy() {
  frame.contentDocument.addEventListener("click", pick);
  markCopy();
  const first = frame.contentDocument.querySelector("[data-part~=item]");
  if (first) frame.contentWindow.scrollBy(0, first.getBoundingClientRect().top - 160);
}

frame.addEventListener("load", watchCopy);
if (frame.contentDocument?.readyState === "complete") watchCopy();

document.getElementById("refresh").hidden = true;
// Arrow keys change a closed list at every step, so then the Update button says when.
let isArrowing = false;
document.addEventListener("keydown", (event) => (isArrowing = /^Arrow/.test(event.key) && !event.altKey));
document.addEventListener("keyup", () => (isArrowing = false));
document.addEventListener("change", (event) => {
  if (event.target.form !== picks() || event.target.name === "pointing") return;
  if (isArrowing) document.getElementById("refresh").hidden = false;
  else update();
});
window.addEventListener("popstate", () => location.reload());

const plain = document.getElementById("plain");
plain.parentElement.hidden = false;
plain.addEventListener("change", () => {
  frame.contentWindow.location.replace(`${frame.src}?styled=${!plain.checked}`);
});
