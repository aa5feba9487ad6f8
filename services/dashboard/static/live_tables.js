// A live part is not refreshed while the focus is in it. A click in a table is no work to protect.
"use strict";

document.addEventListener("click", (event) => {
  const byPointer = event.detail > 0;
  if (byPointer && document.activeElement.matches("[data-live] .table")) document.activeElement.blur();
});
