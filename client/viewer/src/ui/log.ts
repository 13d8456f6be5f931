/** The lists of what happened, up to the tick that is shown. */
import { Event } from "../gen/collide.js";
import type { Activity, Cast, ContactEvent, Refusal } from "../world/activity.js";
import { button, find, make } from "./dom.js";
import { describeHits } from "./words.js";

const TABS = ["events", "shots", "casts"] as const;
const MOST_ROWS = 100;

export type LogItem = Cast | ContactEvent | Refusal;

function cellsOf(item: LogItem): [kind: string, text: string] {
    if ("message" in item) return ["refused", item.message];
    if ("hits" in item) return [item.swept ? "sweep" : "ray", describeHits(item)];
    return [Event[item.event].replace("EVENT_", "").toLowerCase(), `${item.a} and ${item.b}`];
}

export class Log {
    private tab: keyof Activity = "events";
    private shown?: readonly LogItem[];

    constructor(
        private readonly onChoose: (item: LogItem) => void,
        onChange: () => void,
    ) {
        for (const tab of TABS) {
            find(`tab-${tab}`).addEventListener("change", () => {
                this.tab = tab;
                onChange();
            });
        }
    }

    /** While ticks go by, the list holds still under the pointer, so that a row can be clicked. */
    show(activity: Activity, isMoving: boolean): void {
        const list = find("log");
        const items = activity[this.tab];
        if (items === this.shown || (isMoving && list.matches(":hover"))) return;
        this.shown = items;
        const rows = items.slice(0, MOST_ROWS).map((item) => {
            const [kind, text] = cellsOf(item);
            const cells = [
                make("span", "tick", String(item.tick)),
                make("span", kind, kind),
                make("span", "", text),
            ];
            return Object.assign(
                button("row", () => this.onChoose(item), ...cells),
                { title: text },
            );
        });
        list.replaceChildren(...rows);
    }
}
