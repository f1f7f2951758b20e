import { once } from 'node:events';
import { request } from 'node:http';
import { text } from 'node:stream/consumers';

/** Through node:http, as fetch would not let a test choose its Host header or an odd path. */
export async function askAdmin(
  url: string,
  path: string,
  headers: Record<string, string> = {},
  body?: string,
) {
  const sent = request(url, { path, headers, method: body === undefined ? 'GET' : 'POST', agent: false }).end(
    body,
  );
  const [response] = await once(sent, 'response');
  return { status: response.statusCode, headers: response.headers, body: await text(response) };
}

export function act(url: string, action: string, input: object, headers: Record<string, string> = {}) {
  return askAdmin(
    url,
    `/api/actions/${action}`,
    { 'content-type': 'application/json', ...headers },
    JSON.stringify(input),
  );
}

export async function statusAt(url: string) {
  return JSON.parse((await askAdmin(url, '/api/status')).body);
}
