export function repeats(words: string[]): string[] {
  return words.filter((word, i) => words.indexOf(word) < i);
}
