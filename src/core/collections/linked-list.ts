export interface ListNode<Self> {
  ahead: Self | undefined;
  behind: Self | undefined;
}

/** An intrusive doubly linked list: members hold their own links, so any of them is removed in constant time. */
export class LinkedList<Member extends ListNode<Member>> {
  first: Member | undefined;
  last: Member | undefined;

  /** Inserts `member` behind `ahead`, or at the front if `ahead` is undefined. */
  insert(member: Member, ahead: Member | undefined): void {
    const behind = ahead ? ahead.behind : this.first;
    this.#link(ahead, member);
    this.#link(member, behind);
  }

  /** Unlinks the member from the list. Its own `ahead` and `behind` are not cleared. */
  remove({ ahead, behind }: Member): void {
    this.#link(ahead, behind);
  }

  #link(ahead: Member | undefined, behind: Member | undefined): void {
    if (ahead) ahead.behind = behind;
    else this.first = behind;
    if (behind) behind.ahead = ahead;
    else this.last = ahead;
  }
}
