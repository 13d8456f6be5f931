import { type Contacts, Event } from "../gen/collide.js";
import { type Contact, eachContact } from "../rows.js";

/** A row that no server sent. It shows the world as the last tick left it, so its time is 0. */
export type Correction = Pick<Contact, "a" | "b" | "event"> & Partial<Contact>;

/** The pairs that are in contact, by the events that they have had. */
export class Roster {
    /** By a, then b: whether the pair penetrates. */
    readonly #pairs = new Map<number, Map<number, boolean>>();

    follow({ a, b, events }: Contacts): void {
        for (let row = 0; row < a.length; row++) {
            const event = events[row];
            if (event === Event.End || event === Event.Lost) {
                const partners = this.#pairs.get(a[row]);
                if (partners?.delete(b[row]) && partners.size === 0) {
                    this.#pairs.delete(a[row]);
                }
            } else if (
                event === Event.Begin ||
                event === Event.Penetrate ||
                event === Event.Emerge
            ) {
                const partners = this.#pairs.get(a[row]) ?? new Map<number, boolean>();
                this.#pairs.set(a[row], partners.set(b[row], event === Event.Penetrate));
            }
        }
    }

    /** The rows that lead from these pairs to those of a rebuilt world, given its first ticks. */
    corrections(ticks: Contacts[]): Correction[] {
        const rebuilt = new Roster();
        const rows: Correction[] = [];
        for (const contacts of ticks) {
            rebuilt.follow(contacts);
        }
        for (const [a, partners] of this.#pairs) {
            for (const b of partners.keys()) {
                if (rebuilt.#penetrates(a, b) === undefined) {
                    rows.push({ a, b, event: Event.End });
                }
            }
        }
        for (const contact of ticks.flatMap((contacts) => [
            ...eachContact(contacts, Event.Begin),
        ])) {
            const before = this.#penetrates(contact.a, contact.b);
            const now = rebuilt.#penetrates(contact.a, contact.b);
            if (now !== undefined && before === undefined) {
                rows.push(contact);
            }
            if (now !== undefined && now !== (before ?? false)) {
                rows.push({ ...contact, event: now ? Event.Penetrate : Event.Emerge });
            }
        }
        return rows;
    }

    /** Undefined if the pair is not in contact. */
    #penetrates(a: number, b: number): boolean | undefined {
        return this.#pairs.get(a)?.get(b);
    }
}
