import { Param } from '@nestjs/common';
import { z } from 'zod';

/** PostgreSQL cannot store a NUL or half a surrogate pair. */
export function text(maxLength: number): z.ZodString {
  return z
    .string()
    .min(1)
    .max(maxLength)
    .refine((value) => value.isWellFormed() && !value.includes('\0'), 'must be text without NUL characters');
}

export function Id(name: string): ParameterDecorator {
  return Param(name, { schema: text(200) });
}

/** What every stored row has. */
export const row = {
  id: z.string(),
  companyId: z.string(),
  createdBy: z.string(),
  createdAt: z.iso.datetime(),
};
