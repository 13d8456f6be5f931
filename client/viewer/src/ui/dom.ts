/** Elements are only ever given text, never markup, so that no name can become part of the page. */
type Tag = keyof HTMLElementTagNameMap;

export function make<T extends Tag>(
    tag: T,
    className: string,
    ...children: (Node | string)[]
): HTMLElementTagNameMap[T] {
    const made = document.createElement(tag);
    if (className) made.className = className;
    made.append(...children);
    return made;
}

export function button(
    className: string,
    onClick: () => void,
    ...children: (Node | string)[]
): HTMLButtonElement {
    const made = make("button", className, ...children);
    made.addEventListener("click", onClick);
    return made;
}

export function find<T extends HTMLElement = HTMLElement>(id: string): T {
    const found = document.getElementById(id);
    if (!found) throw new Error(`the page has no #${id}`);
    return found as T;
}

export function setText(id: string, text: string): void {
    const element = find(id);
    if (element.textContent !== text) element.textContent = text;
}
