import { accessSync, constants } from 'node:fs';

export const KVM_DEVICE = '/dev/kvm';

/** Whether this user may run guests on the processor itself, and has not set `VULNTRIAL_KVM=0`. */
export function hasKvm(): boolean {
  if (process.env.VULNTRIAL_KVM === '0') return false;
  try {
    accessSync(KVM_DEVICE, constants.R_OK | constants.W_OK);
    return true;
  } catch {
    return false;
  }
}
