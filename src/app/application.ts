import type { Admin } from '../admin/admin.ts';
import type { GatewaySettings } from '../gateway/gateway-settings.ts';
import type { Gateway } from '../gateway/gateway.ts';
import { assemble, type Assembly } from './assemble.ts';
import type { AssemblyOptions } from './options.ts';

export type ApplicationOptions = Partial<AssemblyOptions>;

/** A standalone server, which has both ports. */
export interface Application extends Assembly {
  readonly settings: Assembly['settings'] & { readonly gateway: GatewaySettings };
  readonly gateway: Gateway;
  readonly admin: Admin;
}

export function startApplication(project: AssemblyOptions, more?: ApplicationOptions): Promise<Application> {
  return assemble({ ...project, ...more, listen: true, admin: true }) as Promise<Application>;
}
