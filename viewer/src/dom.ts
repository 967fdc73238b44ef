// Elements. Text only ever goes in as text.

export function byId(id: string): HTMLElement {
  const element = document.getElementById(id);
  if (!element) throw new Error(`the page has no #${id}`);
  return element;
}

export function make<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  className: string,
  ...children: (Node | string)[]
): HTMLElementTagNameMap[Tag] {
  const element = document.createElement(tag);
  element.className = className;
  element.append(...children);
  return element;
}

/** A list of terms, each of which is its value's class too. */
export function terms(rows: [term: string, value: string][]): HTMLElement {
  return make("dl", "", ...rows.flatMap(([term, value]) => [make("dt", "", term), make("dd", term, value)]));
}

export function button(text: string, act: () => void): HTMLButtonElement {
  const element = Object.assign(make("button", "", text), { type: "button" });
  element.addEventListener("click", act);
  return element;
}

export const COLOUR = {
  sky: "#a9cdec",
  casing: "#10151c",
  bad: "#ff5d62",
  good: "#4be08b",
  lit: "#ffd75e",
  plain: "#e4e9f0",
  dim: "#3a4556",
  dirty: "#ff9f43",
  inFlight: "#54a0ff",
  uploading: "#c58bff",
  drawn: "#7fb7a4",
  hex: "#6fd6e8",
} as const;
