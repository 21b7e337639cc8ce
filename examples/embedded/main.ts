import { JwtService } from '@nestjs/jwt';
import { createApp } from './app.js';

const app = await createApp();
// Lets the writes in flight finish and be recorded.
app.enableShutdownHooks();
await app.listen(process.env.PORT ?? 3000, '127.0.0.1');

const token = app.get(JwtService).sign({ sub: 'demo-user', company_id: 'demo' }, { expiresIn: '1h' });
console.log(`Start a run with:
curl -X POST ${await app.getUrl()}/assistant/runs -H 'Authorization: Bearer ${token}'`);
