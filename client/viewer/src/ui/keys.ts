/** Each key presses the control that names it in `aria-keyshortcuts`. */
const NAVIGATION = /^( |Arrow.*|End)$/;

export function listenForKeys(): void {
    // Only the keyboard leaves a control focused, and then the keys that work it are its own.
    const blur = (): void => document.querySelector<HTMLElement>(":focus:not(select)")?.blur();
    addEventListener("click", (event) => event.detail > 0 && setTimeout(blur));
    addEventListener("keydown", (event) => {
        const isTaken = event.target !== document.body && NAVIGATION.test(event.key);
        if (event.ctrlKey || event.metaKey || event.altKey || isTaken) return;
        const name = CSS.escape(event.key === " " ? "Space" : event.key);
        const control = document.querySelector<HTMLElement>(`[aria-keyshortcuts="${name}" i]`);
        if (!control) return;
        event.preventDefault();
        control.click();
    });
}
