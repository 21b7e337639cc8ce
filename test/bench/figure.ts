/** One measurement, with the bound that it is meant to keep, if any. */
export interface Figure {
  name: string;
  value: number;
  unit: string;
  atMost?: number;
  atLeast?: number;
}

export const median = (values: number[]) => values.toSorted((a, b) => a - b)[values.length >> 1];
