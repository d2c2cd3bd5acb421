/** A member's place in a roster. */
export interface Place<T> {
  readonly member: T;
  previous: Place<T> | undefined;
  next: Place<T> | undefined;
}

/**
 * Members in the order that they came, as a linked list. A `Set` that every request passes
 * through keeps rebuilding its table, which costs a read several per cent of its time.
 */
export class Roster<T> {
  #first: Place<T> | undefined;
  #last: Place<T> | undefined;

  get first(): T | undefined {
    return this.#first?.member;
  }

  add(member: T): Place<T> {
    const place: Place<T> = { member, previous: this.#last, next: undefined };
    if (this.#last) this.#last.next = place;
    else this.#first = place;
    this.#last = place;
    return place;
  }

  /** Does nothing for a place that is already given up. */
  remove(place: Place<T> | undefined): void {
    if (!place || (!place.previous && place !== this.#first)) return;
    const { previous, next } = place;
    if (previous) previous.next = next;
    else this.#first = next;
    if (next) next.previous = previous;
    else this.#last = previous;
    place.previous = undefined;
    place.next = undefined;
  }

  /** The members of this moment. */
  list(): T[] {
    const members: T[] = [];
    for (let place = this.#first; place; place = place.next) members.push(place.member);
    return members;
  }
}
