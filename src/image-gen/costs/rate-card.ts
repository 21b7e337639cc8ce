import Big from 'big.js';
import type { ImageRequest } from '../image-request.js';
import type { Usage } from '../openai/openai-images.js';

/** OpenAI's published prices for gpt-image-2, in US dollars. */
export const RATE_CARD = {
  date: '2026-11',
  perMillionTokens: { textInput: '5', imageInput: '8', output: '30' },
  /** For 1024x1024. The provider may choose `high` for `auto`. */
  perImage: { low: '0.006', medium: '0.053', high: '0.211', auto: '0.211' },
} as const;

const LISTED_PIXELS = 1024 * 1024;

export function costOfUsage({ textInputTokens, imageInputTokens, outputTokens }: Usage): string {
  const { textInput, imageInput, output } = RATE_CARD.perMillionTokens;
  return Big(textInput)
    .times(textInputTokens)
    .plus(Big(imageInput).times(imageInputTokens))
    .plus(Big(output).times(outputTokens))
    .div(1_000_000)
    .toFixed();
}

/** What an image is booked at until its usage is known: the listed price, raised in step with a larger area. */
export function listPrice({
  quality,
  pixels = LISTED_PIXELS,
}: Pick<ImageRequest, 'quality' | 'pixels'>): string {
  return Big(RATE_CARD.perImage[quality])
    .times(Math.max(pixels, LISTED_PIXELS))
    .div(LISTED_PIXELS)
    .round(6, Big.roundUp)
    .toFixed();
}
