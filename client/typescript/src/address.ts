export type Address = { path: string } | { host: string; port: number; tls: boolean };

/** Reads `HOST:PORT`, `[IPV6]:PORT`, `tls:HOST:PORT` or `unix:PATH`; anything else is undefined. */
export function parseAddress(text: string): Address | undefined {
    if (text.startsWith("unix:")) {
        const path = text.slice("unix:".length);
        return path === "" ? undefined : { path };
    }
    const match = /^(tls:)?(?:\[([^\]]+)\]|([^:[\]/]+)):(\d{1,5})$/.exec(text);
    const port = Number(match?.[4]);
    if (match === null || port < 1 || port > 65535) {
        return undefined;
    }
    return { host: match[2] ?? match[3], port, tls: match[1] !== undefined };
}
