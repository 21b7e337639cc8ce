import { randomUUID } from 'node:crypto';
import { Controller, Post } from '@nestjs/common';
import { ApiExcludeController } from '@nestjs/swagger';
import { Admission, type Admitted } from 'hatchway';
import { type Actor, CurrentActor, PeopleOnly } from './auth.guard.js';

/** The application is its own control plane: a person who has signed in gets a run, with no admin token. */
@ApiExcludeController()
@Controller('assistant')
export class AssistantController {
  constructor(private readonly admission: Admission) {}

  @Post('runs')
  @PeopleOnly()
  start(@CurrentActor() person: Actor): Promise<Admitted> {
    return this.admission.admit({
      companyId: person.company_id,
      agentId: 'assistant',
      taskId: randomUUID(),
      responsibleUserId: person.sub,
    });
  }
}
