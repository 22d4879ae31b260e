/** The two plugins of the JupyterLab extension. They get JupyterLab's own copies of its libraries as arguments. */
import type { LanguageSupport, StreamLanguage } from "@codemirror/language";
import type { EditorState } from "@codemirror/state";
import { cellData, lanebookParser } from "../highlight/stream-parser.js";
import { renderPayload } from "../mount.js";
import { downloadsHtml } from "../notebook/downloads.js";
import { mimeTypes } from "../payloads/mime.js";
import { shareKeys } from "./keys.js";

/** What the plugins use of each shared package. */
export interface SharedPackages {
  "@lumino/widgets": { Widget: new () => { readonly node: HTMLElement } };
  "@jupyterlab/codemirror": { IEditorLanguageRegistry: unknown };
  "@codemirror/language": { LanguageSupport: typeof LanguageSupport; StreamLanguage: typeof StreamLanguage };
  "@codemirror/state": { EditorState: typeof EditorState };
}

export type Load = <Name extends keyof SharedPackages>(name: Name) => Promise<SharedPackages[Name]>;

/** Below the rank of HTML, so that a payload wins over its static forms. */
const RANK = 10;

export async function rendererPlugin(load: Load): Promise<object> {
  const { Widget } = await load("@lumino/widgets");
  shareKeys();
  class PayloadWidget extends Widget {
    constructor(private readonly mimeType: string) {
      super();
    }

    async renderModel({ data }: { data: Record<string, unknown> }): Promise<void> {
      if (renderPayload(this.mimeType, data[this.mimeType], this.node)) {
        this.node.insertAdjacentHTML("beforeend", downloadsHtml({ output_type: "display_data", data }));
        return;
      }
      const text = this.node.ownerDocument.createElement("pre");
      text.textContent = [data["text/plain"] ?? "This Lanebook output is damaged. Run its cell again."].flat().join("");
      this.node.replaceChildren(text);
    }
  }
  return {
    id: "lanebook:renderers",
    rank: RANK,
    dataType: "json",
    // Safe for untrusted notebooks, since a payload is validated and its text stays text.
    rendererFactory: {
      safe: true,
      mimeTypes,
      defaultRank: RANK,
      createRenderer: ({ mimeType }: { mimeType: string }) => new PayloadWidget(mimeType),
    },
  };
}

/** JupyterLab has no colour for types, so they get that of built-ins. */
const token: typeof lanebookParser.token = (stream, state) =>
  lanebookParser.token(stream, state)?.replace("typeName", "variableName.standard") ?? null;

export async function languagePlugin(load: Load): Promise<object> {
  const { IEditorLanguageRegistry } = await load("@jupyterlab/codemirror");
  const { LanguageSupport, StreamLanguage } = await load("@codemirror/language");
  const { EditorState } = await load("@codemirror/state");
  return {
    id: "lanebook:language",
    autoStart: true,
    requires: [IEditorLanguageRegistry],
    activate(_app: unknown, languages: { addLanguage(language: object): void }): void {
      const language = StreamLanguage.define({ ...lanebookParser, token });
      const support = new LanguageSupport(language, EditorState.languageData.of(cellData));
      languages.addLanguage({ name: "lanebook", mime: "text/x-lanebook", extensions: ["mlir", "ll"], support });
    },
  };
}
