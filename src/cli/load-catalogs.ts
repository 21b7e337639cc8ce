import { type Limits, StartError } from '../../config/index.js';
import { type HostCatalog, loadHostCatalog } from '../catalog/index.js';
import { type HostOptions, loadHosts } from './host-options.js';

/** The catalogs of the hosts that the flags name, for commands that need no database. */
export async function loadCatalogs(
  options: HostOptions & { host?: string },
): Promise<{ catalogs: HostCatalog[]; limits: Limits }> {
  const { source, hosts, limits } = loadHosts(options);
  if (hosts.length === 0) throw new StartError(`${source}: has no hosts. Add one under "hosts".`);
  const chosen = hosts.filter(({ name }) => name === (options.host ?? name));
  if (chosen.length === 0) {
    const names = hosts.map(({ name }) => name).join(', ');
    throw new StartError(`--host "${options.host}" is not in ${source}. Use one of: ${names}.`);
  }
  const catalogs: HostCatalog[] = [];
  for (const host of chosen) catalogs.push(await loadHostCatalog(host, limits, source));
  return { catalogs, limits };
}
