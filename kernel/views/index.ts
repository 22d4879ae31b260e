export { cfgView } from "./cfg.js";
export { asmView, diffText, diffView, profileView, rooflineView } from "./comparisons.js";
export { gepView } from "./gep.js";
export { hintsView } from "./hints.js";
export { passesView, toolPassesView } from "./passes.js";
export { planRecordView } from "./plan-record.js";
export { regionAnalyses, regionsView } from "./regions.js";
export { benchView, lanesView, listingView, loopsView, sweepView, tableView } from "./tables.js";
export { planPairsView, vplanView } from "./vplan.js";
