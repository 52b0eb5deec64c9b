export function repeats(words: string[]): string[] {
  const seen = new Set<string>();
  const again: string[] = [];
  for (const word of words) {
    if (seen.has(word)) again.push(word);
    seen.add(word);
  }
  return again;
}
