// Making and updating elements. Text only ever goes in as text, and an update keeps the elements
// that are already there, so that focus, scrolling and a selection of text outlive it.

/**
 * @template {HTMLElement} [T=HTMLElement]
 * @param {string} id
 * @param {new () => T} [kind]
 */
export function byId(id, kind) {
    const element = document.getElementById(id);
    if (!(element instanceof (kind ?? HTMLElement))) throw new Error(`the page lacks #${id}`);
    return /** @type {T} */ (element);
}

/**
 * @param {string} tag with any classes, as in `div.row`
 * @param {Record<string, string>} [attributes]
 * @param {(Node | string)[]} children
 */
export function make(tag, attributes = {}, ...children) {
    const [name, ...classes] = tag.split(".");
    const element = document.createElement(name);
    element.classList.add(...classes);
    for (const [key, value] of Object.entries(attributes)) element.setAttribute(key, value);
    element.append(...children);
    return element;
}

/**
 * @param {Element} element
 * @param {string} text
 */
export function setText(element, text) {
    if (element.textContent !== text) element.textContent = text;
}

/**
 * Sets the text of each child in turn.
 * @param {Element} element
 * @param {string[]} texts
 */
export function setTexts(element, ...texts) {
    texts.forEach((text, index) => setText(element.children[index], text));
}

/**
 * Sets attributes, and removes those that are undefined.
 * @param {Element} element
 * @param {Record<string, string | number | boolean | undefined>} attributes
 */
export function setAttributes(element, attributes) {
    for (const [key, value] of Object.entries(attributes)) {
        if (value === undefined) element.removeAttribute(key);
        else if (element.getAttribute(key) !== `${value}`) element.setAttribute(key, `${value}`);
    }
}

/**
 * Makes an element's children stand for a list, each with its item's key as `data-key`.
 * @template {{key: string}} T
 * @param {Element} parent
 * @param {T[]} items
 * @param {(item: T) => HTMLElement} create
 * @param {(element: HTMLElement, item: T, index: number) => void} update
 */
export function showList(parent, items, create, update) {
    const focused = document.activeElement;
    const wanted = new Set(items.map(item => item.key));
    const kept = new Map();
    for (const child of /** @type {HTMLElement[]} */ ([...parent.children])) {
        if (wanted.has(child.dataset.key ?? "")) kept.set(child.dataset.key, child);
        else child.remove();
    }
    let next = parent.firstElementChild;
    items.forEach((item, index) => {
        const element = kept.get(item.key) ?? create(item);
        setAttributes(element, { "data-key": item.key });
        update(element, item, index);
        if (element === next) next = element.nextElementSibling;
        else parent.insertBefore(element, next);
    });
    if (focused instanceof HTMLElement && focused !== document.activeElement) {
        focused.focus({ preventScroll: true });
    }
}

/**
 * Calls back with the key of the item of `showList` that is clicked.
 * @param {HTMLElement} parent
 * @param {(key: string, target: HTMLElement) => void} callback
 */
export function onItemClick(parent, callback) {
    parent.addEventListener("click", event => {
        const target = /** @type {HTMLElement} */ (event.target);
        const key = target.closest("[data-item]")?.getAttribute("data-key");
        if (typeof key === "string") callback(key, target);
    });
}

/**
 * A colour of the style sheet, for a canvas.
 * @param {string} name
 */
export const colour = name =>
    getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();
