/** Something that the program may well do, but that the interpreter cannot. The message completes "cannot run ...". */
export class Unsupported extends Error {}
