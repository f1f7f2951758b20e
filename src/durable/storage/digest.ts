import { hash } from 'node:crypto';
import { v5 as uuidV5 } from 'uuid';

export function digest(text: string): string {
  return hash('sha256', text, 'base64url');
}

/** The UUID of version 5 for a name. The library is given bytes, because it is slow at converting text. */
export function derivedId(name: string, namespace: string = uuidV5.URL): string {
  return uuidV5(Buffer.from(name), Buffer.from(namespace.replaceAll('-', ''), 'hex'));
}
