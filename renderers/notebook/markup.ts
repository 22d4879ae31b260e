/** HTML from a notebook's Markdown, code and stored outputs. It can run no script and load nothing. */
import MarkdownIt from "markdown-it";
import sanitizeHtml from "sanitize-html";
import { dataUrl } from "../files.js";
import { rulesOf, tokenize } from "../highlight/tokens.js";
import type { MimeBundle } from "../payloads/mime.js";
import type { Language } from "../payloads/text.js";
import { errorText } from "./execution.js";
import type { Cell, Output } from "./format.js";

/** Gives a file, named from the notebook's folder, in base64. */
export type FileReader = (path: string) => Promise<string>;

const IMAGE_TYPES = new Map([
  ["svg", "image/svg+xml"],
  ["png", "image/png"],
  ["jpg", "image/jpeg"],
  ["jpeg", "image/jpeg"],
  ["gif", "image/gif"],
  ["webp", "image/webp"],
]);
/** Keeps a heading's id apart from those of the page. */
const ANCHOR_PREFIX = "section-";
const MOST_HIGHLIGHTED_LINES = 2000;
// biome-ignore lint/suspicious/noControlCharactersInRegex: other kernels colour their text with escape sequences.
const ANSI_STYLE = /\x1b\[[\d;]*[A-Za-z]/g;

const TAGS = [...sanitizeHtml.defaults.allowedTags, "img", "details", "summary", "del", "ins"];
/** Nothing that positions an element, so that an output cannot pose as a part of the page. */
const STYLES = `color background-color font font-family font-size font-style font-weight line-height white-space text-align
  text-decoration vertical-align display gap flex-wrap align-items width min-width max-width height overflow overflow-x
  overflow-wrap opacity border border-top border-bottom border-left border-right border-radius border-collapse padding
  padding-top padding-bottom padding-left padding-right margin margin-top margin-bottom margin-left margin-right`;
const PLAIN_STYLE_VALUE = /^(?!.*url\()[\w\s#%.,'"()/-]+$/i;

const markdown = new MarkdownIt({
  html: true,
  linkify: true,
  highlight: (code, language) => (Object.hasOwn(rulesOf, language) ? highlight(code, language as Language) : ""),
});
markdown.linkify.set({ fuzzyLink: false });
markdown.core.ruler.push("anchors", ({ tokens }) => {
  for (const [index, token] of tokens.entries()) {
    if (token.type === "heading_open") token.attrSet("id", tokens[index + 1].content);
  }
});

export const escapeHtml: (text: string) => string = markdown.utils.escapeHtml;

function anchor(name: string): string {
  return ANCHOR_PREFIX + name.trim().replace(/\s+/g, "-").toLowerCase();
}

export function highlight(code: string, language: Language): string {
  const colour = (line: string) =>
    tokenize(line, language)
      .map(({ kind, text }) =>
        kind === "plain" ? escapeHtml(text) : `<span class="tok-${kind}">${escapeHtml(text)}</span>`,
      )
      .join("");
  return code
    .split("\n")
    .map((line, index) => (index < MOST_HIGHLIGHTED_LINES ? colour(line) : escapeHtml(line)))
    .join("\n");
}

const transformLink: sanitizeHtml.Transformer = (tagName, { href = "", title = "" }): sanitizeHtml.Tag => {
  if (href.startsWith("#")) return { tagName, attribs: { href: `#${anchor(href.slice(1))}` } };
  return { tagName, attribs: { href, title, target: "_blank", rel: "noopener noreferrer" } };
};

const transformHeading: sanitizeHtml.Transformer = (tagName, { id, ...others }) => ({
  tagName,
  attribs: id === undefined ? others : { ...others, id: anchor(id) },
});

/** `findImage` may give a data URL for any other source. An image that has none becomes a link. */
function sanitize(html: string, findImage: (source: string) => string | undefined = () => undefined): string {
  const headings = ["h1", "h2", "h3", "h4", "h5", "h6"];
  const transformImage: sanitizeHtml.Transformer = (tagName, { src = "", ...others }) => {
    const data = src.startsWith("data:image/") ? src : findImage(src);
    if (data) return { tagName, attribs: { ...others, src: data } };
    return { ...transformLink("a", { href: src }), text: `[image: ${others.alt || src}]` };
  };
  return sanitizeHtml(html, {
    allowedTags: TAGS,
    allowedAttributes: {
      "*": ["style", "title", "colspan", "rowspan", "align", "start", "open"],
      a: ["href", "target", "rel"],
      img: ["src", "alt", "width", "height"],
      ...Object.fromEntries(headings.map((tag) => [tag, ["id"]])),
    },
    allowedClasses: { span: ["tok-*"] },
    allowedStyles: { "*": Object.fromEntries(STYLES.split(/\s+/).map((name) => [name, [PLAIN_STYLE_VALUE]])) },
    allowedSchemes: ["http", "https", "mailto"],
    allowedSchemesByTag: { img: ["data"] },
    transformTags: {
      a: transformLink,
      img: transformImage,
      ...Object.fromEntries(headings.map((tag) => [tag, transformHeading])),
    },
  });
}

/** SVG is stored as text in an output, but JupyterLab stores an attached one in base64. */
function imageUrl(bundle: MimeBundle = {}): string | undefined {
  const type = [...IMAGE_TYPES.values()].find((candidate) => typeof bundle[candidate] === "string");
  if (!type) return undefined;
  const content = bundle[type] as string;
  if (!content.includes("<")) return `data:${type};base64,${content.replace(/\s/g, "")}`;
  return dataUrl(type, content);
}

async function loadImage(source: string, cell: Cell, readFile: FileReader): Promise<string | undefined> {
  const path = decodeURIComponent(source);
  if (path.startsWith("attachment:")) return imageUrl(cell.attachments?.[path.slice("attachment:".length)]);
  const type = IMAGE_TYPES.get(path.slice(path.lastIndexOf(".") + 1).toLowerCase());
  const isRelative = !/^(?:[a-z][\w+.-]*:|\/)/i.test(path);
  return type && isRelative ? `data:${type};base64,${await readFile(path)}` : undefined;
}

/** Attached images, and those beside the notebook, are put into the HTML itself. */
export async function markdownHtml(cell: Cell, readFile: FileReader): Promise<string> {
  const html = markdown.render(cell.source ?? "");
  const images = new Map<string, string | undefined>();
  const withoutImages = sanitize(html, (source) => void images.set(source, undefined));
  if (images.size === 0) return withoutImages;
  for (const source of images.keys()) {
    images.set(source, await loadImage(source, cell, readFile).catch(() => undefined));
  }
  return sanitize(html, (source) => images.get(source));
}

/** The words of the first top-level heading, without their marks. */
export function markdownTitle(source: string): string | undefined {
  const tokens = markdown.parse(source, {});
  const heading = tokens.find(
    (_, index) => tokens[index - 1]?.type === "heading_open" && tokens[index - 1].tag === "h1",
  );
  const words = heading?.children?.filter(({ type, content }) =>
    // The brackets of `vector<float>` are no markup.
    type === "html_inline" ? !TAGS.includes(/\w+/.exec(content)?.[0] ?? "") : type !== "image",
  );
  return (
    words
      ?.map(({ content }) => content)
      .join("")
      .trim() || undefined
  );
}

function preformatted(text: string, kind: string): string {
  return `<pre class="${kind}">\n${escapeHtml(text.replace(ANSI_STYLE, "").trimEnd())}</pre>`;
}

function bundleHtml(data: MimeBundle): string {
  const { "text/html": html, "text/markdown": prose, "text/plain": text } = data;
  if (typeof html === "string") return `<div class="stored">${sanitize(html)}</div>`;
  if (typeof prose === "string") return `<div class="prose">${sanitize(markdown.render(prose))}</div>`;
  const image = imageUrl(data);
  if (image) return `<div class="stored"><img alt="output" src="${escapeHtml(image)}"></div>`;
  if (typeof text === "string") return preformatted(text, "text");
  return preformatted(`An output that cannot be shown here: ${Object.keys(data).join(", ")}`, "text");
}

/** The form of an output that needs no script. */
export function outputHtml(output: Output): string {
  if (output.output_type === "error") return preformatted(errorText(output), "error");
  if (output.text !== undefined) return preformatted(output.text, output.name === "stderr" ? "warning" : "text");
  return bundleHtml(output.data ?? { [output.output_type]: null });
}
