/** A piece of user text: a file or a cell. */
export interface Source {
  readonly name: string;
  readonly text: string;
}

/** Where an op was written. Lines and columns count from 1; line 0 means unknown. */
export interface Location {
  readonly source: Source;
  readonly line: number;
  readonly column: number;
}

export const unknownLocation: Location = { source: { name: "<unknown>", text: "" }, line: 0, column: 0 };

export function formatLocation({ source, line, column }: Location): string {
  return line === 0 ? source.name : `${source.name}:${line}:${column}`;
}

export function sourceLine({ source, line }: Location): string | undefined {
  return line === 0 || source.text === "" ? undefined : source.text.split(/\r?\n/, line)[line - 1];
}
