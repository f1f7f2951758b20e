const TOKEN = 'breakwater.token';
const PATIENCE_MS = 20_000;

/** For this tab only. */
export function rememberToken(token) {
  sessionStorage.setItem(TOKEN, token.trim());
}

export function hasToken() {
  return sessionStorage.getItem(TOKEN) !== null;
}

export function readStatus() {
  return request('api/status');
}

export function sendAction(action, input) {
  return request(`api/actions/${action}`, { method: 'POST', body: JSON.stringify(input) });
}

async function request(path, init) {
  const token = sessionStorage.getItem(TOKEN);
  const headers = { 'content-type': 'application/json', ...(token && { authorization: `Bearer ${token}` }) };
  const response = await fetch(path, { ...init, headers, signal: AbortSignal.timeout(PATIENCE_MS) });
  const answer = await response.json();
  if (!response.ok) throw Object.assign(new Error(answer.error), { status: response.status });
  return answer;
}
