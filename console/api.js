/** @import { ActionName, ActionInput, ActionResult, Query, Readings } from '../src/admin/api.ts' */

const TOKEN = 'breakwater.token';
const TIMEOUT_MS = 20_000;

export const SILENCE = 'This replica is not answering.';

/** A failed request to the admin port. `status` is 0 if there was no answer. */
export class Refusal extends Error {
  /** @param {number} status @param {string} message */
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

/**
 * Stores the token for this tab only.
 * @param {string | null} token
 */
export function rememberToken(token) {
  if (token === null) sessionStorage.removeItem(TOKEN);
  else sessionStorage.setItem(TOKEN, token);
}

export function hasToken() {
  return sessionStorage.getItem(TOKEN) !== null;
}

/**
 * Builds a query string, and leaves out empty values.
 * @param {Query} query
 */
export function queryText(query) {
  const given = Object.entries(query).filter(([, value]) => value != null && value !== '');
  return given.length > 0
    ? `?${new URLSearchParams(given.map(([name, value]) => [name, String(value)]))}`
    : '';
}

/**
 * @template {keyof Readings} Name
 * @param {Name} name @param {Query} query @returns {Promise<Readings[Name] | Refusal>}
 */
export function read(name, query = {}) {
  return request(`api/${name}${queryText(query)}`, {}, SILENCE);
}

/**
 * @template {ActionName} Name
 * @param {Name} action @param {ActionInput<Name>} input @returns {Promise<ActionResult<Name> | Refusal>}
 */
export function send(action, input) {
  const silence =
    'This replica did not answer, so the action may or may not have been done. Look before you repeat it.';
  return request(`api/actions/${action}`, { method: 'POST', body: JSON.stringify(input) }, silence);
}

/** @param {string} path @param {RequestInit} init @param {string} silence */
async function request(path, init, silence) {
  const token = sessionStorage.getItem(TOKEN);
  // A header can't carry this text, so it can't be the right token.
  if (token !== null && !/^[!-~]+$/.test(token)) return new Refusal(401, '');
  const headers = { 'content-type': 'application/json', ...(token && { authorization: `Bearer ${token}` }) };
  try {
    const response = await fetch(path, { ...init, headers, signal: AbortSignal.timeout(TIMEOUT_MS) });
    const answer = await response.json();
    return response.ok ? answer : new Refusal(response.status, answer.error ?? silence);
  } catch {
    return new Refusal(0, silence);
  }
}
