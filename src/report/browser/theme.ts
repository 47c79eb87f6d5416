const STORAGE_KEY = 'vulntrial-theme';
const { dataset } = document.documentElement;

document.getElementById('theme')?.addEventListener('click', () => {
  const dark = dataset.theme ? dataset.theme === 'dark' : matchMedia('(prefers-color-scheme: dark)').matches;
  dataset.theme = dark ? 'light' : 'dark';
  // This comes last here and below, because a browser that forbids storage throws.
  localStorage.setItem(STORAGE_KEY, dataset.theme);
});

const chosen = localStorage.getItem(STORAGE_KEY);
if (chosen) dataset.theme = chosen;

export {};
