/** A piece of user text: a file or a cell. */
export interface Source {
  readonly name: string;
  readonly text: string;
  /** For the compiler that translates it, if it is C, C++ or Rust. */
  readonly flags?: readonly string[];
  /** Where that compiler runs. The default is the working directory. */
  readonly directory?: string;
}

/** A place as a compiler names it. */
export interface Position {
  readonly file: string;
  readonly line: number;
  readonly column: number;
}

/** Where an op was written. Lines and columns count from 1; line 0 means unknown. */
export interface Location {
  readonly source: Source;
  readonly line: number;
  readonly column: number;
  /** Present when the source is no IR, so that its author has never seen the names of ops and values. */
  readonly language?: "c" | "cpp" | "rust";
  /** In such a source: what is loaded, stored or called here, such as `v->el[i]`. */
  readonly expression?: string;
  /** Of code that was inlined from a library and is placed at its call: where the library has it. */
  readonly inlined?: Position;
}

export const unknownLocation: Location = { source: { name: "<unknown>", text: "" }, line: 0, column: 0 };

export const positionOf = ({ source, line, column }: Location): Position => ({ file: source.name, line, column });

export function formatLocation({ source, line, column }: Location): string {
  return line === 0 ? source.name : `${source.name}:${line}:${column}`;
}

const splitSources = new WeakMap<Source, readonly string[]>();

export function sourceLine({ source, line }: Pick<Location, "source" | "line">): string | undefined {
  const lines = splitSources.get(source) ?? source.text.split(/\r?\n/);
  splitSources.set(source, lines);
  return source.text === "" ? undefined : lines[line - 1];
}
