export function words(text: string): Set<string> {
  return new Set(text.trim().split(/\s+/));
}
