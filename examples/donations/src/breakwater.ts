import { createBreakwater } from 'breakwater';
import { collect } from './collect.ts';
import { payments } from './payments.ts';
import { refunds } from './refunds.ts';

export const breakwater = await createBreakwater({ definitions: [payments, collect, refunds] });
