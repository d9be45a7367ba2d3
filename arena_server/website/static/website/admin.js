// Django's admin leaves these without a name or a role for a screen reader.

function nameTheWidgets() {
  for (const icon of document.querySelectorAll("span.help-tooltip[aria-label]")) icon.setAttribute("role", "img");
  for (const [selector, part] of [[".vDateField", "date"], [".vTimeField", "time"], [".select2-search__field", "search"]]) {
    for (const input of document.querySelectorAll(`.form-row ${selector}`)) {
      const field = input.closest(".form-row").querySelector("label")?.textContent ?? "";
      input.setAttribute("aria-label", `${field} ${part}`);
    }
  }
}

// Its scripts make some of them later.
new MutationObserver(nameTheWidgets).observe(document.body, { childList: true, subtree: true });
nameTheWidgets();
