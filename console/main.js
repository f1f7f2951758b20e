import { ignoreSecondClicks } from './actions.js';
import { hasToken, rememberToken, SILENCE } from './api.js';
import { byId, h, patch } from './dom.js';
import { Poller, STALE_MS } from './poller.js';
import { keepingFocus } from './focus.js';
import { setNow } from './format.js';
import { currentRoute, keepScroll, restoreScroll } from './route.js';
import { restoreTheme } from './theme.js';
import { auditTrail } from './views/audit-trail.js';
import { findingsPage } from './views/findings.js';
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
 * @param {Poller<'status'>} status
 */
function open(status = new Poller('status', {}, draw)) {
  const route = currentRoute();
  const { view, id, query } = route;
  const list = view === 'runs' ? new Poller('runs', query, draw) : undefined;
  const run =
    view === 'run' ? new Poller('run', { id, from: query.from, limit: STEPS_PER_PAGE }, draw) : undefined;
  const findings = view === 'findings' ? new Poller('findings', query, draw) : undefined;
  const trail = run && new Poller('audit', { run: id, after: query.trail }, draw);
  const own = list ?? run ?? findings;
  return {
    route,
    status,
    list,
    run,
    findings,
    trail,
    own,
    pollers: [status, own, trail].filter((poller) => poller !== undefined),
    isPlaced: false,
    drawnAge: 0,
  };
}

/** Returns the age of the data in whole seconds, or 0 while it is all fresh. */
function staleFor() {
  const ageMs = Math.max(...screen.pollers.map((poller) => poller.ageMs));
  const isFailing = screen.status.refusal || (screen.own?.refusal?.status ?? 0) >= 500;
  return ageMs > STALE_MS || isFailing ? Math.max(Math.floor(ageMs / 1000), 1) : 0;
}

function draw() {
  const { route, status, list, run, findings, trail, own = status, pollers } = screen;
  const denial = pollers.find(({ refusal }) => refusal?.status === 401 || refusal?.status === 403)?.refusal;
  if (denial) return askForToken(denial);
  if (status.value) setNow(Date.parse(status.value.now) + status.ageMs);
  if (status.value) wrongTokens = 0;
  screen.drawnAge = staleFor();
  const content =
    (list && runsPage(route.query, list, status.value)) ??
    (run && runPage(route.id, run, trail && auditTrail(route, trail, run.value))) ??
    (findings && findingsPage(route.query, findings, status.value)) ??
    (status.value && overview(status.value));
  const isReady = own.value !== undefined;
  const onSignOut = hasToken() ? () => enter(null) : undefined;
  const isSilent = status.ageMs > STALE_MS;
  const trouble =
    (status.refusal ?? own.refusal)?.message ?? (isSilent ? SILENCE : 'The database is slow to answer.');
  show(
    page(
      { route, status: status.value, staleSeconds: screen.drawnAge, trouble, isReady, onSignOut },
      content,
    ),
  );
  if (isReady && !screen.isPlaced) restoreScroll(route);
  screen.isPlaced ||= isReady;
}

/** @param {import('./api.js').Refusal} [denial] */
function askForToken(denial) {
  for (const poller of screen.pollers) poller.stop();
  if (hasToken()) wrongTokens += 1;
  rememberToken(null);
  screen.pollers = [];
  show(signIn(wrongTokens, denial, enter));
  document.querySelector('input')?.focus();
}

/**
 * Signs in or out. All data that was read with the previous token is dropped.
 * @param {string | null} token
 */
function enter(token) {
  for (const poller of screen.pollers) poller.stop();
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
  for (const poller of screen.pollers) void poller.refresh();
}

restoreTheme();
keepScroll();
ignoreSecondClicks();
addEventListener('refresh', refresh);
addEventListener('visibilitychange', () => document.hidden || refresh());
addEventListener('hashchange', () => {
  if (screen.pollers.length === 0) return;
  /** @type {HTMLDialogElement} */ (byId('question')).close();
  // Messages are cleared, because they name no run and would seem to be about the next one.
  byId('toasts').replaceChildren();
  screen.own?.stop();
  screen.trail?.stop();
  screen = open(screen.status);
  draw();
});
// A gateway that hangs sends no answer that would trigger a redraw, so a timer shows that the data is stale.
setInterval(() => screen.pollers.length > 0 && staleFor() !== screen.drawnAge && draw(), TICK_MS);
