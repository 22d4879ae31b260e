/** The build puts it in. */
declare const LANEBOOK_VERSION: string;

export const version = LANEBOOK_VERSION;
