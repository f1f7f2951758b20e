import { Migration } from 'breakwater';

export class MembersAndPosts extends Migration {
  override up(): void {
    this.addSql(`
      create table members (
        id text primary key,
        name text not null,
        version int not null default 1
      )`);
    this.addSql(`
      create table posts (
        id bigserial primary key,
        author_id text not null constraint posts_author_id_foreign references members,
        title text not null,
        body text not null,
        view_count int not null default 0,
        like_count int not null default 0,
        revision int not null default 1,
        field_revisions jsonb,
        deleted_at timestamptz,
        version int not null default 1
      )`);
    this.addSql(`
      create table likes (
        post_id bigint not null constraint likes_post_id_foreign references posts on update cascade on delete cascade,
        member_id text not null constraint likes_member_id_foreign references members on update cascade on delete cascade,
        primary key (post_id, member_id)
      )`);
  }
}
