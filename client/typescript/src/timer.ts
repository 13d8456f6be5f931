/** Node fires a longer timer at once. */
const LONGEST_MS = 2 ** 31 - 1;

/**
 * Calls `expire` after `ms`, unless the returned function is called first. Sockets are read once
 * more before that, so that a game that blocked its own event loop does not blame the server.
 */
export function startTimer(ms: number, expire: () => void): () => void {
    let lastLook: NodeJS.Immediate | undefined;
    const timer =
        ms > LONGEST_MS ? undefined : setTimeout(() => (lastLook = setImmediate(expire)), ms);
    return () => {
        clearTimeout(timer);
        clearImmediate(lastLook);
    };
}
