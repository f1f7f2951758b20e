import { request } from 'node:http';
import { text } from 'node:stream/consumers';

interface Options {
  body?: unknown;
  headers?: Record<string, string>;
  signal?: AbortSignal;
}

/** One call on a connection of its own. A string body is sent as it is, and any other as JSON. */
export function call(baseUrl: string, route: string, { body, headers, signal }: Options = {}) {
  const [method, path] = route.split(' ');
  const options = {
    method,
    signal,
    agent: false,
    headers: { 'content-type': 'application/json', ...headers },
  };
  return new Promise<{ status: number; body: any }>((resolve, reject) => {
    request(`${baseUrl}${path}`, options, (response) => {
      const answer = (json: string) => ({
        status: response.statusCode!,
        body: json ? JSON.parse(json) : undefined,
      });
      resolve(text(response).then(answer));
    })
      .on('error', reject)
      .end(typeof body === 'string' ? body : JSON.stringify(body));
  });
}
