const THEME = 'breakwater.theme';
const root = document.documentElement;

/** Until somebody chooses, the page follows the system. */
export function restoreTheme() {
  root.dataset.theme = localStorage.getItem(THEME) ?? 'system';
}

export function switchTheme() {
  const { theme } = root.dataset;
  const dark = theme === 'system' ? matchMedia('(prefers-color-scheme: dark)').matches : theme === 'dark';
  localStorage.setItem(THEME, dark ? 'light' : 'dark');
  restoreTheme();
}
