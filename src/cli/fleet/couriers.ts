import { auditShipping } from '../../audit/shipping.js';
import type { AnyShipping } from '../../fleet/index.js';
import { locateShipping } from '../../locate/shipping.js';
import { repairShipping } from '../../repair/shipping/shipping.js';

export const shippings: AnyShipping[] = [locateShipping, repairShipping, auditShipping];
