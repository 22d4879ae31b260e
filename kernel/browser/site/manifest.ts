/** What a site's page knows of the files beside it. */

export interface PublishedFile {
  /** Its SHA-256, which is also its name under `files/`. */
  readonly hash: string;
  readonly size: number;
}

export interface Manifest {
  /** By their paths in the explorer. */
  readonly files: Readonly<Record<string, PublishedFile>>;
  /** The packed `Carried`. Its folder is where those paths start, and it holds only the files outside that. */
  readonly carried: PublishedFile;
  readonly worker: PublishedFile;
  readonly views: PublishedFile;
  /** The notebook to open at first, if there is an obvious one. */
  readonly start?: string;
}

export const MANIFEST_ID = "lanebook-site";
export const FILES_FOLDER = "files";
