import type { MigrationInterface } from 'typeorm';

export class Storage1798200002000 implements MigrationInterface {
  async up(): Promise<void> {}

  async down(): Promise<void> {}
}
