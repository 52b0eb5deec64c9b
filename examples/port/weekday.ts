/** The weekday, 0 to 6, that is some days away. */
export function shiftWeekday(weekday: number, days: number): number {
  return (weekday + (days % 7) + 7) % 7;
}
