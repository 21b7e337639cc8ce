import { ChoiceField, IdField, TextField, TimeField, WarningDto } from '../platform/index.js';
import { CREDENTIAL_TYPES, type CredentialType } from './credential-store.js';

export class UserToken {
  @TextField({
    maxLength: 8192,
    description: "The person's own token for the host. No route shows it again.",
  })
  token!: string;
}

export class UserCredentialDto extends WarningDto {
  @IdField({ example: 'tracker' }) host!: string;

  @ChoiceField(CREDENTIAL_TYPES, { description: 'Whether it was handed over, or came from a consent.' })
  type!: CredentialType;

  @ChoiceField(['connected', 'needs_consent']) status!: 'connected' | 'needs_consent';
  @TextField({ optional: true, description: 'Why it cannot be used.' }) reason?: string;
  @TimeField() connectedAt!: Date;
}

export class ConsentDto extends WarningDto {
  @TextField({
    example: 'https://tracker.example.com/oauth/authorize?…',
    description:
      'Give it to that person alone: whoever opens it connects their own account. It works once, for ten minutes.',
  })
  url!: string;
}
