/** Small makers of elements. Text given to them stays text. */

const SVG = "http://www.w3.org/2000/svg";

/** Strokes on a 16 by 16 grid. */
const icons = {
  add: "M8 3v10M3 8h10",
  book: "M3.5 2h9v12h-9zM6 5.5h4M6 8h4M6 10.5h2",
  down: "M8 3v10M4 9l4 4 4-4",
  edit: "M3 13l.7-3L11 2.7 13.3 5 6 12.3z",
  file: "M4 2h5l3 3v9H4zM9 2v3h3",
  folder: "M2 4h4l1.5 1.5H14V13H2z",
  keys: "M1.5 4h13v8h-13zM4.5 6.5h.1M7 6.5h.1M9.3 6.5h.1M11.5 6.5h.1M5 9.5h6",
  more: "M3.5 8h.5M7.75 8h.5M12 8h.5",
  newFolder: "M2 4h4l1.5 1.5H14V13H2zM8 7.5v3.5M6.25 9.25h3.5",
  restart: "M13 8a5 5 0 1 1-1.7-3.75M12 1.5v3.2H8.8",
  run: "M5 3l8 5-8 5z",
  runAll: "M2.5 3.5L8 8l-5.5 4.5zM8.5 3.5L14 8l-5.5 4.5z",
  sidebar: "M2 3h12v10H2zM6 3v10",
  stop: "M4 4h8v8H4z",
  theme: "M13.5 9.5A5.8 5.8 0 1 1 6.5 2.5a4.7 4.7 0 0 0 7 7z",
  trash: "M3 4.5h10M6.5 4.5v-2h3v2M4.5 4.5l.5 9h6l.5-9",
  up: "M8 13V3M4 7l4-4 4 4",
};

export type Icon = keyof typeof icons;

export function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  className = "",
  ...children: (Node | string)[]
): HTMLElementTagNameMap[Tag] {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children);
  return made;
}

export function icon(name: Icon): SVGElement {
  const picture = document.createElementNS(SVG, "svg");
  picture.setAttribute("viewBox", "0 0 16 16");
  picture.setAttribute("class", "icon");
  picture.setAttribute("aria-hidden", "true");
  picture.appendChild(document.createElementNS(SVG, "path")).setAttribute("d", icons[name]);
  return picture;
}

export function button(text: string, action: () => unknown, className = ""): HTMLButtonElement {
  const made = element("button", `control ${className}`, text);
  made.addEventListener("click", () => action());
  return made;
}

export function iconButton(name: Icon, label: string, action: () => unknown): HTMLButtonElement {
  const made = button("", action, "quiet");
  made.append(icon(name));
  made.title = label;
  made.ariaLabel = label;
  return made;
}

export function download(name: string, type: string, text: string): void {
  const link = element("a");
  link.href = URL.createObjectURL(new Blob([text], { type }));
  link.download = name;
  link.click();
  URL.revokeObjectURL(link.href);
}
