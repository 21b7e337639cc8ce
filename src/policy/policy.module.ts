import { Module } from '@nestjs/common';
import { Policy } from './policy.service.js';

@Module({ providers: [Policy], exports: [Policy] })
export class PolicyModule {}
