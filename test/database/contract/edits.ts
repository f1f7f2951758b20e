import { randomUUID } from 'node:crypto';
import { expect, test } from '@jest/globals';
import { insert, Note, noteEdits, type Opened } from '../fixture.ts';

const conflictAt = (currentRevision: number) => ({ extensions: { code: 'CONFLICT', currentRevision } });

export function editsContract(opened: Opened) {
  const create = async () =>
    (await opened.db.unitOfWork((tx) => tx.create(Note, { id: randomUUID(), title: 'Title', body: 'Body' })))
      .id;
  const edit = (id: string, seen: number, values: object) =>
    opened.db.update(Note, id, (note) => noteEdits.apply(note, seen, values));
  const remove = (id: string, seen: number) =>
    opened.db.unitOfWork(async (tx) => {
      const note = (await tx.get(Note, id))!;
      noteEdits.assertUnedited(note, seen);
      tx.remove(note);
    });

  test('edits of different fields merge, and of one field conflict, in one batch too', async () => {
    const id = await create();
    const results = await Promise.allSettled([
      edit(id, 1, { title: 'Mine' }),
      opened.db.update(Note, id, (note) => void (note.reads += 1)),
      edit(id, 1, { body: 'Yours' }),
      edit(id, 2, { title: 'Late', body: 'Late' }),
    ]);
    expect(results).toMatchObject([
      { value: { revision: 2 } },
      { value: { revision: 2 } },
      { value: { revision: 3 } },
      { reason: conflictAt(3) },
    ]);
    expect(await opened.db.get(Note, id)).toMatchObject({ title: 'Mine', body: 'Yours', revision: 3 });
  });

  test('a revision from the future conflicts', async () => {
    await expect(edit(await create(), 2, { title: 'Mine' })).rejects.toMatchObject(conflictAt(1));
  });

  test('any write to a tracked field is a revision, and makes a delete stale', async () => {
    const { db } = opened;
    const id = await create();
    await db.update(Note, id, (note) => void (note.title = 'By update'));
    await db.unitOfWork(async (tx) => void ((await tx.get(Note, id))!.body = 'By unit of work'));
    await expect(edit(id, 2, { body: 'Mine' })).rejects.toMatchObject(conflictAt(3));
    await expect(remove(id, 2)).rejects.toMatchObject(conflictAt(3));
    await remove(id, 3);
    expect(await db.get(Note, id)).toBeNull();
  });

  test("plain SQL's edit is not overwritten unseen, and doesn't block the row for good", async () => {
    const id = await create();
    await opened.db.query(`update note set title = 'By SQL' where id = $1`, [id]);
    await expect(edit(id, 1, { title: 'Mine' })).rejects.toMatchObject(conflictAt(2));
    expect(await opened.db.get(Note, id)).toMatchObject({ title: 'By SQL', revision: 2 });
    expect(await edit(id, 2, { title: 'Mine' })).toMatchObject({ title: 'Mine', revision: 3 });
  });

  test('a row that plain SQL inserted is tracked from its first edit', async () => {
    const id = await insert(opened.db, 'note', { title: 'Title', body: 'Body' });
    await edit(id, 1, { title: 'Mine' });
    expect(await edit(id, 1, { body: 'Yours' })).toMatchObject({ title: 'Mine', revision: 3 });
  });
}
