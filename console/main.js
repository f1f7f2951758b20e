import { ignoreSecondClicks } from './act.js';
import { hasToken, rememberToken, SILENCE } from './api.js';
import { byId, h, patch } from './dom.js';
import { Feed, STALE_MS } from './feed.js';
import { keepingFocus } from './focus.js';
import { setNow } from './format.js';
import { currentPlace, keepScroll, restoreScroll } from './place.js';
import { restoreTheme } from './theme.js';
import { overview } from './views/overview.js';
import { page } from './views/page.js';
import { runPage, STEPS_PER_PAGE } from './views/run.js';
import { runsPage } from './views/runs.js';
import { signIn } from './views/sign-in.js';

const TICK_MS = 200;

let wrongTokens = 0;
let screen = open();

/**
 * Starts polling the routes that the current address needs.
 * @param {Feed<'status'>} status
 */
function open(status = new Feed('status', {}, draw)) {
  const place = currentPlace();
  const { view, id, query } = place;
  const list = view === 'runs' ? new Feed('runs', query, draw) : undefined;
  const run =
    view === 'run' ? new Feed('run', { id, from: query.from, limit: STEPS_PER_PAGE }, draw) : undefined;
  const own = list ?? run;
  return {
    place,
    status,
    list,
    run,
    own,
    feeds: own ? [status, own] : [status],
    isPlaced: false,
    drawnAge: 0,
  };
}

/** Returns the age of the data in whole seconds, or 0 while it is all fresh. */
function staleFor() {
  const ageMs = Math.max(...screen.feeds.map((feed) => feed.ageMs));
  const isFailing = screen.status.refusal || (screen.own?.refusal?.status ?? 0) >= 500;
  return ageMs > STALE_MS || isFailing ? Math.max(Math.floor(ageMs / 1000), 1) : 0;
}

function draw() {
  const { place, status, list, run, own = status, feeds } = screen;
  if (feeds.some(({ refusal }) => refusal?.status === 401)) return askForToken();
  if (status.value) setNow(Date.parse(status.value.now) + status.ageMs);
  if (status.value) wrongTokens = 0;
  screen.drawnAge = staleFor();
  const content = list
    ? runsPage(place.query, list, status.value)
    : run
      ? runPage(place.id, run)
      : status.value && overview(status.value);
  const isReady = own.value !== undefined;
  const onSignOut = hasToken() ? () => enter(null) : undefined;
  const isSilent = status.ageMs > STALE_MS;
  const trouble =
    (status.refusal ?? own.refusal)?.message ?? (isSilent ? SILENCE : 'The database is slow to answer.');
  show(
    page(
      { place, status: status.value, staleSeconds: screen.drawnAge, trouble, isReady, onSignOut },
      content,
    ),
  );
  if (isReady && !screen.isPlaced) restoreScroll(place);
  screen.isPlaced ||= isReady;
}

function askForToken() {
  for (const feed of screen.feeds) feed.stop();
  if (hasToken()) wrongTokens += 1;
  rememberToken(null);
  screen.feeds = [];
  show(signIn(wrongTokens, enter));
  document.querySelector('input')?.focus();
}

/**
 * Signs in or out. All data that was read with the previous token is dropped.
 * @param {string | null} token
 */
function enter(token) {
  for (const feed of screen.feeds) feed.stop();
  rememberToken(token);
  screen = open();
  if (token !== null) return;
  byId('toasts').replaceChildren();
  askForToken();
}

/** @param {import('./dom.js').Content} view */
function show(view) {
  keepingFocus(() => patch(byId('page'), h('div', {}, view)));
}

function refresh() {
  for (const feed of screen.feeds) void feed.refresh();
}

restoreTheme();
keepScroll();
ignoreSecondClicks();
addEventListener('refresh', refresh);
addEventListener('visibilitychange', () => document.hidden || refresh());
addEventListener('hashchange', () => {
  if (screen.feeds.length === 0) return;
  /** @type {HTMLDialogElement} */ (byId('question')).close();
  // Messages are cleared, because they name no run and would seem to be about the next one.
  byId('toasts').replaceChildren();
  screen.own?.stop();
  screen = open(screen.status);
  draw();
});
// A gateway that hangs sends no answer that would trigger a redraw, so a timer shows that the data is stale.
setInterval(() => screen.feeds.length > 0 && staleFor() !== screen.drawnAge && draw(), TICK_MS);
