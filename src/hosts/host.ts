import type { HostSettings } from '../../config/index.js';
import type { HostAdapter } from './host-adapter.js';

/** A configured host together with its adapter. */
export interface Host extends Omit<HostSettings, 'adapter'> {
  adapter: HostAdapter;
}
