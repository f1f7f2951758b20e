import { expect, test } from '@jest/globals';
import { p } from '@mikro-orm/core';
import { describeOnBothDatabases, entity, failureOf } from './fixture.ts';

const Team = entity('Team', { name: p.text() });
const Seat = entity('Seat', { team: () => p.manyToOne(Team) });
const Tip = entity('Tip', { name: p.text() });
const Price = entity('Price', { id: p.decimal().primary(), n: p.integer() });

const role = `writer_${crypto.randomUUID().slice(0, 8)}`;
const tables = `
  create table team (id int generated always as identity primary key, name text unique); create table member (team_id int);
  create table seat (id int generated always as identity primary key, team_id int not null references team);
  create function add_member() returns trigger language plpgsql as 'begin insert into member values (new.id); return null; end';
  create trigger add_member after insert on team for each row execute function add_member();
  create table tip (id int generated always as identity primary key, name text);
  alter table team enable row level security; alter table tip enable row level security;
  create policy see on team for select using (id in (select team_id from member));
  create policy add on team for insert with check (name <> 'refused'); create policy add on tip for insert with check (true);
  create table price (id numeric(6, 2) primary key, n int);
  create role ${role}; grant all on team, member, seat, tip to ${role}`;

describeOnBothDatabases({ entities: [Team, Seat, Tip, Price], tables }, (opened) => {
  const asWriter = (): any => opened.db.with({ settings: { role } });

  test('rows that a trigger makes visible get their own keys, and others can refer to them', async () => {
    await asWriter().unitOfWork((tx: any) => {
      for (const name of ['a', 'b']) tx.create(Seat, { team: tx.create(Team, { name }) });
    });
    const seated = await opened.db.query(
      'select name from seat join team on team.id = team_id order by seat.id',
    );
    expect(seated).toEqual([{ name: 'a' }, { name: 'b' }]);
  });

  test('insertIfAbsent stores a row that a trigger makes visible, once', async () => {
    const insert = (name: string) => asWriter().unitOfWork((tx: any) => tx.insertIfAbsent(Team, { name }));
    const [first, second] = [await insert('once'), await insert('once')];
    expect(await opened.db.query(`select id from team where name = 'once'`)).toEqual([{ id: first.id }]);
    expect(second).toBeNull();
    expect(await failureOf(insert('refused'))).toMatchObject({ code: 'FORBIDDEN' });
  });

  test('a row whose key stays hidden is refused with the remedy', async () => {
    const creating = asWriter().unitOfWork((tx: any) => tx.create(Tip, { name: 'a' }));
    expect(await failureOf(creating)).toMatchObject({
      code: 'FORBIDDEN',
      message: expect.stringContaining('sequence'),
    });
    expect(await opened.db.query('select id from tip')).toEqual([]);
  });

  test('a unit of work goes on with a rounded key', async () => {
    await opened.db.unitOfWork(async (tx) => {
      const price = tx.create<any>(Price, { id: '1.239', n: 1 });
      await tx.em.flush();
      expect(await tx.get(Price, '1.24')).toBe(price);
      price.n += 1;
    });
    expect(await opened.db.query('table price')).toEqual([{ id: '1.24', n: 2 }]);
  });
});
