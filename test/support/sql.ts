import pg from 'pg';

/** Runs one statement on a connection of its own, as another program would. */
export async function sql(url: string, text: string, parameters?: unknown[]) {
  const client = new pg.Client(url);
  // A lost connection rejects the query. It also emits an error, which would be thrown if nobody listened.
  client.on('error', () => {});
  await client.connect();
  try {
    return (await client.query(text, parameters)).rows;
  } finally {
    await client.end();
  }
}
