export interface ListNode<Self> {
  ahead: Self | undefined;
  behind: Self | undefined;
}

/** A doubly linked list, which any member can leave at no cost. */
export class LinkedList<Member extends ListNode<Member>> {
  first: Member | undefined;
  last: Member | undefined;

  /** Behind `ahead`, or else at the front. */
  insert(member: Member, ahead: Member | undefined): void {
    const behind = ahead ? ahead.behind : this.first;
    this.#link(ahead, member);
    this.#link(member, behind);
  }

  /** The member keeps its own links. */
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
