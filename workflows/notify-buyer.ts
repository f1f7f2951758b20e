import { task, unwrap } from 'breakwater';
import { notifications } from '../datasources/notifications.ts';

export const notifyBuyer = task('notify-buyer', {
  // Every buyer is told, however long the service is down, and soon after it is back.
  retry: { attempts: Infinity, delay: '500ms', maxDelay: '5s' },
  async run({ orderId, buyerId }: { orderId: string; buyerId: string }) {
    const body = {
      id: orderId,
      memberId: buyerId,
      reference: orderId,
      text: 'Your order is paid. Thank you.',
    };
    unwrap(await notifications.send({ body }));
  },
});
