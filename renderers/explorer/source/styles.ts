/** The look of a source file's pane. */

export const sourceStyles = `
.source-text { flex: 1; min-height: 0; }
.source-text .cm-editor { height: 100%; max-height: none; }
.source-text .cm-editor .cm-scroller { border-radius: 0; }
.stray { padding: 0 1px; border-radius: 3px; color: var(--lb-muted); background: var(--lb-panel); font-size: 11px; }
`;
