import type { MigrationInterface } from 'typeorm';

export class History1798200004000 implements MigrationInterface {
  async up(): Promise<void> {}

  async down(): Promise<void> {}
}
