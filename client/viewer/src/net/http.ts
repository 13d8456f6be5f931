/** Requests to `collide view`, whose addresses are relative to the page. */
export interface About {
    readonly kind: "world" | "recording" | "model";
    readonly name: string;
    /** The names of a model's materials, from number 1. */
    readonly materials: readonly string[];
}

export async function request(path: string, body?: Uint8Array<ArrayBuffer>): Promise<Response> {
    const reply = await fetch(path, body && { method: "POST", body }).catch(() => {
        throw new Error("`collide view` has stopped");
    });
    if (!reply.ok) throw new Error(await reply.text());
    return reply;
}

export async function fetchAbout(): Promise<About> {
    return (await request("about")).json() as Promise<About>;
}
