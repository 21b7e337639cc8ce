import { Injectable } from '@nestjs/common';

/** This process's time. Whatever several processes must agree on uses the database's clock instead. */
@Injectable()
export class Clock {
  now(): number {
    return Date.now();
  }
}
