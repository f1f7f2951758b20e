// A fake payment provider to try the service against. It keeps its charges in memory.
import { createHmac } from 'node:crypto';
import { once } from 'node:events';
import express from 'express';

const { PAYMENTS_URL = 'http://127.0.0.1:3001', PORT = '3000', REFUNDS_WEBHOOK_SECRET = '' } = process.env;
const CARD_LIMIT = 100_000;

const charges: { key: string | undefined; reference: string; cents: number }[] = [];

const app = express();
app.use(express.json());

app.post('/charges', (request, response) => {
  const { reference, cents } = request.body as { reference: string; cents: number };
  if (cents > CARD_LIMIT) return void response.status(402).json({ error: 'The card was declined.' });
  const key = request.get('idempotency-key');
  if (!key || !charges.some((charge) => charge.key === key)) charges.push({ key, reference, cents });
  response.json({ reference, cents });
});

app.get('/charges', (_, response) => void response.json(charges));

app.get('/charges/:reference', (request, response) => {
  const charge = charges.find(({ reference }) => reference === request.params.reference);
  response.status(charge ? 200 : 404).json(charge ?? {});
});

// This stands for the refund button of the provider's dashboard. It answers with the status that the service gave.
app.post('/charges/:reference/refund', async (request, response) => {
  const body = JSON.stringify({ reference: request.params.reference });
  const signature = createHmac('sha256', REFUNDS_WEBHOOK_SECRET).update(body).digest('hex');
  const headers = { 'content-type': 'application/json', 'x-signature': signature };
  const url = `http://127.0.0.1:${PORT}/webhooks/refunds`;
  response.sendStatus((await fetch(url, { method: 'POST', headers, body })).status);
});

await once(app.listen(Number(new URL(PAYMENTS_URL).port), '127.0.0.1'), 'listening');
console.log(`The provider is at ${PAYMENTS_URL}`);
