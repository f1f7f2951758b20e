/**
 * Runs `change`, and restores the focus if it was lost: to the same element, to the field that replaced it, or else to
 * the page's content.
 * @param {() => void} change
 */
export function keepingFocus(change) {
  const had = document.activeElement;
  change();
  if (!(had instanceof HTMLElement) || had === document.activeElement) return;
  const name = had.getAttribute('name');
  const heir = had.isConnected
    ? had
    : (name && document.querySelector(`main [name="${CSS.escape(name)}"]`)) || document.querySelector('main');
  if (heir instanceof HTMLElement) heir.focus({ preventScroll: true });
  if (heir instanceof HTMLInputElement && had instanceof HTMLInputElement)
    heir.setSelectionRange(had.selectionStart, had.selectionEnd);
}
