// Making and finding elements. Strings become text nodes, so nothing in a log is ever markup.

/** @typedef {Record<string, string | number | boolean | undefined>} Attributes */
/** @typedef {Node | string | false | undefined} Child */

/**
 * @template {Element} T
 * @param {T} element
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (value !== undefined) element.setAttribute(name, String(value));
  }
  for (const child of children) if (child) element.append(child);
  return element;
}

/**
 * @param {string} tag
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
export function html(tag, attributes = {}, ...children) {
  return filled(document.createElement(tag), attributes, children);
}

/**
 * @param {string} tag
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
export function svg(tag, attributes = {}, ...children) {
  return filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/**
 * Replaces an element's children, which may be more than a call can take as arguments.
 * @param {Element} parent
 * @param {Child[]} children
 */
export function refill(parent, children) {
  parent.replaceChildren();
  filled(parent, {}, children);
}

/**
 * @param {string} selector
 * @param {ParentNode} within
 */
export function find(selector, within = document) {
  const element = within.querySelector(selector);
  if (element === null) throw new Error(`The page has no ${selector}`);
  return /** @type {HTMLElement} */ (element);
}

/**
 * Calls `act` with the attribute of whatever is clicked that has it.
 * @param {HTMLElement} container
 * @param {string} attribute
 * @param {(value: string) => void} act
 */
export function onPick(container, attribute, act) {
  container.addEventListener("click", ({ target }) => {
    const value = /** @type {Element} */ (target)
      .closest(`[${attribute}]`)
      ?.getAttribute(attribute);
    if (typeof value === "string") act(value);
  });
}

/**
 * Calls `act` with the distance from the left edge, while the pointer is pressed.
 * @param {HTMLElement} element
 * @param {(x: number) => void} act
 */
export function onDrag(element, act) {
  const tell = (/** @type {PointerEvent} */ event) =>
    act(event.clientX - element.getBoundingClientRect().left);
  element.addEventListener("pointerdown", (event) => {
    if (event.button !== 0) return;
    element.setPointerCapture(event.pointerId);
    tell(event);
  });
  element.addEventListener("pointermove", (event) => {
    if (element.hasPointerCapture(event.pointerId)) tell(event);
  });
}

/**
 * Centres a stretch of a scrolling element if it is out of sight. Unlike scrollIntoView, this
 * leaves the page where it is.
 * @param {HTMLElement} scroller
 * @param {number} top
 * @param {number} height
 */
export function reveal(scroller, top, height) {
  const { scrollTop, clientHeight } = scroller;
  if (top >= scrollTop && top + height <= scrollTop + clientHeight) return;
  scroller.scrollTop = top - (clientHeight - height) / 2;
}

/** @param {HTMLElement} input It is brought into sight, and typing replaces its text. */
export function focusToType(input) {
  input.focus();
  input.scrollIntoView({ block: "nearest" });
  /** @type {HTMLInputElement} */ (input).select();
}

/** @param {number} number */
export function grouped(number) {
  return number.toLocaleString("en-US");
}
