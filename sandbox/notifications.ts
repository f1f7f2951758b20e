import { standIn } from 'breakwater';
import { z } from 'zod';
import { invalid } from './invalid.ts';

const Notification = z.object({
  id: z.string(),
  memberId: z.string(),
  reference: z.string(),
  text: z.string(),
});

export const notificationsStandIn = standIn('notifications', {
  state: () => ({ delivered: new Map<string, z.infer<typeof Notification>>() }),
  routes: {
    'POST /notifications': ({ body, state }) => {
      const { data: notification, error } = Notification.safeParse(body);
      if (error) return invalid(error);
      if (!state.delivered.has(notification.id)) state.delivered.set(notification.id, notification);
      return { status: 202 };
    },

    // The real service has no such route. It lets another process audit what was delivered.
    'GET /notifications': ({ state }) => ({ body: { items: [...state.delivered.values()] } }),
  },
});
