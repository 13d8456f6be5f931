/**
 * Every tick that the page can go back to. Ticks are kept as the bytes that came, in chapters that
 * each start with a whole state. Past a budget, a live world loses its oldest chapters, and a
 * recording only their bytes, which can be read again.
 */
import { Response } from "../gen/collide.js";
import { WorldState } from "./state.js";

const BUDGET_BYTES = 256 << 20;
const LEAST_CHAPTER_BYTES = 1 << 20;
const MOST_CHAPTER_TICKS = 1024;
const MOST_LIVE_TICKS = 100_000;

/** One Response of the feed. */
export interface Entry {
    readonly bytes: Uint8Array;
    readonly milliseconds: number;
    /** Its place in the recording. */
    readonly offset: number;
}

/** Reads `count` entries of the recording, from the one at `offset`. */
export type Reread = (offset: number, count: number) => Promise<Uint8Array[]>;

interface Chapter {
    readonly start: WorldState;
    /** The updates after `start`, unless they have been let go. */
    entries?: Uint8Array[];
    offset: number;
    count: number;
    bytes: number;
}

export interface TickSummary {
    readonly number: bigint;
    readonly milliseconds: number;
    readonly computeMicroseconds: number;
    readonly hasShots: boolean;
    readonly chapter: Chapter;
}

export class Timeline {
    /** The newest state, which changes in place. */
    head = new WorldState(-1);
    /** The serial of the oldest tick. */
    first = 0;
    readonly ticks: TickSummary[] = [];
    private writing?: Chapter;
    /** Those that hold entries, the least recently used first. */
    private readonly held = new Set<Chapter>();

    /** `reread` is undefined for a live world. */
    constructor(
        private readonly reread?: Reread,
        private readonly budgetBytes = BUDGET_BYTES,
    ) {}

    get last(): number {
        return this.first + this.ticks.length - 1;
    }

    clamp(serial: number): number {
        return Math.max(this.first, Math.min(this.last, serial));
    }

    at(serial: number): TickSummary {
        return this.ticks[this.clamp(serial) - this.first];
    }

    /** The latest tick of that number, up to the serial `latest`. */
    find(number: bigint, latest = this.last): number | undefined {
        const earliest = Math.max(this.first, this.at(latest)?.chapter.start.firstSerial);
        for (let serial = latest; serial >= earliest; serial--) {
            if (this.at(serial).number === number) return serial;
        }
        return undefined;
    }

    add(entry: Entry, { opened, update }: Response): void {
        if (opened) {
            this.head = new WorldState(this.last);
            this.writing = undefined;
        }
        if (!update) return;
        this.head.apply(update);
        if (this.writing) {
            if (this.writing.count++ === 0) this.writing.offset = entry.offset;
            this.writing.entries?.push(entry.bytes);
            this.writing.bytes += entry.bytes.length;
        }
        if (!update.result) return;
        const chapter = this.writing && !this.isFull(this.writing) ? this.writing : this.begin();
        this.ticks.push({
            number: this.head.tick,
            milliseconds: entry.milliseconds,
            computeMicroseconds: update.result.computeMicroseconds,
            hasShots: this.head.activity.shots[0]?.serial === this.head.serial,
            chapter,
        });
    }

    /** The state after that tick. It may be `spare`, played forward. */
    async stateAt(serial: number, spare?: WorldState): Promise<WorldState> {
        const wanted = this.clamp(serial);
        const { chapter } = this.at(wanted);
        const entries = wanted === chapter.start.serial ? [] : await this.entriesOf(chapter);
        const bookmark = spare && bookmarks.get(spare);
        const resumes = spare && bookmark?.chapter === chapter && spare.serial <= wanted;
        const state = resumes ? spare : chapter.start.clone();
        let next = resumes ? bookmark.next : 0;
        while (state.serial < wanted && next < entries.length) {
            const { update } = Response.decode(entries[next++]);
            if (update) state.apply(update);
        }
        bookmarks.set(state, { chapter, next });
        return state;
    }

    /** Long enough that its start is a small part of it, and short enough to play quickly. */
    private isFull({ start, bytes }: Chapter): boolean {
        const ticks = this.head.serial - start.serial;
        return (
            ticks >= MOST_CHAPTER_TICKS || bytes > Math.max(LEAST_CHAPTER_BYTES, 8 * start.bytes)
        );
    }

    private begin(): Chapter {
        this.writing = { start: this.head.clone(), entries: [], offset: 0, count: 0, bytes: 0 };
        this.held.add(this.writing);
        this.trim();
        return this.writing;
    }

    private async entriesOf(chapter: Chapter): Promise<Uint8Array[]> {
        if (!this.reread) return chapter.entries ?? [];
        const entries = (chapter.entries ??= await this.reread(chapter.offset, chapter.count));
        this.held.delete(chapter);
        this.held.add(chapter);
        this.trim();
        return entries;
    }

    private trim(): void {
        const size = (chapter: Chapter): number => chapter.bytes + chapter.start.bytes;
        let bytes = [...this.held].reduce((sum, chapter) => sum + size(chapter), 0);
        for (const chapter of this.held) {
            const tooLong = !this.reread && this.ticks.length > MOST_LIVE_TICKS;
            if (chapter === this.writing || (bytes <= this.budgetBytes && !tooLong)) continue;
            bytes -= size(chapter);
            chapter.entries = undefined;
            this.held.delete(chapter);
            if (!this.reread) {
                const count = this.ticks.findLastIndex((tick) => tick.chapter === chapter) + 1;
                this.ticks.splice(0, count);
                this.first += count;
            }
        }
    }
}

/** Where each state that `stateAt` gave out stopped reading. */
const bookmarks = new WeakMap<WorldState, { chapter: Chapter; next: number }>();
