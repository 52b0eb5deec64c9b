export function isPalindrome(text: string): boolean {
  const letters = [...text];
  for (let i = 0, j = letters.length - 1; i < j; i++, j--) {
    if (letters[i] !== letters[j]) return false;
  }
  return true;
}
