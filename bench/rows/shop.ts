import type { shopWorkloads } from '../harness/shop-workloads.ts';
import { besideA, PEER_A, type Row } from '../harness/site.ts';

export interface Shop {
  readonly work: ReturnType<typeof shopWorkloads>;
}
export type Work = keyof Shop['work'];

const besideAll = (group: string, id: Work, goal: number): Row<Shop> => ({
  id,
  group,
  run(site) {
    const workload = site.work[id];
    const entries = besideA(site, workload, goal);
    for (const [name, server] of site.peers) {
      if (name !== PEER_A) entries.push({ name, server, workload });
      else if (id === 'random')
        entries.push({ name: `${name}, FOR UPDATE`, server, workload: site.work.locked, goal: 2.7 });
    }
    return site.scores.contest(workload.name, entries, site.pace);
  },
});

const write = (id: Work, goal?: number): Row<Shop> => ({
  id,
  group: 'writes',
  run: (site) => site.scores.contest(site.work[id].name, besideA(site, site.work[id], goal), site.pace),
});

const lone = (id: string, work: Work): Row<Shop> => ({
  id,
  group: 'lone',
  run(site) {
    const pace = { ...site.pace, connections: 1, seconds: site.pace.seconds / 2 };
    return site.scores.contest(`alone: ${site.work[work].name}`, besideA(site, site.work[work], 0.6), pace);
  },
});

export const shopRows = [
  besideAll('reads', 'post', 4),
  besideAll('reads', 'feed', 4),
  besideAll('views', 'hot', 4),
  besideAll('views', 'random', 2),
  besideAll('reads', 'points', 1.2),
  besideAll('reads', 'typename', 0.6),
  write('like', 2),
  write('create', 1.5),
  write('hotLike'),
  lone('loneView', 'random'),
  lone('loneLike', 'like'),
  lone('loneCreate', 'create'),
];
