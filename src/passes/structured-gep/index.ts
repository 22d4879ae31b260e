export { foldStructuredGep } from "./fold.js";
export { lowerStructuredGep } from "./lower.js";
export { padObjects } from "./pad-objects.js";
