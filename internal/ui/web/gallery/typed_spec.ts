export function isPalindrome(text: string): boolean {
  return [...text].reverse().join("") === text;
}
