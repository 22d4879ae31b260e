export { benchView, lanesView, listingView, loopsView, sweepView, tableView } from "./tables.js";
