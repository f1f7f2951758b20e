import { once } from 'node:events';
import express from 'express';
import { createYoga } from 'graphql-yoga';
import { breakwater } from './breakwater.ts';
import { db } from './database.ts';
import { schema } from './schema.ts';

const port = Number(process.env.PORT ?? 3000);
const yoga = createYoga({ schema });

const app = express();
app.use(breakwater.webhooks);
app.use('/graphql', yoga.requestListener);

const server = app.listen(port, '127.0.0.1');
await once(server, 'listening');
console.log(`Donations are at http://127.0.0.1:${port}/graphql`);

await new Promise((resolve) => process.on('SIGTERM', resolve).on('SIGINT', resolve));
await once(server.close(), 'close');
await breakwater.stop();
await db.destroy();
