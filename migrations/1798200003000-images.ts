import type { MigrationInterface } from 'typeorm';

export class Images1798200003000 implements MigrationInterface {
  async up(): Promise<void> {}

  async down(): Promise<void> {}
}
