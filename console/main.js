import { readStatus } from './api.js';
import { h, patch } from './dom.js';
import { restoreTheme } from './theme.js';
import { page } from './views/page.js';
import { signIn } from './views/sign-in.js';

const REFRESH_MS = 1000;

let status;
let latestRound = 0;
let timer;

async function refresh() {
  clearTimeout(timer);
  const round = (latestRound += 1);
  const answer = await readStatus().catch((error) => error);
  if (round !== latestRound) return;
  if (answer.status === 401) return show(signIn());

  const live = !(answer instanceof Error);
  if (live) status = answer;
  timer = setTimeout(() => void refresh(), REFRESH_MS);
  show(page(status, live));
}

function show(view) {
  patch(document.querySelector('#page'), h('div', {}, view));
}

restoreTheme();
addEventListener('refresh', () => void refresh());
await refresh();
