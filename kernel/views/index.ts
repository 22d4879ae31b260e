export { benchView, lanesView, listingView, loopsView, sweepView, tableView } from "./tables.js";
export { planRecordView, vplanView } from "./vplan.js";
