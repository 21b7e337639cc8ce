import { runCampaign } from './campaign.js';
import type { Model } from './chat.js';
import type { Verdict } from './journal.js';
import { dollars } from './ledger.js';
import { keyFrom, type RunOptions } from './options.js';
import { Records } from './records.js';
import { writeReports } from './report.js';
import { UsageError } from './usage-error.js';

const SCRIPTED: Model = { name: 'scripted', inputUsd: '0', outputUsd: '0' };

export async function run(options: RunOptions, print: (line: string) => void): Promise<Verdict[]> {
  if (!options.scripted && !(options.model && options.baseUrl)) {
    throw new UsageError(
      'Name the models with --model and their endpoint with --base-url, or use --scripted.',
    );
  }
  const { model: models = [SCRIPTED], cap, maxTokens, maxTokensField } = options;
  const apiKey = keyFrom(options.keyEnv);

  return Records.exclusively(options.records, async (records) => {
    const { ledger } = records;
    if (cap !== undefined) ledger.setCap(cap);
    if (!ledger.cap && models.some(({ inputUsd, outputUsd }) => Number(inputUsd) + Number(outputUsd) > 0)) {
      throw new UsageError('The ledger has no spending cap yet. Set one in dollars with --cap.');
    }

    // These load the whole service, which a mistyped command should not have to wait for.
    const { startStage } = await import('./stage.js');
    const { startScriptedModel } = await import('./scripted-model.js');
    const stage = await startStage();
    const scripted = options.scripted ? await startScriptedModel() : undefined;
    try {
      const provider = { baseUrl: scripted?.url ?? options.baseUrl!, apiKey, maxTokens, maxTokensField };
      return await runCampaign({ ...options, cases: options.case, models, provider, stage, records, print });
    } finally {
      writeReports(records);
      if (ledger.cap) print(`All runs have spent ${dollars(ledger.spent)} of ${dollars(ledger.cap)}.`);
      await scripted?.close();
      await stage.close();
    }
  });
}
