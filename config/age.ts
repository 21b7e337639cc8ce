const SECONDS: Record<string, number> = { s: 1, m: 60, h: 3600, d: 86_400, w: 604_800 };

export const AGE_FORM = 'a whole number and a unit: s, m (minutes), h, d or w. For example, 30d';

/** The seconds of an age such as `30d`, or nothing if it has another form. */
export function secondsOf(age: string): number | undefined {
  // No capital M, which could mean months.
  const [, count, unit] = /^(\d{1,9}) ?([smhdwSHDW])$/.exec(age.trim()) ?? [];
  return unit ? Number(count) * SECONDS[unit.toLowerCase()]! : undefined;
}
