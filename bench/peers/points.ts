import { Pool } from 'undici';

const points = new Pool(process.env.POINTS_URL!);

export async function pointBalance({ id }: { id: string }) {
  const { body } = await points.request({ method: 'GET', path: `/balances/${encodeURIComponent(id)}` });
  return ((await body.json()) as { balance: number }).balance;
}
