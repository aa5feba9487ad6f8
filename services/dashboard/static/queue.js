// Moving through the queue by keyboard. It uses the functions of dashboard.js.
"use strict";

const rows = all("#queue tbody tr");
const ticks = all("#queue [name=record]");
const currentRow = () => document.activeElement.closest("#queue tbody tr");
const idOf = (element) => element.closest("tr").dataset.id;

// After a decision, the first step leads to the row that has taken the place of the decided one.
const onward = JSON.parse(sessionStorage.getItem("onward") ?? "null");
const isOnward = onward?.list === location.href && document.querySelector(".settling");
const resumed = isOnward && (onward.ids.map((id) => rows.find((row) => idOf(row) === id)).find(Boolean) ?? rows.at(-1));

document.addEventListener("keydown", (event) => {
  if (!isShortcut(event)) return;
  const step = { j: 1, k: -1 }[event.key];
  const row = currentRow() ? rows[rows.indexOf(currentRow()) + step] : resumed || rows[0];
  if (step) row?.querySelector("a").focus();
  if (event.key === "x") currentRow()?.querySelector("[name=record]")?.click();
});

document.getElementById("queue")?.addEventListener("submit", () => {
  // With nothing ticked, a key's decision is about the row that has the focus.
  const tick = currentRow()?.querySelector("[name=record]");
  if (tick && !ticks.some((box) => box.checked)) tick.checked = true;
  const ids = ticks.slice(Math.max(ticks.findIndex((box) => box.checked), 0)).map(idOf);
  sessionStorage.setItem("onward", JSON.stringify({ list: location.href, ids }));
});

// Ticks belong to records, which may stand in other rows after Back or a reload.
for (const box of ticks) box.checked = Boolean(history.state?.ticked?.includes(idOf(box)));

const tickAll = document.getElementById("tick-all");
if (tickAll) tickAll.parentElement.hidden = false;

document.getElementById("queue")?.addEventListener("change", (event) => {
  if (event.target === tickAll) ticks.forEach((box) => (box.checked = tickAll.checked));
  history.replaceState({ ticked: ticks.filter((box) => box.checked).map(idOf) }, "");
});
